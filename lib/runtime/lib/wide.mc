// Arithmetic on integers twice as wide as a register, which C compilers call for.
#if ptr_size == 4

weak hidden u64 __udivdi3(u64 a, u64 b) { return a / b; }
weak hidden u64 __umoddi3(u64 a, u64 b) { return a % b; }
weak hidden i64 __divdi3(i64 a, i64 b) { return a / b; }
weak hidden i64 __moddi3(i64 a, i64 b) { return a % b; }

weak hidden u64 __udivmoddi4(u64 a, u64 b, uptr remainder) {
    u64 quotient = a / b;
    if (remainder) st64(remainder, a - quotient * b);
    return quotient;
}

weak hidden i64 __divmoddi4(i64 a, i64 b, uptr remainder) {
    i64 quotient = a / b;
    if (remainder) st64(remainder, a - quotient * b);
    return quotient;
}

weak hidden u64 __ashldi3(u64 a, u32 count) { return a << (count & 63); }
weak hidden u64 __lshrdi3(u64 a, u32 count) { return a >> (count & 63); }
weak hidden i64 __ashrdi3(i64 a, u32 count) { return a >> (count & 63); }

#else

// Both psABIs pass this as they do __int128.
struct Wide { u64 low; u64 high; }

static bool is_less(Wide a, Wide b) { return a.high < b.high || a.high == b.high && a.low < b.low; }

static bool is_negative(Wide a) { return (i64) a.high < 0; }

static Wide subtract(Wide a, Wide b) { return Wide { low: a.low - b.low, high: a.high - b.high - (a.low < b.low) }; }

static Wide negate_if(bool negate, Wide a) { return negate ? subtract(Wide { low: 0, high: 0 }, a) : a; }

static Wide shift_in(Wide a, u64 bit) { return Wide { low: a.low << 1 | bit, high: a.high << 1 | a.low >> 63 }; }

// Returns the quotient and the remainder, by long division.
static (Wide, Wide) divide(Wide a, Wide b) {
    if (b.high == 0 && (a.high == 0 || b.low == 0)) {
        return (Wide { low: a.low / b.low, high: 0 }, Wide { low: a.low % b.low, high: 0 });
    }
    Wide rest;
    for (i32 i = 0; i < 128; i++) {
        bool carry = (bool) (rest.high >> 63);
        rest = shift_in(rest, a.high >> 63);
        bool fits = carry || !is_less(rest, b);
        if (fits) rest = subtract(rest, b);
        a = shift_in(a, fits);
    }
    return (a, rest);
}

static (Wide, Wide) divide_signed(Wide a, Wide b) {
    bool a_negative = is_negative(a), b_negative = is_negative(b);
    let (quotient, remainder) = divide(negate_if(a_negative, a), negate_if(b_negative, b));
    return (negate_if(a_negative != b_negative, quotient), negate_if(a_negative, remainder));
}

static Wide keep_remainder((Wide, Wide) results, uptr remainder) {
    if (remainder) *(&mut Wide) remainder = results.1;
    return results.0;
}

weak hidden Wide __udivti3(Wide a, Wide b) { return divide(a, b).0; }
weak hidden Wide __umodti3(Wide a, Wide b) { return divide(a, b).1; }
weak hidden Wide __divti3(Wide a, Wide b) { return divide_signed(a, b).0; }
weak hidden Wide __modti3(Wide a, Wide b) { return divide_signed(a, b).1; }
weak hidden Wide __udivmodti4(Wide a, Wide b, uptr remainder) { return keep_remainder(divide(a, b), remainder); }
weak hidden Wide __divmodti4(Wide a, Wide b, uptr remainder) { return keep_remainder(divide_signed(a, b), remainder); }

weak hidden Wide __ashlti3(Wide a, u32 count) {
    if (count & 64) a = Wide { low: 0, high: a.low };
    count &= 63;
    return Wide { low: a.low << count, high: a.high << count | a.low >> 1 >> (63 - count) };
}

// The bits that come in are those of fill: all ones, or all zeros.
static Wide shift_right(Wide a, u32 count, u64 fill) {
    if (count & 64) a = Wide { low: a.high, high: fill };
    count &= 63;
    return Wide { low: a.low >> count | a.high << 1 << (63 - count), high: a.high >> count | fill << 1 << (63 - count) };
}

weak hidden Wide __lshrti3(Wide a, u32 count) { return shift_right(a, count, 0); }
weak hidden Wide __ashrti3(Wide a, u32 count) { return shift_right(a, count, -is_negative(a)); }

static Wide multiply(Wide a, Wide b) {
    u64 a0 = (u32) a.low, a1 = a.low >> 32, b0 = (u32) b.low, b1 = b.low >> 32;
    u64 one = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (u32) one;
    return Wide { low: a.low * b.low, high: a1 * b1 + (one >> 32) + (other >> 32) + a.high * b.low + a.low * b.high };
}

weak hidden Wide __muloti4(Wide a, Wide b, &mut i32 overflow) {
    Wide x = negate_if(is_negative(a), a), y = negate_if(is_negative(b), b);
    Wide most = subtract(Wide { low: 0, high: 1 << 63 }, Wide { low: is_negative(a) == is_negative(b), high: 0 });
    *overflow = (y.low | y.high) && is_less(divide(most, y).0, x);
    return multiply(a, b);
}

// Returns 64 bits and a power of two whose product rounds to a float as a does: the last bit stands for all those cut.
static (u64, f64) narrow(Wide a, bool signed) {
    bool negative = signed && is_negative(a);
    f64 scale = negative ? -1 : 1;
    for (a = negate_if(negative, a); a.high; scale *= 2) {
        a = Wide { low: a.high << 63 | a.low >> 1 | a.low & 1, high: a.high >> 1 };
    }
    return (a.low, scale);
}

static f64 to_f64((u64, f64) parts) { return (f64) parts.0 * parts.1; }
static f32 to_f32((u64, f64) parts) { return (f32) parts.0 * parts.1; }

weak hidden f64 __floattidf(Wide a) { return to_f64(narrow(a, signed: true)); }
weak hidden f32 __floattisf(Wide a) { return to_f32(narrow(a, signed: true)); }
weak hidden f64 __floatuntidf(Wide a) { return to_f64(narrow(a, signed: false)); }
weak hidden f32 __floatuntisf(Wide a) { return to_f32(narrow(a, signed: false)); }

#define TWO_TO_THE_64 18446744073709551616.0

static Wide from_float(f64 x) {
    f64 size = x < 0 ? -x : x;
    u64 high = (u64) (size / TWO_TO_THE_64);
    return negate_if(x < 0, Wide { low: (u64) (size - high * TWO_TO_THE_64), high });
}

weak hidden Wide __fixdfti(f64 x) { return from_float(x); }
weak hidden Wide __fixsfti(f32 x) { return from_float(x); }
weak hidden Wide __fixunsdfti(f64 x) { return from_float(x); }
weak hidden Wide __fixunssfti(f32 x) { return from_float(x); }

#endif
