// Where the kernel starts a process. Not for programs to include.
//
// _start marks the outermost frame, aligns the stack, and calls __mc_enter(stack, finish), which the including file
// provides. finish is the dynamic loader's function for running destructors, or 0.
#if !start_file
weak
#endif
never _start() {
#if arch == "x86_64"
    emit(0x31, 0xed);             // xor  ebp, ebp
    emit(0x48, 0x89, 0xe7);       // mov  rdi, rsp
    emit(0x48, 0x89, 0xd6);       // mov  rsi, rdx
    emit(0x48, 0x83, 0xe4, 0xf0); // and  rsp, -16
    emit(0xe8);                   // call
    reloc(BRANCH32, "__mc_enter");
    emit(0);
#elif arch == "i386"
    emit(0x31, 0xed);             // xor  ebp, ebp
    emit(0x89, 0xe0);             // mov  eax, esp
    emit(0x83, 0xe4, 0xf0);       // and  esp, -16
    emit(0x83, 0xec, 0x08);       // sub  esp, 8
    emit(0x52, 0x50);             // push edx, eax
    emit(0xe8);                   // call
    reloc(BRANCH32, "__mc_enter");
    emit(0);
#elif arch == "aarch64"
    emit(0xd280001d);             // mov  x29, 0
    emit(0xaa0003e1);             // mov  x1, x0
    emit(0x910003e0);             // mov  x0, sp
    reloc(BRANCH26, "__mc_enter");
    emit(0x94000000);             // bl
#else
    emit(0xe3a0b000);             // mov  fp, 0
    emit(0xe1a01000);             // mov  r1, r0
    emit(0xe1a0000d);             // mov  r0, sp
    emit(0xe3cdd007);             // bic  sp, sp, 7
    reloc(BRANCH24, "__mc_enter");
    emit(0xeb000000);             // bl
#endif
}

// Returns argc, argv and envp from the stack that a process starts with.
static (i32, uptr, uptr) __mc_arguments(uptr stack) {
    i32 argc = ldptr(stack);
    uptr argv = stack + sizeof(uptr);
    return (argc, argv, argv + (argc + 1) * sizeof(uptr));
}
