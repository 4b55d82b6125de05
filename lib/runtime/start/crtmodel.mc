// The main function of a MODEL that is linked with a C library, whose start files know no other.
#include <sys/lifecycle>

extern i32 init(i32 argc, uptr argv, uptr envp);
extern i32 life();
extern void fini();

i32 main(i32 argc, uptr argv, uptr envp) { return __mc_model(&init, &life, &fini, argc, argv, envp); }
