// Bit counts, which C compilers call for where the processor has no instruction.

static i32 ones(u64 x) {
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

static i32 trailing_zeros(u64 x) { return ones(~x & (x - 1)); }

static i32 leading_zeros(u64 x) {
    for (u32 shift = 1; shift < 64; shift *= 2) x |= x >> (shift & 63);
    return ones(~x);
}

weak hidden i32 __popcountsi2(u32 x) { return ones(x); }
weak hidden i32 __popcountdi2(u64 x) { return ones(x); }
weak hidden i32 __paritysi2(u32 x) { return ones(x) & 1; }
weak hidden i32 __paritydi2(u64 x) { return ones(x) & 1; }
weak hidden i32 __ctzsi2(u32 x) { return trailing_zeros(x); }
weak hidden i32 __ctzdi2(u64 x) { return trailing_zeros(x); }
weak hidden i32 __clzsi2(u32 x) { return leading_zeros(x) - 32; }
weak hidden i32 __clzdi2(u64 x) { return leading_zeros(x); }
weak hidden i32 __ffsdi2(u64 x) { return x ? trailing_zeros(x) + 1 : 0; }
weak hidden i32 __clrsbsi2(i32 x) { return leading_zeros(x ^ x >> 63) - 33; }
weak hidden i32 __clrsbdi2(i64 x) { return leading_zeros(x ^ x >> 63) - 1; }
