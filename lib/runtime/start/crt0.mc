// The start of a PROGRAM.
#include "entry.mc"

extern i32 main(i32 argc, uptr argv, uptr envp);
extern void fini();

hidden i32 __mc_run(i32 argc, uptr argv, uptr envp) {
#if os == "melf"
    i32 status = __mc_call(&main, argc, argv, envp);
    __mc_call(&fini, 0, 0, 0);
    return status;
#else
    return main(argc, argv, envp); // which calls fini, if mc-lower found one beside it
#endif
}
