// expect-exit: 0
// A comparison is of the extended values, and is unsigned when a u64 or uptr takes part.
i64 minus_one = -1;
i32 minus_one32 = -1;
u32 most32 = 0xffffffff;
u8 one8 = 1;
u64 one = 1;
uptr low = 16;

i32 main() {
    assert(minus_one < one8 && minus_one32 < most32 && minus_one32 != most32 && most32 > 0 && minus_one == minus_one32);
    assert(minus_one > one && one < minus_one32 && !(minus_one <= one) && minus_one >= one);
    assert(low < minus_one && minus_one32 > low && low - 17 > low && low - 17 == minus_one);
    assert(low + (minus_one << 4) == 0);
    assert((one < 2) + (one <= 1) + (one > 1) + (one >= 2) + (one == 1) + (one != 1) == 3);
    assert(one << 32 && !!(one << 40) && !(one >> 1));
#if ptr_size == 4
    assert(low + (one << 32) == low);
#else
    assert(low + (one << 32) != low);
#endif
}
