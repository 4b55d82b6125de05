i32 main() {
    putnum(0);
    puts(" ");
    putnum(1 << 63);
    puts(" ");
    putnum(~(1 << 63));
    puts("\n");

    i32 fd = creat("file", 0o600);
    assert(fd >= 0 && write(fd, "first", 5) == 5 && close(fd) == 0 && close(fd) == -1);
    fd = open("file", O_WRONLY | O_APPEND);
    assert(write(fd, " second\n", strlen(" second\n")) == 8 && close(fd) == 0);
    assert(open("file", O_WRONLY | O_CREAT | O_EXCL, 0o600) == -1 && open("missing", O_RDONLY) == -1);

    u8 text[32] = {};
    fd = open("file", O_RDONLY);
    assert(read(fd, text, sizeof(text)) == 13 && read(fd, text, 1) == 0);
    puts(text);
    exit(3);
}
