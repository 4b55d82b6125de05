// What generated code calls. Every compilation includes this, and an object gets a copy of what it uses.

// Says "file:line: reason" on standard error, and stops the program.
inline never __mc_trap(uptr file, u32 line, uptr reason) {
#if os != "none"
    u8 place[16];
    usize start = sizeof(place) - 2;
    st16(place + start, ':' | ' ' << 8);
    loop {
        st8(place + start - 1, '0' + line % 10);
        start--;
        line /= 10;
        if (line == 0) break;
    }
    start--;
    st8(place + start, ':');

    u8 end = '\n';
    [(uptr, usize); 4] pieces = [
        (file, __mc_length(file)), (place + start, sizeof(place) - start), (reason, __mc_length(reason)), (&end, 1),
    ];
    let writev =
#if arch == "x86_64"
        20;
#elif arch == "aarch64"
        66;
#else
        146;
#endif
    syscall(writev, 2, &pieces, 4);
#endif
    trap();
}

inline usize __mc_length(uptr text) {
    uptr end = text;
    while (ld8(end)) end++;
    return end - text;
}

// The kernel starts an x86 process with its stack not as a call would leave it. This takes the place of a _start
// that is not raw code, and calls that.
#if arch == "x86_64" || arch == "i386"
static naked stack(24) never __mc_start() {
#if arch == "x86_64"
    emit(0x48);
#endif
    emit(0x83, 0xe4, 0xf0, 0xe8); // and sp, -16; call
    reloc(BRANCH32, "__mc_start.body");
    emit(0);
}
#endif
