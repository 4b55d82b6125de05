// What <sys> and <sys/linux> share. The functions are static, so they never displace a C library's.

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_CREAT 0x40
#define O_EXCL 0x80
#define O_TRUNC 0x200
#define O_APPEND 0x400

static usize strlen(uptr text) { return __mc_length(text); }

// Writes text to standard output, and no newline.
static void puts(uptr text) {
    for (usize left = strlen(text); left > 0;) {
        isize written = write(1, text, left);
        if (written <= 0) return;
        text += written;
        left -= written;
    }
}

// Writes a number to standard output, in decimal.
static void putnum(i64 number) {
    u8 text[24];
    uptr start = text + sizeof(text) - 1;
    st8(start, 0);
    u64 rest = number < 0 ? -number : number;
    loop {
        start--;
        st8(start, '0' + rest % 10);
        rest /= 10;
        if (rest == 0) break;
    }
    if (number < 0) {
        start--;
        st8(start, '-');
    }
    puts(start);
}
