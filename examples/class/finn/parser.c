/* A recursive-descent parser for C-. Usage: parser IN OUT
 * OUT gets the syntax tree, or stays empty if IN is not a program.
 * Nothing is freed: it is all needed until the process ends. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { END, KEYWORD, SYMBOL, ID, NUM } Kind;

typedef struct Node {
    const char *label;
    struct Node *first, *last; /* children */
    struct Node *next;         /* sibling */
} Node;

static FILE *out;
static char *source;
static size_t size, pos;
static Kind kind; /* with text, the one token of lookahead */
static char *text;

static void fail(const char *why) {
    fprintf(stderr, "error at byte %zu: %s\n", pos, why);
    exit(1);
}

static void *resize(void *block, size_t bytes) {
    block = realloc(block, bytes);
    if (!block) fail("out of memory");
    return block;
}

/* ---- Scanner ---- */

static void read_source(FILE *in) {
    size_t capacity = 0;
    do {
        capacity = 2 * capacity + 1024;
        source = resize(source, capacity);
        size += fread(source + size, 1, capacity - size, in);
    } while (size == capacity);
    /* Some editors start a file with a byte-order mark. */
    if (size >= 3 && memcmp(source, "\xEF\xBB\xBF", 3) == 0) pos = 3;
}

static int peek(size_t ahead) {
    return pos + ahead < size ? (unsigned char)source[pos + ahead] : EOF;
}

static void skip_comment(void) {
    pos += 2;
    while (!(peek(0) == '*' && peek(1) == '/')) {
        if (peek(0) == EOF) fail("unclosed comment");
        pos++;
    }
    pos += 2;
}

static void skip_blanks(void) {
    for (;;) {
        int c = peek(0);
        if (c == ' ' || c == '\t' || c == '\n' || c == '\r') pos++;
        else if (c == '/' && peek(1) == '*') skip_comment();
        else return;
    }
}

static int is_keyword(const char *word) {
    static const char *const keywords[] = {"else", "if", "int", "return", "void", "while", NULL};
    for (int i = 0; keywords[i]; i++)
        if (strcmp(word, keywords[i]) == 0) return 1;
    return 0;
}

/* Moves to the next token and returns the text of the one left behind. */
static char *advance(void) {
    char *previous = text;
    skip_blanks();
    size_t start = pos;
    int c = peek(0);
    if (c == EOF) {
        kind = END;
    } else if (isalpha(c)) {
        kind = ID;
        while (isalnum(peek(0))) pos++;
    } else if (isdigit(c)) {
        kind = NUM;
        while (peek(0) == '0' && isdigit(peek(1))) start = ++pos; /* 007 is 7 */
        while (isdigit(peek(0))) pos++;
    } else if (c && strchr("<>=!", c) && peek(1) == '=') {
        kind = SYMBOL;
        pos += 2;
    } else if (c && strchr("+-*/<>=;,()[]{}", c)) {
        kind = SYMBOL;
        pos++;
    } else {
        fail("stray character");
    }
    size_t length = pos - start;
    text = resize(NULL, length + 1);
    memcpy(text, source + start, length);
    text[length] = '\0';
    if (kind == ID && is_keyword(text)) kind = KEYWORD;
    return previous;
}

/* ---- Tree ---- */

static Node *node(const char *label) {
    Node *n = resize(NULL, sizeof *n);
    *n = (Node){label, NULL, NULL, NULL};
    return n;
}

static Node *add(Node *parent, Node *child) {
    if (parent->last) parent->last->next = child;
    else parent->first = child;
    parent->last = child;
    return parent;
}

static Node *pair(const char *label, Node *left, Node *right) {
    return add(add(node(label), left), right);
}

static void print(const Node *n) {
    fprintf(out, "[%s", n->label);
    for (const Node *child = n->first; child; child = child->next) {
        fputc(' ', out);
        print(child);
    }
    fputc(']', out);
}

/* ---- Parser ---- */

static int at(const char *spelling) { return strcmp(text, spelling) == 0; }
static int at_type(void) { return at("int") || at("void"); }
static int at_relop(void) { return at("<") || at("<=") || at(">") || at(">=") || at("==") || at("!="); }

static int accept(const char *spelling) {
    if (!at(spelling)) return 0;
    advance();
    return 1;
}

static void expect(const char *spelling) {
    if (!accept(spelling)) fail("unexpected token");
}

static Node *leaf(Kind wanted) {
    if (kind != wanted) fail("expected a name or a number");
    return node(advance());
}

static Node *expression(void);
static Node *statement(void);
static Node *declaration(int global);

/* args = [expression {"," expression}] */
static Node *args(void) {
    Node *list = node("args");
    if (at(")")) return list;
    do {
        add(list, expression());
    } while (accept(","));
    return list;
}

/* factor = "(" expression ")" | NUM | ID "(" args ")" | ID ["[" expression "]"] */
static Node *factor(void) {
    if (accept("(")) {
        Node *inner = expression();
        expect(")");
        return inner;
    }
    if (kind == NUM) return leaf(NUM);
    Node *name = leaf(ID);
    if (accept("(")) {
        Node *call = pair("call", name, args());
        expect(")");
        return call;
    }
    Node *var = add(node("var"), name);
    if (accept("[")) {
        add(var, expression());
        expect("]");
    }
    return var;
}

/* term = factor {("*" | "/") factor} */
static Node *term(void) {
    Node *left = factor();
    while (at("*") || at("/")) {
        const char *op = advance();
        left = pair(op, left, factor());
    }
    return left;
}

/* additive = term {("+" | "-") term} */
static Node *additive(void) {
    Node *left = term();
    while (at("+") || at("-")) {
        const char *op = advance();
        left = pair(op, left, term());
    }
    return left;
}

/* expression = var "=" expression | additive [relop additive] */
static Node *expression(void) {
    int starts_with_name = kind == ID; /* the tree cannot tell (a) from a */
    Node *left = additive();
    if (at_relop()) {
        const char *op = advance();
        left = pair(op, left, additive());
    } else if (accept("=")) {
        if (!starts_with_name || strcmp(left->label, "var") != 0) fail("not assignable");
        left = pair("=", left, expression());
    }
    return left;
}

/* compound = "{" {declaration} {statement} "}" */
static Node *compound(void) {
    Node *block = node("compound-stmt");
    expect("{");
    while (at_type()) add(block, declaration(0));
    while (!accept("}")) add(block, statement());
    return block;
}

/* condition = "(" expression ")" */
static Node *condition(void) {
    expect("(");
    Node *test = expression();
    expect(")");
    return test;
}

/* statement = compound | "if" condition statement ["else" statement]
 *           | "while" condition statement | ["return"] [expression] ";" */
static Node *statement(void) {
    if (at("{")) return compound();
    if (accept("if")) {
        Node *selection = add(node("selection-stmt"), condition());
        add(selection, statement());
        if (accept("else")) add(selection, statement());
        return selection;
    }
    if (accept("while")) {
        Node *loop = add(node("iteration-stmt"), condition());
        return add(loop, statement());
    }
    if (accept("return")) {
        Node *result = node("return-stmt");
        if (accept(";")) return add(result, node(";"));
        add(result, expression());
        expect(";");
        return result;
    }
    if (accept(";")) return node(";");
    Node *value = expression();
    expect(";");
    return value;
}

/* type = "int" | "void" */
static Node *type_specifier(void) {
    if (!at_type()) fail("expected a type");
    return node(advance());
}

/* params = "void" | param {"," param}, where param = type ID ["[" "]"] */
static Node *params(void) {
    Node *list = node("params");
    do {
        Node *type = type_specifier();
        if (!list->first && strcmp(type->label, "void") == 0 && at(")")) break;
        Node *param = pair("param", type, leaf(ID));
        if (accept("[")) {
            expect("]");
            add(param, node("\\[\\]"));
        }
        add(list, param);
    } while (accept(","));
    return list;
}

/* declaration = type ID "(" params ")" compound | "int" ID ["[" NUM "]"] ";" */
static Node *declaration(int global) {
    Node *type = type_specifier();
    Node *name = leaf(ID);
    if (global && accept("(")) {
        Node *function = pair("fun-declaration", type, name);
        add(function, params());
        expect(")");
        return add(function, compound());
    }
    if (strcmp(type->label, "int") != 0) fail("a variable must be int");
    Node *variable = pair("var-declaration", type, name);
    if (accept("[")) {
        add(variable, leaf(NUM));
        expect("]");
    }
    expect(";");
    return variable;
}

/* program = declaration {declaration} */
static Node *program(void) {
    Node *root = node("program");
    do {
        add(root, declaration(1));
    } while (kind != END);
    return root;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: parser IN OUT\n", stderr);
        return 2;
    }
    FILE *in = fopen(argv[1], "rb");
    out = in ? fopen(argv[2], "w") : NULL;
    if (!out) {
        perror(in ? argv[2] : argv[1]);
        return 2;
    }
    read_source(in);
    advance();
    print(program());
    fputc('\n', out);
    return fclose(out) == 0 ? 0 : 2;
}
