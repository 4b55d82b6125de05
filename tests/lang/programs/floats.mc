// expect-exit: 0
f64 half = 0.5, zero, table[] = {1.5, -2.25e2, 3};
f32 third = 1.0 / 3;
i64 big = -9007199254740993;
u64 huge = 0xffffffffffffffff;
u32 most32 = 0xffffffff;

struct Vector { f32 x; f32 y; f32 z; }
struct Mixed { f64 weight; i32 count; }

f32 dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Mixed scale(Mixed m, f32 by) { return Mixed { weight: m.weight * by, count: m.count + 1 }; }

f64 many(f64 a, f32 b, i64 c, f64 d, f32 e, f64 f, f64 g, f64 h, f64 i, f32 j, f64 k, i8 l, f32 m) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m;
}

f64 root(f64 x) {
    f64 guess = x;
    for (i32 i = 0; i < 20; i++) guess = (guess + x / guess) * half;
    return guess;
}

i32 main() {
    assert(half + half == 1 && half * 3 == 1.5 && 1 / half == 2 && -half < 0 && half - 1 == -0.5);
    assert(table[1] == -225 && ldf64(table + 16) == 3 && root(144) == 12);
    assert(third != 1.0 / (half * 6) && third == (f32) (1.0 / (half * 6)) && third * 3 == 1);
    assert(sizeof(third * 2.0) == 4 && sizeof(third * half) == 8 && sizeof(0.1f) == 4 && 0.1f != half / 5);

    f64 nan = zero / zero, infinite = 1 / zero;
    assert(nan != nan && !(nan == nan) && !(nan < 1) && !(nan >= 1) && infinite > 1e308 && 1 / -zero == -infinite);
    assert(1.0 / 0.0 == infinite && (bool) half && !(bool) zero);

    assert((i32) (half * 5) == 2 && (i64) (half * -5) == -2 && (u8) (half * 500) == 250 && (i16) -third == 0);
    assert((f64) big == -9007199254740992.0 && (f64) huge == 18446744073709551616.0 && (f32) huge == 18446744073709551616.0);
    assert((f64) most32 == 4294967295.0 && (u32) (half * 8589934590) == most32);
    assert((u64) (half * 3e19) == 15000000000000000000 && (i64) (half * -1e18) == -500000000000000000);

    f32 single;
    stf32(&single, half);
    single += 1;
    assert(ld32(&single) == 0x3fc00000 && ldf32(&single) == 1.5);

    assert(dot(Vector { x: 1, y: 2, z: half }, Vector { x: 3, y: 4, z: 4 }) == 13);
    let m = scale(Mixed { weight: 3, count: 4 }, half);
    assert(m.weight == 1.5 && m.count == 5);
    assert(many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13) == 819);
}
