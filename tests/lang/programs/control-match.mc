// expect-exit: 0
#define ANSWER 42
enum Colour { Red, Green, Blue }
enum Token { Number(i64), Pair(u8, f64), Paint(Colour), End }

i32 kind(i64 n) {
    match (n) {
        0 => 0,
        1 | 2 | 3 => 1,
        -9..=-1 => 2,
        ANSWER => 3,
        0x100000000 => 4,
        even if even % 2 == 0 => 5,
        _ => 6,
    }
}

i32 class(char c) {
    return match (c) { 'a'..='z' | 'A'..='Z' | '_' => 1, '0'..='9' => 2, _ => 0 };
}

i32 half(u8 byte) { match (byte) { 0..=127 => 0, 128..=255 => 1 } }

i32 dense(u32 n) { match (n) { 0 => 10, 1 => 11, 2 => 12, 3 => 13, 4 => 14, 5 => 15, 7 => 17, 8 => 18, _ => -1 } }

i64 worth(Token t) {
    match (t) {
        Token.Number(0) => -1,
        Token.Number(n) if n > 100 => 100,
        Token.Number(n) => n,
        Token.Pair(count, each) => (i64) (count * each),
        Token.Paint(Colour.Red) => 7,
        Token.Paint(other) => (i32) other,
        Token.End => 0,
    }
}

i32 both(bool a, bool b) { match ((a, b)) { (true, true) => 3, (true, false) => 2, (false, b) => b } }

i32 calls;
Token next() {
    calls++;
    return Token.Number(calls);
}

i32 main() {
    assert(kind(0) == 0 && kind(2) == 1 && kind(-9) == 2 && kind(-1) == 2 && kind(42) == 3 && kind(1 << 32) == 4);
    assert(kind(-10) == 5 && kind(5) == 6 && kind((1 << 32) + 1) == 6);
    assert(class('q') == 1 && class('_') == 1 && class('9') == 2 && class(':') == 0 && half(127) == 0 && half(128) == 1);
    for (u32 n = 0; n < 11; n++) assert(dense(n) == (n == 6 || n > 8 ? -1 : 10 + n));
    assert(dense(-1) == -1);
    assert(worth(Token.Number(0)) == -1 && worth(Token.Number(500)) == 100 && worth(Token.Number(5)) == 5);
    assert(worth(Token.Pair(4, 2.5)) == 10 && worth(Token.Paint(Colour.Red)) == 7 && worth(Token.Paint(Colour.Blue)) == 2);
    assert(worth(Token.End) == 0 && Colour.Green != Colour.Blue);
    assert(both(true, true) == 3 && both(true, false) == 2 && both(false, true) == 1 && both(false, false) == 0);

    // The subject is evaluated once, and a guard cannot change what later arms see.
    assert(match (next()) { Token.Number(2) => false, Token.Number(1) => true, _ => false } && calls == 1);
    i32 n = 1;
    assert(match (n) { 1 if { n = 2; false } => 0, 2 => 0, _ => 1 });

    i32 total;
    for (i32 i = 0;; i++) {
        match (i) {
            1 => continue,
            4 => break,
            3 => { total += 100; }
            _ => total += i,
        }
    }
    assert(total == 102);
}
