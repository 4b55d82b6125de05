// Prints two checksums of standard input.
#include <sys>
#include "checksum.mc"

static void show(uptr name, u32 sum) {
    char digits[] = " ........\n";
    for (i32 i = 8; i > 0; i--, sum >>= 4) digits[i] = ld8("0123456789abcdef" + sum % 16);
    puts(name);
    puts(digits);
}

i32 main() {
    u8 buffer[4096];
    u32 crc = CRC32_START, adler = ADLER32_START;
    loop {
        let size = read(0, buffer, sizeof(buffer));
        if (size < 0) return 1;
        if (size == 0) break;
        crc = crc32(crc, buffer, size);
        adler = adler32(adler, buffer, size);
    }
    show("crc32", crc);
    show("adler32", adler);
}
