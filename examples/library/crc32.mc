#include "checksum.mc"

#define POLYNOMIAL 0xedb88320

static [u32; 256] table;

static void fill_table() {
    for (u32 byte = 0; byte < 256; byte++) {
        u32 rest = byte;
        for (i32 bit = 0; bit < 8; bit++) rest = rest >> 1 ^ (rest & 1 ? POLYNOMIAL : 0);
        table[byte] = rest;
    }
}

u32 crc32(u32 sum, uptr bytes, usize size) {
    if (!table[1]) fill_table();
    sum = ~sum;
    for (usize i = 0; i < size; i++) sum = sum >> 8 ^ table[(u8) sum ^ ld8(bytes + i)];
    return ~sum;
}
