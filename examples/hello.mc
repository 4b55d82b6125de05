// mc-run hello.mc
// mc-run --target aarch64 hello.mc -- you
//
// expect-exit: 0
// expect-stdout: Hello, world!
#include <sys>

i32 main(i32 argc, uptr argv) {
    puts("Hello, ");
    puts(argc > 1 ? ldptr(argv + sizeof(uptr)) : "world");
    puts("!\n");
}
