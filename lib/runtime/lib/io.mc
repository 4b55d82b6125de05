// The functions that <sys> declares.
#include <sys/common>
#include <sys/calls>

weak hidden isize read(i32 fd, uptr buffer, usize size) { return __mc_result(syscall(SYS_read, fd, buffer, size)); }
weak hidden isize write(i32 fd, uptr buffer, usize size) { return __mc_result(syscall(SYS_write, fd, buffer, size)); }
weak hidden i32 open(uptr path, i32 flags, ...) { return __mc_open(path, flags, va_arg(u32)); }
weak hidden i32 creat(uptr path, u32 mode) { return __mc_open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }
weak hidden i32 close(i32 fd) { return __mc_result(syscall(SYS_close, fd)); }
