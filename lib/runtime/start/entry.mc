// _start, which goes on to __mc_enter in crti.o. That prepares the process, calls __mc_run in crt0.o or crt1.o, and
// hands the result to __mc_exit in crtn.o.
#include <sys/lifecycle>

#if os != "melf"
#include <sys/entry>
#else
#include <sys/calls>

static never __mc_refuse() {
    uptr text = "this is a MELF program: run it with mc-run\n";
    syscall(SYS_write, 2, text, __mc_length(text));
    __mc_halt(126);
}

// The loader calls this at the top of the program's stack. It moves to the 32 KiB above, and leaves all of that stack
// to the program. The kernel gives no return address: on x86 argc is in its place.
never _start() {
#if arch == "x86_64"
    emit(0x48, 0x81, 0x3c, 0x24);          // cmp  qword [rsp],
    emit(0, 0, 1, 0);                      //      0x10000
    emit(0x0f, 0x82);                      // jb
    reloc(BRANCH32, "__mc_refuse");
    emit(0);
    emit(0x48, 0x81, 0xc4, 8, 0x80, 0, 0); // add  rsp, 0x8008
    emit(0xe8);                            // call
    reloc(BRANCH32, "__mc_enter");
    emit(0);
#elif arch == "i386"
    emit(0x81, 0x3c, 0x24, 0, 0, 1, 0);    // cmp  dword [esp], 0x10000
    emit(0x0f, 0x82);                      // jb
    reloc(BRANCH32, "__mc_refuse");
    emit(0);
    emit(0x89, 0xe0);                      // mov  eax, esp
    emit(0x81, 0xc4, 0, 0x80, 0, 0);       // add  esp, 0x8000
    emit(0xff, 0x70, 12);                  // push envp
    emit(0xff, 0x70, 8);                   // push argv
    emit(0xff, 0x70, 4);                   // push argc
    emit(0xe8);                            // call
    reloc(BRANCH32, "__mc_enter");
    emit(0);
#elif arch == "aarch64"
    emit(0xb500005e);                      // cbnz x30, past the next
    reloc(BRANCH26, "__mc_refuse");
    emit(0x94000000);                      // bl
    emit(0x914023ff);                      // add  sp, sp, 0x8000
    reloc(BRANCH26, "__mc_enter");
    emit(0x94000000);                      // bl
#else
    emit(0xe35e0000);                      // cmp  lr, 0
    emit(0x1a000000);                      // bne  past the next
    reloc(BRANCH24, "__mc_refuse");
    emit(0xeb000000);                      // bl
    emit(0xe28dd902);                      // add  sp, sp, 0x8000
    reloc(BRANCH24, "__mc_enter");
    emit(0xeb000000);                      // bl
#endif
}
#endif
