// The atomic operations that compilers call for by default. Each is a loop of an exclusive load and store, with the
// strongest ordering whatever its name asks. size is the logarithm of the number of bytes.

// mov x16, x0; ldaxr x0, [x1]; x17 = x0 op x16; stlxr w15, x17, [x1]; cbnz w15, back to the load
#opcode update(size, op) 0xaa0003f0, 0x085ffc20 | size << 30, op, 0x080ffc31 | size << 30, 0x35ffffaf
#define SWAP 0xaa1003f1
#define ADD 0x8b100011
#define CLEAR 0x8a300011
#define FLIP 0xca100011
#define SET 0xaa100011

// x16 = x0, cut to size; ldaxr x0, [x2]; cmp x0, x16; b.ne out; stlxr w17, x1, [x2]; cbnz w17, back to the load
#opcode compare_and_swap(size) 0xd3400010 | ((8 << size) - 1) << 10, 0x085ffc40 | size << 30, 0xeb10001f, \
    0x54000061, 0x0811fc41 | size << 30, 0x35ffff91

// The __sync builtins promise a full barrier: dmb ish.
#opcode barrier() 0xd5033bbf

weak hidden naked stack(0) void __aarch64_cas1_relax() { compare_and_swap(0); }
weak hidden naked stack(0) void __aarch64_cas1_acq() { compare_and_swap(0); }
weak hidden naked stack(0) void __aarch64_cas1_rel() { compare_and_swap(0); }
weak hidden naked stack(0) void __aarch64_cas1_acq_rel() { compare_and_swap(0); }
weak hidden naked stack(0) void __aarch64_cas1_sync() { compare_and_swap(0); barrier(); }
weak hidden naked stack(0) void __aarch64_cas2_relax() { compare_and_swap(1); }
weak hidden naked stack(0) void __aarch64_cas2_acq() { compare_and_swap(1); }
weak hidden naked stack(0) void __aarch64_cas2_rel() { compare_and_swap(1); }
weak hidden naked stack(0) void __aarch64_cas2_acq_rel() { compare_and_swap(1); }
weak hidden naked stack(0) void __aarch64_cas2_sync() { compare_and_swap(1); barrier(); }
weak hidden naked stack(0) void __aarch64_cas4_relax() { compare_and_swap(2); }
weak hidden naked stack(0) void __aarch64_cas4_acq() { compare_and_swap(2); }
weak hidden naked stack(0) void __aarch64_cas4_rel() { compare_and_swap(2); }
weak hidden naked stack(0) void __aarch64_cas4_acq_rel() { compare_and_swap(2); }
weak hidden naked stack(0) void __aarch64_cas4_sync() { compare_and_swap(2); barrier(); }
weak hidden naked stack(0) void __aarch64_cas8_relax() { compare_and_swap(3); }
weak hidden naked stack(0) void __aarch64_cas8_acq() { compare_and_swap(3); }
weak hidden naked stack(0) void __aarch64_cas8_rel() { compare_and_swap(3); }
weak hidden naked stack(0) void __aarch64_cas8_acq_rel() { compare_and_swap(3); }
weak hidden naked stack(0) void __aarch64_cas8_sync() { compare_and_swap(3); barrier(); }

weak hidden naked stack(0) void __aarch64_swp1_relax() { update(0, SWAP); }
weak hidden naked stack(0) void __aarch64_swp1_acq() { update(0, SWAP); }
weak hidden naked stack(0) void __aarch64_swp1_rel() { update(0, SWAP); }
weak hidden naked stack(0) void __aarch64_swp1_acq_rel() { update(0, SWAP); }
weak hidden naked stack(0) void __aarch64_swp1_sync() { update(0, SWAP); barrier(); }
weak hidden naked stack(0) void __aarch64_swp2_relax() { update(1, SWAP); }
weak hidden naked stack(0) void __aarch64_swp2_acq() { update(1, SWAP); }
weak hidden naked stack(0) void __aarch64_swp2_rel() { update(1, SWAP); }
weak hidden naked stack(0) void __aarch64_swp2_acq_rel() { update(1, SWAP); }
weak hidden naked stack(0) void __aarch64_swp2_sync() { update(1, SWAP); barrier(); }
weak hidden naked stack(0) void __aarch64_swp4_relax() { update(2, SWAP); }
weak hidden naked stack(0) void __aarch64_swp4_acq() { update(2, SWAP); }
weak hidden naked stack(0) void __aarch64_swp4_rel() { update(2, SWAP); }
weak hidden naked stack(0) void __aarch64_swp4_acq_rel() { update(2, SWAP); }
weak hidden naked stack(0) void __aarch64_swp4_sync() { update(2, SWAP); barrier(); }
weak hidden naked stack(0) void __aarch64_swp8_relax() { update(3, SWAP); }
weak hidden naked stack(0) void __aarch64_swp8_acq() { update(3, SWAP); }
weak hidden naked stack(0) void __aarch64_swp8_rel() { update(3, SWAP); }
weak hidden naked stack(0) void __aarch64_swp8_acq_rel() { update(3, SWAP); }
weak hidden naked stack(0) void __aarch64_swp8_sync() { update(3, SWAP); barrier(); }

weak hidden naked stack(0) void __aarch64_ldadd1_relax() { update(0, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd1_acq() { update(0, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd1_rel() { update(0, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd1_acq_rel() { update(0, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd1_sync() { update(0, ADD); barrier(); }
weak hidden naked stack(0) void __aarch64_ldadd2_relax() { update(1, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd2_acq() { update(1, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd2_rel() { update(1, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd2_acq_rel() { update(1, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd2_sync() { update(1, ADD); barrier(); }
weak hidden naked stack(0) void __aarch64_ldadd4_relax() { update(2, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd4_acq() { update(2, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd4_rel() { update(2, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd4_acq_rel() { update(2, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd4_sync() { update(2, ADD); barrier(); }
weak hidden naked stack(0) void __aarch64_ldadd8_relax() { update(3, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd8_acq() { update(3, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd8_rel() { update(3, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd8_acq_rel() { update(3, ADD); }
weak hidden naked stack(0) void __aarch64_ldadd8_sync() { update(3, ADD); barrier(); }

weak hidden naked stack(0) void __aarch64_ldclr1_relax() { update(0, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr1_acq() { update(0, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr1_rel() { update(0, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr1_acq_rel() { update(0, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr1_sync() { update(0, CLEAR); barrier(); }
weak hidden naked stack(0) void __aarch64_ldclr2_relax() { update(1, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr2_acq() { update(1, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr2_rel() { update(1, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr2_acq_rel() { update(1, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr2_sync() { update(1, CLEAR); barrier(); }
weak hidden naked stack(0) void __aarch64_ldclr4_relax() { update(2, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr4_acq() { update(2, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr4_rel() { update(2, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr4_acq_rel() { update(2, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr4_sync() { update(2, CLEAR); barrier(); }
weak hidden naked stack(0) void __aarch64_ldclr8_relax() { update(3, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr8_acq() { update(3, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr8_rel() { update(3, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr8_acq_rel() { update(3, CLEAR); }
weak hidden naked stack(0) void __aarch64_ldclr8_sync() { update(3, CLEAR); barrier(); }

weak hidden naked stack(0) void __aarch64_ldeor1_relax() { update(0, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor1_acq() { update(0, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor1_rel() { update(0, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor1_acq_rel() { update(0, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor1_sync() { update(0, FLIP); barrier(); }
weak hidden naked stack(0) void __aarch64_ldeor2_relax() { update(1, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor2_acq() { update(1, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor2_rel() { update(1, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor2_acq_rel() { update(1, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor2_sync() { update(1, FLIP); barrier(); }
weak hidden naked stack(0) void __aarch64_ldeor4_relax() { update(2, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor4_acq() { update(2, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor4_rel() { update(2, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor4_acq_rel() { update(2, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor4_sync() { update(2, FLIP); barrier(); }
weak hidden naked stack(0) void __aarch64_ldeor8_relax() { update(3, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor8_acq() { update(3, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor8_rel() { update(3, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor8_acq_rel() { update(3, FLIP); }
weak hidden naked stack(0) void __aarch64_ldeor8_sync() { update(3, FLIP); barrier(); }

weak hidden naked stack(0) void __aarch64_ldset1_relax() { update(0, SET); }
weak hidden naked stack(0) void __aarch64_ldset1_acq() { update(0, SET); }
weak hidden naked stack(0) void __aarch64_ldset1_rel() { update(0, SET); }
weak hidden naked stack(0) void __aarch64_ldset1_acq_rel() { update(0, SET); }
weak hidden naked stack(0) void __aarch64_ldset1_sync() { update(0, SET); barrier(); }
weak hidden naked stack(0) void __aarch64_ldset2_relax() { update(1, SET); }
weak hidden naked stack(0) void __aarch64_ldset2_acq() { update(1, SET); }
weak hidden naked stack(0) void __aarch64_ldset2_rel() { update(1, SET); }
weak hidden naked stack(0) void __aarch64_ldset2_acq_rel() { update(1, SET); }
weak hidden naked stack(0) void __aarch64_ldset2_sync() { update(1, SET); barrier(); }
weak hidden naked stack(0) void __aarch64_ldset4_relax() { update(2, SET); }
weak hidden naked stack(0) void __aarch64_ldset4_acq() { update(2, SET); }
weak hidden naked stack(0) void __aarch64_ldset4_rel() { update(2, SET); }
weak hidden naked stack(0) void __aarch64_ldset4_acq_rel() { update(2, SET); }
weak hidden naked stack(0) void __aarch64_ldset4_sync() { update(2, SET); barrier(); }
weak hidden naked stack(0) void __aarch64_ldset8_relax() { update(3, SET); }
weak hidden naked stack(0) void __aarch64_ldset8_acq() { update(3, SET); }
weak hidden naked stack(0) void __aarch64_ldset8_rel() { update(3, SET); }
weak hidden naked stack(0) void __aarch64_ldset8_acq_rel() { update(3, SET); }
weak hidden naked stack(0) void __aarch64_ldset8_sync() { update(3, SET); barrier(); }
