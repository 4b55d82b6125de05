// How a program's own functions are called, and the life of a MODEL. Not for programs to include.
#if os == "melf"
#include <melf>

// Calls function(argc, argv, envp) with the stack pointer at top.
static naked i32 __mc_call_on(i32 argc, uptr argv, uptr envp, uptr function, uptr top) {
#if arch == "x86_64"
    emit(0x55, 0x48, 0x89, 0xe5); // push rbp; mov rbp, rsp
    emit(0x4c, 0x89, 0xc4);       // mov  rsp, r8
    emit(0xff, 0xd1);             // call rcx
    emit(0xc9);                   // leave
#elif arch == "i386"
    emit(0x55, 0x89, 0xe5);       // push ebp; mov ebp, esp
    emit(0x8b, 0x65, 24);         // mov  esp, top
    emit(0x83, 0xc4, 12);         // add  esp, 12: the arguments lie above top
    emit(0xff, 0x75, 16);         // push envp
    emit(0xff, 0x75, 12);         // push argv
    emit(0xff, 0x75, 8);          // push argc
    emit(0xff, 0x55, 20);         // call function
    emit(0xc9);                   // leave
#elif arch == "aarch64"
    emit(0xa9bf7bfd);             // stp  x29, x30, [sp, -16]!
    emit(0x910003fd);             // mov  x29, sp
    emit(0x9100009f);             // mov  sp, x4
    emit(0xd63f0060);             // blr  x3
    emit(0x910003bf);             // mov  sp, x29
    emit(0xa8c17bfd);             // ldp  x29, x30, [sp], 16
#else
    emit(0xe59dc000);             // ldr  ip, [sp]
    emit(0xe92d4800);             // push {fp, lr}
    emit(0xe1a0b00d);             // mov  fp, sp
    emit(0xe1a0d00c);             // mov  sp, ip
    emit(0xe12fff33);             // blx  r3
    emit(0xe1a0d00b);             // mov  sp, fp
    emit(0xe8bd4800);             // pop  {fp, lr}
#endif
}

// The function gets the program's whole stack, so a bound proved for it is exact.
static i32 __mc_call(uptr function, i32 argc, uptr argv, uptr envp) {
    return __mc_call_on(argc, argv, envp, function, melf_context().stack_top);
}

static u64 __mc_steps(uptr envp) { return melf_context().steps; }

#else

static i32 __mc_call(uptr function, i32 argc, uptr argv, uptr envp) { return (i32) callp(function, argc, argv, envp); }

// Returns the number in the environment's MC_STEPS, or else the largest there is.
static u64 __mc_steps(uptr envp) {
    for (; ldptr(envp); envp += sizeof(uptr)) {
        uptr text = ldptr(envp);
        for (uptr name = "MC_STEPS="; ld8(name); name++, text++) {
            if (ld8(text) != ld8(name)) continue 2;
        }
        u64 steps = 0;
        for (uptr digit = text; ld8(digit) >= '0' && ld8(digit) <= '9'; digit++) {
            steps = steps * 10 + ld8(digit) - '0';
            if (ld8(digit + 1) == 0) return steps;
        }
    }
    return -1;
}
#endif

// Calls life for as long as it returns non-zero and has steps left.
static void __mc_live(uptr life, uptr envp) {
    for (u64 left = __mc_steps(envp); left > 0 && __mc_call(life, 0, 0, 0); left--) {}
}

// Runs a MODEL, and returns its exit status.
static i32 __mc_model(uptr init, uptr life, uptr fini, i32 argc, uptr argv, uptr envp) {
    i32 status = __mc_call(init, argc, argv, envp);
    if (status != 0) return status;
    __mc_live(life, envp);
    __mc_call(fini, 0, 0, 0);
    return 0;
}
