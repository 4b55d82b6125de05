// The start of a MODEL.
#include "entry.mc"

extern i32 init(i32 argc, uptr argv, uptr envp);
extern i32 life();
extern void fini();

hidden i32 __mc_run(i32 argc, uptr argv, uptr envp) { return __mc_model(&init, &life, &fini, argc, argv, envp); }
