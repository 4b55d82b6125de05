// A float to an integer power, for C's __builtin_powi.

static f64 power(f64 base, i32 exponent) {
    f64 result = 1;
    for (u32 bits = exponent < 0 ? -exponent : exponent; bits; bits >>= 1, base *= base) {
        if (bits & 1) result *= base;
    }
    return exponent < 0 ? 1 / result : result;
}

weak hidden f64 __powidf2(f64 base, i32 exponent) { return power(base, exponent); }
weak hidden f32 __powisf2(f32 base, i32 exponent) { return power(base, exponent); }
