// The numbers of Linux system calls. SYS_mmap takes its offset in pages on 32-bit targets.
#if arch == "x86_64"
#define SYS_read 0
#define SYS_write 1
#define SYS_close 3
#define SYS_mmap 9
#define SYS_mprotect 10
#define SYS_munmap 11
#define SYS_rt_sigaction 13
#define SYS_mremap 25
#define SYS_getpid 39
#define SYS_kill 62
#define SYS_fchmod 91
#define SYS_sigaltstack 131
#define SYS_exit_group 231
#define SYS_openat 257
#define SYS_unlinkat 263
#elif arch == "aarch64"
#define SYS_unlinkat 35
#define SYS_fchmod 52
#define SYS_openat 56
#define SYS_close 57
#define SYS_read 63
#define SYS_write 64
#define SYS_exit_group 94
#define SYS_kill 129
#define SYS_sigaltstack 132
#define SYS_rt_sigaction 134
#define SYS_getpid 172
#define SYS_munmap 215
#define SYS_mremap 216
#define SYS_mmap 222
#define SYS_mprotect 226
#else
#define SYS_read 3
#define SYS_write 4
#define SYS_close 6
#define SYS_getpid 20
#define SYS_kill 37
#define SYS_munmap 91
#define SYS_fchmod 94
#define SYS_mprotect 125
#define SYS_mremap 163
#define SYS_rt_sigaction 174
#define SYS_sigaltstack 186
#define SYS_mmap 192
#if arch == "i386"
#define SYS_exit_group 252
#define SYS_openat 295
#define SYS_unlinkat 301
#else
#define SYS_exit_group 248
#define SYS_openat 322
#define SYS_unlinkat 328
#endif
#endif

#define AT_FDCWD (-100)
