// expect-exit: 0
// if, blocks and loops yield values.
i64 limit = 50;

i32 sign(i64 x) { if (x < 0) { -1 } else if (x > 0) { 1 } else { 0 } }

i64 checked(i64 x) {
    i64 doubled = if (x < limit) { 2 * x } else { return -1; };
    doubled + 1
}

(i64, i64) factors(i64 n) {
    i64 a = 1;
    loop {
        a++;
        for (i64 b = a; b < n; b++) {
            if (a * b == n) break 2 => (a, b);
        }
    }
}

i32 main() {
    assert(sign(-limit) == -1 && sign(limit) == 1 && sign(0) == 0 && checked(4) == 9 && checked(60) == -1);
    assert((if (limit > 9) 2 else 1) == 2);

    i64 x = 1;
    i64 y = {
        i64 x = 10;
        x += limit;
        x
    } + x;
    assert(y == 61 && x == 1);

    let root = loop {
        x++;
        if (x * x > limit) break => x - 1;
    };
    assert(root == 7);
    let (a, b) = factors(91);
    assert(a == 7 && b == 13);

    // Operands are evaluated from left to right.
    x = 1;
    assert(x + { x = 5; x } * { x += 1; x } == 31);

    let pair = limit > 9 ? (1, "big") : (0, "small");
    assert(pair.0 == 1 && ld8(pair.1) == 'b');
    u8 narrow = 200;
    assert((limit > 0 ? -1 : narrow) == -1 && (limit < 0 ? -1 : narrow) == 200);
    assert((limit > 0 ? narrow * 2 : 0) == 400 && sizeof(limit > 0 ? narrow * 2 : 0) == 1);
}
