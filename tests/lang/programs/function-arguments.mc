// expect-exit: 0
// More arguments than there are registers, of every width.
i64 one = 1;

i64 weigh(i8 a, u8 b, i16 c, u16 d, i32 e, i64 f, u32 g, u64 h, i8 i, i64 j, u16 k, i32 l, i64 m) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m;
}

i64 rotate(i32 rounds, i64 a, i64 b, i64 c, i64 d, i64 e, i64 f, i64 g, i64 h, i64 i) {
    if (rounds == 0) return a * 100 + e * 10 + i;
    return rotate(rounds - 1, b, c, d, e, f, g, h, i, a);
}

i32 main() {
    assert(weigh(-one, -one, -one, -one, -one, one << 32, -one, 8, -9, -10, 11, -12, one << 40) == 14349485998430);
    assert(rotate(4, 1, 2, 3, 4, 5, 6, 7, 8, 9) == 594);
    assert(add(add(one, add(2, 3)), add(add(4, 5), fibonacci(add(one, 19)))) == 6780);
    assert(is_even(100) && !is_even(7));
}

// These are used before they are defined.
static i64 add(i64 a, i64 b) { return a + b; }
i64 fibonacci(i64 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
bool is_even(u32 n) { return n == 0 || is_odd(n - 1); }
bool is_odd(u32 n) { return n != 0 && is_even(n - 1); }
