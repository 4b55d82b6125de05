// expect-exit: 42
// expect-stdout: *
#include <sys/numbers>

i32 main() {
    assert(syscall(SYS_getpid) > 0 && syscall(SYS_getpid) == syscall(SYS_getpid));
    assert(syscall(SYS_close, -1) == -9); // -EBADF
    u8 star = '*';
    assert(syscall(SYS_write, 1, &star, 1) == 1);

    uptr page = syscall(SYS_mmap, 0, 4096, 3, 0x22, -1, 0); // all six registers
    st64(page + 4088, 42);
    syscall(SYS_exit_group, (i32) ld64(page + 4088));
    return 1;
}
