// What code built with a stack protector calls when it finds its frame overwritten.
#include <sys/calls>

#define MESSAGE "stack smashing detected\n"

weak hidden never __stack_chk_fail() {
    syscall(SYS_write, 2, MESSAGE, __mc_length(MESSAGE));
    trap();
}

weak hidden never __stack_chk_fail_local() { __stack_chk_fail(); }
