// Files and text output, from the C library if the program has one, and else from the runtime archive.
// A call that fails returns -1.
#include <sys/common>

extern isize read(i32 fd, uptr buffer, usize size);
extern isize write(i32 fd, uptr buffer, usize size);
extern i32 open(uptr path, i32 flags, ...);
extern i32 creat(uptr path, u32 mode);
extern i32 close(i32 fd);
extern never exit(i32 status);
