// C's allocator, from the C library if the program has one, and else from the runtime archive.
// The result is 0 when there is no room.
extern uptr malloc(usize size);
extern uptr calloc(usize count, usize size);
extern uptr realloc(uptr memory, usize size);
extern void free(uptr memory);
