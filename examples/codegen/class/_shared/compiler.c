/* A one-pass compiler from C- to MIPS assembly for SPIM. Usage: compiler IN OUT
 * OUT stays empty if IN is not a valid program.
 *
 * An expression leaves its value in $v0. Operands that must wait are held in $t0 to $t7, and
 * then on the stack. The caller pushes arguments from left to right. Above $fp lie the old $fp,
 * $ra and the arguments; below it, the locals. Nothing is freed before the process ends. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REGISTERS = 8 };

typedef enum { END, KEYWORD, SYMBOL, ID, NUM } Kind;
/* A PLACE is an int whose address is in $v0. */
typedef enum { VOID, INT, ARRAY, PLACE } Type;
typedef enum { GLOBAL, LOCAL, PARAMETER, FUNCTION } Storage;

typedef struct Symbol {
    const char *name;
    Storage storage;
    Type type;
    int scope;
    long offset;                   /* from $fp */
    int count;                     /* a function's parameters, */
    struct Symbol *last_parameter; /* which are linked through `previous` */
    struct Symbol *previous;
} Symbol;

static FILE *out;
static const char *out_path;
static char *source;
static size_t size, pos;
static Kind kind; /* with text, the one token of lookahead */
static char *text;

static Symbol *symbols, *function;
static int scope, labels, held;
static long frame; /* bytes of locals in the open blocks */

static void reject(void) {
    fprintf(stderr, "error at byte %lu\n", (unsigned long)pos);
    exit(freopen(out_path, "w", out) ? 1 : 2);
}

static void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) reject();
    return memory;
}

/* Tokens */

static int peek(size_t ahead) {
    return pos + ahead < size ? (unsigned char)source[pos + ahead] : 0;
}

static void skip_space(void) {
    for (;;) {
        while (peek(0) && strchr(" \t\r\n", peek(0))) pos++;
        if (peek(0) != '/' || peek(1) != '*') return;
        for (pos += 2; peek(0) != '*' || peek(1) != '/'; pos++)
            if (pos >= size) reject();
        pos += 2;
    }
}

static const char *advance(void) {
    static const char *keywords[] = {"else", "if", "int", "return", "void", "while", NULL};
    const char *passed = text;
    skip_space();
    size_t start = pos;
    kind = pos == size ? END : isalpha(peek(0)) ? ID : isdigit(peek(0)) ? NUM : SYMBOL;
    if (kind == ID) {
        while (isalnum(peek(0))) pos++;
    } else if (kind == NUM) {
        while (isdigit(peek(0))) pos++;
    } else if (kind == SYMBOL) {
        pos += peek(0) && strchr("<>=!", peek(0)) && peek(1) == '=' ? 2 : 1;
    }
    text = memcpy(allocate(pos - start + 1), source + start, pos - start);
    for (int i = 0; keywords[i]; i++)
        if (strcmp(text, keywords[i]) == 0) kind = KEYWORD;
    return passed;
}

static int at(const char *spelling) { return strcmp(text, spelling) == 0; }

static int eat(const char *spelling) {
    if (!at(spelling)) return 0;
    advance();
    return 1;
}

static void expect(const char *spelling) {
    if (!eat(spelling)) reject();
}

static const char *identifier(void) {
    if (kind != ID) reject();
    return advance();
}

static long number(void) {
    if (kind != NUM) reject();
    long long value = strtoll(advance(), NULL, 10);
    if (value > 2147483647) reject();
    return (long)value;
}

/* Names */

static Symbol *find(const char *name) {
    for (Symbol *symbol = symbols; symbol; symbol = symbol->previous)
        if (strcmp(symbol->name, name) == 0) return symbol;
    return NULL;
}

static Symbol *declare(const char *name, Storage storage, Type type) {
    Symbol *earlier = find(name), *symbol = allocate(sizeof *symbol);
    if (earlier && earlier->scope == scope) reject();
    *symbol = (Symbol){name, storage, type, scope, 0, 0, NULL, symbols};
    return symbols = symbol;
}

static void leave_scope(void) {
    while (symbols->scope == scope) symbols = symbols->previous;
    scope--;
}

/* Instructions */

static void emit(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!strchr(format, ':')) fputc('\t', out);
    vfprintf(out, format, arguments);
    fputc('\n', out);
    va_end(arguments);
}

/* An immediate has only 16 bits. */
static void add_constant(const char *target, const char *base, long amount) {
    if (amount >= -32768 && amount <= 32767) {
        emit("addiu %s, %s, %ld", target, base, amount);
    } else {
        emit("li $t9, %ld", amount);
        emit("addu %s, %s, $t9", target, base);
    }
}

static void move_stack(long bytes) {
    if (bytes) add_constant("$sp", "$sp", bytes);
}

static void push(const char *name) {
    move_stack(-4);
    emit("sw %s, 0($sp)", name);
}

static void pop(const char *name) {
    emit("lw %s, 0($sp)", name);
    move_stack(4);
}

static const char *temporary(int index) {
    static const char *names[] = {"$t0", "$t1", "$t2", "$t3", "$t4", "$t5", "$t6", "$t7"};
    return names[index];
}

/* Keeps $v0 while another expression is evaluated. */
static void hold(void) {
    if (held < REGISTERS) emit("move %s, $v0", temporary(held));
    else push("$v0");
    held++;
}

/* The register with the value that was held last. */
static const char *release(void) {
    if (--held < REGISTERS) return temporary(held);
    pop("$t8");
    return "$t8";
}

/* A branch cannot reach as far as a jump. */
static void jump_if_zero(int label) {
    int onward = labels++;
    emit("bnez $v0, _L%d", onward);
    emit("j _L%d", label);
    emit("_L%d:", onward);
}

/* Expressions */

static Type expression(void);

static Type loaded(Type type) {
    if (type != PLACE) return type;
    emit("lw $v0, 0($v0)");
    return INT;
}

static void value(Type type) {
    if (loaded(type) != INT) reject();
}

static Type variable(Symbol *symbol) {
    if (symbol->storage == FUNCTION) reject();
    if (symbol->storage == GLOBAL) emit("la $v0, _g_%s", symbol->name);
    else add_constant("$v0", "$fp", symbol->offset);
    if (symbol->type == INT) return PLACE;
    if (symbol->storage == PARAMETER) emit("lw $v0, 0($v0)");
    if (!eat("[")) return ARRAY;
    hold();
    value(expression());
    expect("]");
    int checked = labels++;
    emit("bgez $v0, _L%d", checked);
    emit("j _halt");
    emit("_L%d:", checked);
    emit("sll $v0, $v0, 2");
    emit("addu $v0, %s, $v0", release());
    return PLACE;
}

static Type parameter_type(Symbol *callee, int index) {
    Symbol *parameter = callee->last_parameter;
    if (index >= callee->count) reject();
    while (++index < callee->count) parameter = parameter->previous;
    return parameter->type;
}

static Type call(Symbol *callee) {
    int waiting = held, saved = held < REGISTERS ? held : REGISTERS, count = 0;
    if (callee->storage != FUNCTION) reject();
    for (int i = 0; i < saved; i++) push(temporary(i));
    held = 0;
    if (!at(")")) do {
        if (expression() != parameter_type(callee, count++)) reject();
        push("$v0"); /* the argument */
    } while (eat(","));
    expect(")");
    if (count != callee->count) reject();
    emit("jal _f_%s", callee->name);
    move_stack(4L * count);
    for (int i = saved - 1; i >= 0; i--) pop(temporary(i));
    held = waiting;
    return callee->type;
}

static Type factor(void) {
    if (kind == NUM) {
        emit("li $v0, %ld", number());
        return INT;
    }
    if (eat("(")) {
        Type type = expression();
        expect(")");
        return type;
    }
    Symbol *symbol = find(identifier());
    if (!symbol) reject();
    return eat("(") ? call(symbol) : variable(symbol);
}

static Type operation(Type left, const char *instruction, Type (*right)(void)) {
    value(left);
    hold();
    value(right());
    const char *first = release();
    emit("%s $v0, %s, $v0", instruction, first);
    return INT;
}

static Type term(void) {
    for (Type type = factor();;) {
        if (eat("*")) type = operation(type, "mul", factor);
        else if (eat("/")) type = operation(type, "div", factor);
        else return type;
    }
}

static Type additive(void) {
    for (Type type = term();;) {
        if (eat("+")) type = operation(type, "addu", term);
        else if (eat("-")) type = operation(type, "subu", term);
        else return type;
    }
}

static Type expression(void) {
    static const char *comparisons[][2] = {
        {"<", "slt"}, {"<=", "sle"}, {">", "sgt"}, {">=", "sge"}, {"==", "seq"}, {"!=", "sne"},
    };
    Type type = additive();
    if (type == PLACE && eat("=")) {
        hold();
        value(expression());
        emit("sw $v0, 0(%s)", release());
        return INT;
    }
    for (int i = 0; i < 6; i++)
        if (eat(comparisons[i][0])) return operation(type, comparisons[i][1], additive);
    return loaded(type);
}

/* Statements and declarations */

static void statement(void);

static void variable_declaration(const char *name) {
    Symbol *symbol = declare(name, scope ? LOCAL : GLOBAL, at("[") ? ARRAY : INT);
    long words = 1;
    if (eat("[")) {
        words = number();
        expect("]");
    }
    expect(";");
    if (scope) {
        frame += 4 * words;
        symbol->offset = -frame;
    } else {
        emit(".data");
        emit("_g_%s: .space %ld", name, 4 * words);
        emit(".text");
    }
}

/* The caller has opened the scope. */
static void block(void) {
    long outer = frame;
    expect("{");
    while (eat("int")) variable_declaration(identifier());
    move_stack(outer - frame);
    while (!eat("}")) statement();
    move_stack(frame - outer);
    frame = outer;
    leave_scope();
}

static void condition(int if_false) {
    expect("(");
    value(expression());
    expect(")");
    jump_if_zero(if_false);
}

static void if_statement(void) {
    int otherwise = labels++, end = labels++;
    condition(otherwise);
    statement();
    emit("j _L%d", end);
    emit("_L%d:", otherwise);
    if (eat("else")) statement();
    emit("_L%d:", end);
}

static void while_statement(void) {
    int top = labels++, done = labels++;
    emit("_L%d:", top);
    condition(done);
    statement();
    emit("j _L%d", top);
    emit("_L%d:", done);
}

static void return_statement(void) {
    if (function->type == INT) value(expression());
    expect(";");
    emit("j _r_%s", function->name);
}

static void statement(void) {
    if (at("{")) {
        scope++;
        block();
    } else if (eat("if")) {
        if_statement();
    } else if (eat("while")) {
        while_statement();
    } else if (eat("return")) {
        return_statement();
    } else if (!eat(";")) {
        if (expression() == ARRAY) reject();
        expect(";");
    }
}

static void parameters(void) {
    if (!eat("void")) do {
        expect("int");
        const char *name = identifier();
        function->last_parameter = declare(name, PARAMETER, at("[") ? ARRAY : INT);
        function->count++;
        if (eat("[")) expect("]");
    } while (eat(","));
    expect(")");
    Symbol *parameter = function->last_parameter;
    for (int i = 0; i < function->count; i++, parameter = parameter->previous)
        parameter->offset = 8 + 4L * i;
}

static void function_declaration(const char *name, Type type) {
    function = declare(name, FUNCTION, type);
    scope++;
    parameters();
    emit("_f_%s:", name);
    push("$ra");
    push("$fp");
    emit("move $fp, $sp");
    block();
    emit("_r_%s:", name);
    emit("move $sp, $fp");
    pop("$fp");
    pop("$ra");
    emit("jr $ra");
}

static void predefine(void) {
    static Symbol printed = {"x", PARAMETER, INT, 1, 8, 0, NULL, NULL};
    declare("input", FUNCTION, INT);
    declare("output", FUNCTION, VOID);
    symbols->count = 1;
    symbols->last_parameter = &printed;
    fputs("\t.text\n\t.globl main\n"
          "main:\n\tjal _f_main\n"
          "_halt:\n\tli $v0, 10\n\tsyscall\n"
          "_f_input:\n\tli $v0, 5\n\tsyscall\n\tjr $ra\n"
          "_f_output:\n\tlw $a0, 0($sp)\n\tli $v0, 1\n\tsyscall\n"
          "\tli $a0, 10\n\tli $v0, 11\n\tsyscall\n\tjr $ra\n",
          out);
}

static void program(void) {
    predefine();
    advance();
    while (kind != END) {
        Type type = eat("void") ? VOID : INT;
        if (type == INT) expect("int");
        const char *name = identifier();
        if (eat("(")) function_declaration(name, type);
        else if (type == INT) variable_declaration(name);
        else reject();
    }
    if (strcmp(symbols->name, "main") != 0 || symbols->type != VOID || symbols->count) reject();
}

int main(int argc, char **argv) {
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!in || !(out = fopen(out_path = argv[2], "w"))) {
        fputs("usage: compiler IN OUT\n", stderr);
        return 2;
    }
    fseek(in, 0, SEEK_END);
    size_t length = (size_t)ftell(in);
    rewind(in);
    size = fread(source = allocate(length + 1), 1, length, in);
    program();
    return fclose(out) != 0;
}
