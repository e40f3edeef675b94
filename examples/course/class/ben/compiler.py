import sys

from front import Node, ParseError, Parser


def show(node: Node, depth: int) -> None:
    print("  " * depth + node.label.replace("Repeat", "Loop"))
    for child in node.children:
        show(child, depth + 1)


print(f"Parsing {sys.argv[1]}")
try:
    with open(sys.argv[1]) as source:
        show(Parser(source.read()).program(), 0)
except ParseError as error:
    print(f"Syntax error in line {error.line}: unexpected {error.token}")
