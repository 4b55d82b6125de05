// A calculator: enums for tokens and results, and a reference to the parser's state.
//
//     mc-run calc.mc -- '2 * (3 + 4)'
//
// args: 2*(3+4)-10/-5 1/(2-2) (1+
// expect-exit: 1
// expect-stdout: 16
// expect-stdout: division by zero
// expect-stdout: expected a number
#include <sys>

enum Token { Number(i64), Symbol(char), End }
enum Result { Value(i64), Fault(uptr) }
struct Parser { uptr text; Token token; i32 depth; }

#define MAX_DEPTH 100

static bool is_digit(char c) { c >= '0' && c <= '9' }

static void advance(&mut Parser p) {
    while (ld8(p.text) == ' ') p.text++;
    char first = ld8(p.text);
    p.token = match (first) {
        0 => Token.End,
        '0'..='9' => {
            i64 n;
            for (; is_digit(ld8(p.text)); p.text++) n = 10 * n + ld8(p.text) - '0';
            Token.Number(n)
        }
        _ => {
            p.text++;
            Token.Symbol(first)
        }
    };
}

static i32 precedence(char operator) {
    match (operator) { '+' | '-' => 1, '*' | '/' | '%' => 2, _ => 0 }
}

static Result apply(char operator, i64 a, i64 b) {
    match (operator) {
        '+' => Result.Value(a + b),
        '-' => Result.Value(a - b),
        '*' => Result.Value(a * b),
        _ if b == 0 => Result.Fault("division by zero"),
        '/' => Result.Value(a / b),
        _ => Result.Value(a % b),
    }
}

static Result operand(&mut Parser p) {
    if (p.depth == MAX_DEPTH) return Result.Fault("too deeply nested");
    let token = p.token;
    advance(&mut *p);
    p.depth++;
    let result = match (token) {
        Token.Number(n) => Result.Value(n),
        Token.Symbol('-') => match (operand(&mut *p)) { Result.Value(n) => Result.Value(-n), fault => fault },
        Token.Symbol('(') => match ((expression(&mut *p, lowest: 1), p.token)) {
            (Result.Fault(why), _) => Result.Fault(why),
            (value, Token.Symbol(')')) => { advance(&mut *p); value }
            _ => Result.Fault("expected )"),
        },
        _ => Result.Fault("expected a number"),
    };
    p.depth--;
    result
}

// Reads operands joined by operators of at least the given precedence.
static Result expression(&mut Parser p, i32 lowest) {
    let left = operand(&mut *p);
    loop {
        let (Result.Value(a), Token.Symbol(operator)) = (left, p.token) else { break => left; };
        if (precedence(operator) < lowest) break => left;
        advance(&mut *p);
        left = match (expression(&mut *p, lowest: precedence(operator) + 1)) {
            Result.Value(b) => apply(operator, a, b),
            fault => fault,
        };
    }
}

static Result evaluate(uptr text) {
    let p = Parser { text, token: Token.End, depth: 0 };
    advance(&mut p);
    match ((expression(&mut p, lowest: 1), p.token)) {
        (Result.Value(_), Token.Number(_) | Token.Symbol(_)) => Result.Fault("expected an operator"),
        (result, _) => result,
    }
}

i32 main(i32 argc, uptr argv) {
    i32 status;
    for (i32 i = 1; i < argc; i++) {
        match (evaluate(ldptr(argv + i * sizeof(uptr)))) {
            Result.Value(n) => putnum(n),
            Result.Fault(why) => { puts(why); status = 1; }
        }
        puts("\n");
    }
    return status;
}
