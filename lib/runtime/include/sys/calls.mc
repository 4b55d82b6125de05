// The system calls behind <sys/linux> and the runtime archive. Not for programs to include.
#include <sys/numbers>

#define __MC_PROT_NONE 0
#define __MC_PROT_READ_WRITE 3

// Turns the kernel's -errno into C's -1.
static isize __mc_result(isize result) { return result < 0 ? -1 : result; }

static i32 __mc_open(uptr path, i32 flags, u32 mode) {
#if arch == "i386"
    flags |= 0x8000; // O_LARGEFILE
#elif arch == "arm"
    flags |= 0x20000;
#endif
    return __mc_result(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

static never __mc_halt(i32 status) {
    syscall(SYS_exit_group, status);
    trap();
}

// Turns the kernel's -errno into 0.
static uptr __mc_address(isize result) { return result < 0 && result > -4096 ? 0 : result; }

// Returns fresh zeroed pages, or 0.
static uptr __mc_map(usize size, i32 protection) {
    let private_anonymous = 0x22;
    return __mc_address(syscall(SYS_mmap, 0, size, protection, (i32) private_anonymous, -1, 0));
}
