// expect-exit: 9
// When init refuses, nothing else runs.
#include <sys>

i32 init() { return 9; }
i32 life() { exit(1); }
void fini() { puts("fini\n"); }
