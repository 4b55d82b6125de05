// C's functions on bytes. Compilers call most of these unasked.

#define WORD sizeof(uptr)

weak hidden uptr memcpy(uptr to, uptr from, usize size) { return copy_forwards(to, from, size); }

static uptr copy_forwards(uptr to, uptr from, usize size) {
    usize i = 0;
    for (; size - i >= WORD; i += WORD) stptr(to + i, ldptr(from + i));
    for (; i < size; i++) st8(to + i, ld8(from + i));
    return to;
}

weak hidden uptr memmove(uptr to, uptr from, usize size) {
    if (to - from >= size) return copy_forwards(to, from, size);
    for (; size >= WORD; size -= WORD) stptr(to + size - WORD, ldptr(from + size - WORD));
    for (; size > 0; size--) st8(to + size - 1, ld8(from + size - 1));
    return to;
}

weak hidden uptr memset(uptr to, i32 byte, usize size) {
    usize i = 0, word = 0x0101010101010101 * (u8) byte;
    for (; size - i >= WORD; i += WORD) stptr(to + i, word);
    for (; i < size; i++) st8(to + i, byte);
    return to;
}

weak hidden i32 memcmp(uptr a, uptr b, usize size) {
    usize i = 0;
    while (size - i >= WORD && ldptr(a + i) == ldptr(b + i)) i += WORD;
    for (; i < size; i++) {
        if (ld8(a + i) != ld8(b + i)) return ld8(a + i) - ld8(b + i);
    }
    return 0;
}

weak hidden i32 bcmp(uptr a, uptr b, usize size) { return memcmp(a, b, size); }

weak hidden usize strlen(uptr text) { return __mc_length(text); }

weak hidden i32 strcmp(uptr a, uptr b) {
    for (; ld8(a) && ld8(a) == ld8(b); a++, b++) {}
    return ld8(a) - ld8(b);
}
