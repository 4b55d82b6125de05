// A program that asks nothing of the toolchain's runtime: its entry point and its system calls are instruction words.
//
//     mc-run --target aarch64 bare-aarch64.mc
//
// arch: aarch64
// args: one two
// expect-exit: 3
// expect-stdout: one
#if arch != "aarch64"
#error this is aarch64 code
#endif

#opcode movz(d, value) 0xd2800000 | value << 5 | d
#opcode add(d, n, value) 0x91000000 | value << 10 | n << 5 | d
#opcode ldr(t, n) 0xf9400000 | n << 5 | t
#opcode bl() 0x94000000
#opcode svc() 0xd4000001

#define SP 31
#define SYS_write 64
#define SYS_exit_group 94

// The arguments are in x0 to x2 already, and the kernel leaves its result in x0.
static i64 write(i32 fd, uptr buffer, usize size) {
    movz(8, SYS_write);
    svc();
}

static i64 run(i64 argc, uptr argv) {
    if (argc > 1) {
        uptr word = ld64(argv + 8), end = word;
        while (ld8(end)) end++;
        write(1, word, end - word);
        write(1, "\n", 1);
    }
    return argc;
}

// The kernel leaves argc at the top of the stack, and the arguments after it.
never _start() {
    ldr(0, SP);
    add(1, SP, 8);
    reloc(BRANCH26, "run");
    bl();
    movz(8, SYS_exit_group);
    svc();
}
