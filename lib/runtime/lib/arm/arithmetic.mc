// The arithmetic helpers of Arm's run-time ABI. They pass floating-point values in integer registers.

weak hidden i32 __aeabi_idiv(i32 a, i32 b) { return a / b; }
weak hidden u32 __aeabi_uidiv(u32 a, u32 b) { return a / b; }

// The quotient comes back in r0, and the remainder in r1.
weak hidden u64 __aeabi_idivmod(i32 a, i32 b) { return (u32) (a / b) | (u64) (a % b) << 32; }
weak hidden u64 __aeabi_uidivmod(u32 a, u32 b) { return a / b | (u64) (a % b) << 32; }

// The quotient comes back in r0 and r1, and the remainder in r2 and r3.
// push {ip, lr}; sub sp, 16; add ip, sp, 8; str ip, [sp]
#opcode pass_remainder() 0xe92d5000, 0xe24dd010, 0xe28dc008, 0xe58dc000
// bl; ldrd r2, r3, [sp, 8]; add sp, 16; pop {ip, lr}
#opcode call_and_load_remainder() 0xeb000000, 0xe1cd20d8, 0xe28dd010, 0xe8bd5000

weak hidden naked stack(24) void __aeabi_ldivmod() {
    pass_remainder();
    reloc(BRANCH24, "__divmoddi4");
    call_and_load_remainder();
}

weak hidden naked stack(24) void __aeabi_uldivmod() {
    pass_remainder();
    reloc(BRANCH24, "__udivmoddi4");
    call_and_load_remainder();
}

weak hidden u64 __aeabi_llsl(u64 a, u32 count) { return a << (count & 63); }
weak hidden u64 __aeabi_llsr(u64 a, u32 count) { return a >> (count & 63); }
weak hidden i64 __aeabi_lasr(i64 a, u32 count) { return a >> (count & 63); }
weak hidden u64 __aeabi_lmul(u64 a, u64 b) { return a * b; }

weak hidden u64 __aeabi_l2d(i64 a) { f64 result = a; return ld64(&result); }
weak hidden u64 __aeabi_ul2d(u64 a) { f64 result = a; return ld64(&result); }
weak hidden u32 __aeabi_l2f(i64 a) { f32 result = a; return ld32(&result); }
weak hidden u32 __aeabi_ul2f(u64 a) { f32 result = a; return ld32(&result); }
weak hidden i64 __aeabi_d2lz(u64 bits) { return (i64) ldf64(&bits); }
weak hidden u64 __aeabi_d2ulz(u64 bits) { return (u64) ldf64(&bits); }
weak hidden i64 __aeabi_f2lz(u32 bits) { return (i64) ldf32(&bits); }
weak hidden u64 __aeabi_f2ulz(u32 bits) { return (u64) ldf32(&bits); }
