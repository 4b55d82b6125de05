// expect-exit: 0
// expect-stdout: 55
#include <sys>
#define COUNT (2 * 5)
u64 cells[COUNT];
uptr words[] = {"one", "two"};

i64 main(i64 argc, uptr argv) {
    i64 sum = 0;
    for (i64 i = 0; i < COUNT; i++) { st64(cells + i * 8, i + 1); sum += ld64(cells + i * 8); }
    putnum(sum);
    puts("\n");
    return 0;
}
