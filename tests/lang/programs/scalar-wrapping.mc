// expect-exit: 0
// Arithmetic has 64 bits, and wraps to the declared width at a store, cast, argument or return.
u8 max_u8 = 255;
i8 max_i8 = 127;
u16 max_u16 = 65535;
i16 min_i16 = -32768;
u32 max_u32 = 0xffffffff;
i32 max_i32 = 0x7fffffff;
u64 max_u64 = 0xffffffffffffffff;
i64 max_i64 = 0x7fffffffffffffff;

u8 returned(i64 x) { return x; }
i64 passed(i8 x) { return x; }

i32 main() {
    assert(max_u8 + 1 == 256 && max_i8 + 1 == 128 && max_u16 * max_u16 == 4294836225 && -min_i16 == 32768);
    assert(max_u32 + 1 == 0x100000000 && max_i32 + max_i32 == 0xfffffffe && max_u32 * max_u32 == 0xfffffffe00000001);
    assert(max_u64 + 1 == 0 && max_i64 + 1 == -max_i64 - 1 && max_i64 * 2 == -2);
    assert(~max_u8 == -256 && -max_u32 == -4294967295);

    u8 a = max_u8 + 2;
    i8 b = max_i8 + 1;
    u16 c = max_u16 + 3;
    i16 d = min_i16 - 1;
    u32 e = max_u32 + 4;
    i32 f = max_i32 + 1;
    assert(a == 1 && b == -128 && c == 2 && d == 32767 && e == 3 && f == -2147483648);
    a -= 2;
    b--;
    f *= 2;
    assert(a == 255 && b == 127 && f == 0);
    max_u8++;
    assert(max_u8 == 0);

    assert(returned(max_u16) == 255 && returned(max_i8 * 4) == 252 && passed(max_u16) == -1 && passed(max_i8 + 2) == -127);
    assert((u8) max_i32 == 255 && (i8) max_i32 == -1 && (u16) min_i16 == 32768 && (i32) max_u32 == -1);
    assert((u64) min_i16 == 0xffffffffffff8000 && (i64) max_u32 == 4294967295 && (u32) max_i64 == max_u32);

    usize size = max_u64;
    isize offset = max_u64;
    assert(offset == -1 && size == (sizeof(uptr) == 8 ? max_u64 : max_u32));
    assert(sizeof(usize) == sizeof(uptr) && sizeof(isize) == sizeof(uptr));
}
