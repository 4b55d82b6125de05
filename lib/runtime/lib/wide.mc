// Division of integers twice as wide as a register, which C compilers call for.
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

#else

// Both psABIs pass this as they do __int128.
struct Wide { u64 low; u64 high; }

static bool is_less(Wide a, Wide b) { return a.high < b.high || a.high == b.high && a.low < b.low; }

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
    bool a_negative = (i64) a.high < 0, b_negative = (i64) b.high < 0;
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

#endif
