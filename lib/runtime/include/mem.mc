// C's functions on bytes, from the C library if the program has one, and else from the runtime archive.
extern uptr memcpy(uptr to, uptr from, usize size);
extern uptr memmove(uptr to, uptr from, usize size);
extern uptr memset(uptr to, i32 byte, usize size);
extern i32 memcmp(uptr a, uptr b, usize size);
extern i32 strcmp(uptr a, uptr b);
