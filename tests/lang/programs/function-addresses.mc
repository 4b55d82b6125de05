// expect-exit: 0
struct Triple { i64 a; i64 b; i64 c; }

isize twice(isize n) { return 2 * n; }
isize negate(isize n) { return -n; }
i64 wide(i32 small, i64 large) { return large + small; }
f64 mean(f64 a, f64 b) { return (a + b) / 2; }
u8 byte(u32 n) { return n; }
Triple spread(i64 n) { return Triple { a: n, b: n + 1, c: n + 2 }; }

uptr steps[] = {&twice, &negate, &twice};

f64 total(i32 count, ...) {
    f64 sum;
    for (; count > 0; count--) sum += va_arg(i32) + va_arg(i64) * va_arg(f64);
    return sum + ld8(va_arg(uptr));
}

i32 main() {
    isize n = 5;
    for (i32 i = 0; i < 3; i++) n = callp(ldptr(steps + i * sizeof(uptr)), n);
    assert(n == -20 && callp(steps[1], 3) == -3 && steps[0] == &twice);

    i64 large = 1 << 40;
    assert((i64) callp(&wide, -1, large) == 0xffffffffff && (i64) callp(&wide, 1, 0x100000000) == 0x100000001);
    f32 single = 2;
    assert((f64) callp(&mean, 1.0, single) == 1.5 && (u8) callp(&byte, 0x1ff) == 255);
    assert(((Triple) callp(&spread, large)).c == large + 2);

    i8 small = -1;
    assert(total(5, 1, (i64) 2, 0.5, small, large, single, 3, (i64) 4, 1.0, 0, (i64) 1, 1.0, 1, (i64) 0, 9.0, "A") == 2 * large + 75);
}
