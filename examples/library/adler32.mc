#include "checksum.mc"

#define PRIME 65521

u32 adler32(u32 sum, uptr bytes, usize size) {
    let (low, high) = (sum & 0xffff, sum >> 16);
    for (usize i = 0; i < size; i++) {
        low = (low + ld8(bytes + i)) % PRIME;
        high = (high + low) % PRIME;
    }
    return high << 16 | low;
}
