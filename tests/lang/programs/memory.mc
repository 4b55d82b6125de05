// expect-exit: 0
#include <mem>

struct Padded { u8 a; u16 b; u8 c; u32 d; u8 e; }
struct Wide { i64 l; f64 d; i32 w; }

i32 main() {
    u8 bytes[32];
    memset(bytes, 0xff, sizeof(bytes));
    assert(ld8(bytes) == 0xff && ld16(bytes) == 0xffff && ld32(bytes) == 0xffffffff && ld64(bytes) == -1);
    st64(bytes + 1, 0x0807060504030201); // addresses need not be aligned
    assert(ld8(bytes + 1) == 1 && ld16(bytes + 2) == 0x0302 && ld32(bytes + 5) == 0x08070605 && ld8(bytes + 9) == 0xff);
    st8(bytes + 1, 0x1aa);
    st16(bytes + 2, 0x1bbcc);
    st32(bytes + 4, -2);
    assert(ld64(bytes + 1) == 0x08fffffffebbccaa && (i8) ld8(bytes + 1) == -86 && bytes[8] == 8);
    stptr(bytes + 16, bytes);
    assert(ldptr(bytes + 16) == bytes && ld8(bytes + 16 + sizeof(uptr)) == 0xff && &bytes[3] - bytes == 3);

    u16 some[5] = {1, 2};
    char text[8] = "abc" "d";
    assert(some[1] == 2 && some[4] == 0 && sizeof(some) == 10 && strcmp(text, "abcd") == 0 && text[7] == 0);
    memmove(text + 1, text, 4);
    assert(memcmp(text, "aabcd", 6) == 0 && memcmp(text, "aabce", 5) < 0 && strcmp("b", text) > 0);
    assert(ld32("\x01\2\t\\") == 0x5c090201 && ld16("\u00e9") == 0xa9c3 && ld8("xyz" + 2) == 'z');

    i32 local = 1;
    st32(&local, 7);
    assert(local == 7);

    Padded p;
    assert(sizeof(Padded) == 16 && &p.b - &p == 2 && &p.d - &p == 8 && &p.e - &p == 12 && sizeof([Padded; 3]) == 48);
#if arch == "i386"
    assert(sizeof(Wide) == 20);
#else
    assert(sizeof(Wide) == 24);
#endif
}
