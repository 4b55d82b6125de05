// Ways to stop.
#include <sys/calls>

#define SIGABRT 6

// In crtn.o, if the program has start files.
weak extern never __mc_exit(i32 status);

weak hidden never exit(i32 status) {
#if os != "melf" // which has no destructors, and a stack bound to prove
    if (&__mc_exit) __mc_exit(status);
#endif
    __mc_halt(status);
}

weak hidden never _exit(i32 status) { __mc_halt(status); }

weak hidden never abort() {
    syscall(SYS_kill, syscall(SYS_getpid), SIGABRT);
    trap();
}
