// expect-exit: 0
// A function of raw code finds its arguments, and leaves its result, where C does.
hidden i32 cell = 40;
hidden i32 triple(i32 n) { return 3 * n; }

#if arch == "aarch64"
#opcode sub(d, n, m) 0x4b000000 | m << 16 | n << 5 | d
i32 subtract(i32 a, i32 b) { sub(0, 0, 1); }
i32 call_triple(i32 n) { reloc(BRANCH26, "_triple"); emit(0x94000000); }
i32 load_cell() {
    reloc(PAGE21, "cell");
    emit(0x90000000); // adrp x0
    reloc(PAGEOFF12, "cell");
    emit(0xb9400000); // ldr w0, [x0]
}
#elif arch == "arm"
#opcode sub(d, n, m) 0xe0400000 | n << 16 | d << 12 | m
i32 subtract(i32 a, i32 b) { sub(0, 0, 1); }
i32 call_triple(i32 n) { reloc(BRANCH24, "triple"); emit(0xeb000000); }
i32 load_cell() {
    emit(0xe59f0004, 0xe79f0000, 0xea000000); // ldr r0, the word below; ldr r0, [pc, r0]; b past the word
    reloc(PCREL32, "cell");
    emit(0);
}
#elif arch == "x86_64"
#opcode between(op, to, from) op, 0xc0 | from << 3 | to
i32 subtract(i32 a, i32 b) { between(0x89, 0, 7); between(0x29, 0, 6); }
i32 call_triple(i32 n) { emit(0xe8); reloc(BRANCH32, "triple"); emit(0); }
i32 load_cell() { emit(0x8b, 0x05); reloc(PCREL32, "cell"); emit(0); }
#else
#opcode with_argument(op, n) op, 0x45, 8 + 4 * n
i32 subtract(i32 a, i32 b) { with_argument(0x8b, 0); with_argument(0x2b, 1); }
i32 call_triple(i32 n) {
    emit(0x83, 0xec, 12, 0xff, 0x75, 8, 0xe8); // sub esp, 12; push n; call
    reloc(BRANCH32, "triple");
    emit(0, 0x83, 0xc4, 16);                   // add esp, 16
}
i32 load_cell() {
    emit(0xe8, 0, 0, 0, 0, 0x58, 0x8b, 0x80); // call the next; pop eax; mov eax, [eax + the word]
    reloc(PCREL32, "cell", 7);
    emit(0);
}
#endif

i32 main() {
    cell += 2;
    assert(subtract(50, 8) == 42 && call_triple(14) == 42 && load_cell() == 42);
}
