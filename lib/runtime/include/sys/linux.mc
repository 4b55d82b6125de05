// What <sys> has, over raw system calls, so that an object needs no library. A call that fails returns -1.
#include <sys/common>
#include <sys/calls>

static isize read(i32 fd, uptr buffer, usize size) { return __mc_result(syscall(SYS_read, fd, buffer, size)); }
static isize write(i32 fd, uptr buffer, usize size) { return __mc_result(syscall(SYS_write, fd, buffer, size)); }
static i32 open(uptr path, i32 flags, ...) { return __mc_open(path, flags, va_arg(u32)); }
static i32 creat(uptr path, u32 mode) { return __mc_open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }
static i32 close(i32 fd) { return __mc_result(syscall(SYS_close, fd)); }
static never exit(i32 status) { __mc_halt(status); }

#if os != "melf"
// A link without start files begins here. The references are weak, since the file may belong to a library.
#include <sys/entry>
#include <sys/lifecycle>

weak extern i32 main(i32 argc, uptr argv, uptr envp);
weak extern i32 init(i32 argc, uptr argv, uptr envp);
weak extern i32 life();
weak extern void fini();

static never __mc_enter(uptr stack) {
    let (argc, argv, envp) = __mc_arguments(stack);
    __mc_halt(&main ? main(argc, argv, envp) : __mc_model(&init, &life, &fini, argc, argv, envp));
}
#endif
