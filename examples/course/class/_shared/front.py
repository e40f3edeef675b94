"""A parser for a made-up dialect of C-, which has `repeat … until` and no arrays."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

TOKEN = re.compile(r"/\*.*?\*/|[A-Za-z]+|[0-9]+|[<>=!]=|\S", re.DOTALL)
KEYWORDS = {"int", "void", "if", "else", "repeat", "until", "return"}


@dataclass
class Node:
    label: str
    children: list["Node"] = field(default_factory=list)


class ParseError(Exception):
    def __init__(self, line: int, token: str) -> None:
        self.line, self.token = line, token


class Parser:
    def __init__(self, source: str) -> None:
        found = (it for it in TOKEN.finditer(source) if not it.group().startswith("/*"))
        self.tokens = [(it.group(), source.count("\n", 0, it.start()) + 1) for it in found]
        self.tokens.append(("end of file", source.count("\n") + 1))
        self.position = 0

    def at(self, *wanted: str) -> bool:
        return self.tokens[self.position][0] in wanted

    def take(self, fits: Callable[[str], bool]) -> str:
        token, line = self.tokens[self.position]
        if not fits(token):
            raise ParseError(line, token)
        self.position += 1
        return token

    def expect(self, *wanted: str) -> str:
        return self.take(lambda token: token in wanted)

    def accept(self, wanted: str) -> bool:
        return self.at(wanted) and bool(self.expect(wanted))

    def name(self) -> str:
        return self.take(lambda token: token.isalpha() and token not in KEYWORDS)

    def program(self) -> Node:
        program = Node("Program", [self.declaration(may_be_function=True)])
        while not self.at("end of file"):
            program.children.append(self.declaration(may_be_function=True))
        return program

    def declaration(self, may_be_function: bool) -> Node:
        kind, name = self.expect("int", "void"), self.name()
        if not (may_be_function and self.accept("(")):
            self.expect(";")
            return Node(f"Variable {name}: {kind}")
        function = Node(f"Function {name}: {kind}")
        more = not self.accept("void")
        while more:
            self.expect("int")
            function.children.append(Node(f"Parameter {self.name()}"))
            more = self.accept(",")
        self.expect(")")
        function.children.append(self.block())
        return function

    def block(self) -> Node:
        block = Node("Block")
        self.expect("{")
        while self.at("int", "void"):
            block.children.append(self.declaration(may_be_function=False))
        while not self.accept("}"):
            block.children.append(self.statement())
        return block

    def condition(self) -> Node:
        self.expect("(")
        condition = self.expression()
        self.expect(")")
        return condition

    def statement(self) -> Node:
        if self.at("{"):
            return self.block()
        if self.accept("if"):
            parts = [self.condition(), self.statement()]
            return Node("If", parts + [self.statement()] if self.accept("else") else parts)
        if self.accept("repeat"):
            body = self.statement()
            self.expect("until")
            return Node("Repeat", [body, self.condition()])
        if self.accept("return"):
            statement = Node("Return", [] if self.at(";") else [self.expression()])
        else:
            target = Node(f"Name {self.name()}")
            self.expect("=")
            statement = Node("Assign", [target, self.expression()])
        self.expect(";")
        return statement

    def expression(self, level: int = 0) -> Node:
        levels = [("<", "=="), ("+", "-"), ("*", "/")]
        if level == len(levels):
            return self.operand()
        left = self.expression(level + 1)
        while self.at(*levels[level]):
            operator = self.expect(*levels[level])
            left = Node(f"Operator {operator}", [left, self.expression(level + 1)])
        return left

    def operand(self) -> Node:
        if self.at("("):
            return self.condition()
        if self.tokens[self.position][0].isdigit():
            return Node(f"Number {self.take(str.isdigit)}")
        return Node(f"Name {self.name()}")
