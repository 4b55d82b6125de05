// sample.c is the same in C.
extern void sink(uptr text, uptr address);

u8 byte = 1;
u16 half = 2;
u32 word = 3;
u64 wide = 4;
uptr table[] = {&wide, &sink};
u64 cells[4];

#section __DATA __scratch 1
u64 spare[2];
#section __TEXT __hot 0x80000400
#opcode adrp(d) 0x90000000 | d
#opcode ldr(log2_size, t) 0x39400000 | log2_size << 30 | t << 5 | t
#opcode add_to_x0(m) 0x8b000000 | m << 16
u64 total() {
    reloc(PAGE21, "_byte"); adrp(0); reloc(PAGEOFF12, "_byte"); ldr(0, 0);
    reloc(PAGE21, "half"); adrp(1); reloc(PAGEOFF12, "half"); ldr(1, 1); add_to_x0(1);
    reloc(PAGE21, "word"); adrp(1); reloc(PAGEOFF12, "word"); ldr(2, 1); add_to_x0(1);
    reloc(PAGE21, "wide"); adrp(1); reloc(PAGEOFF12, "wide"); ldr(3, 1); add_to_x0(1);
}
#section

void call() {
    sink("text", cells);
    sink(0, 0);
}
