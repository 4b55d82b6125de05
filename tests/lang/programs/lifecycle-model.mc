// args: go
// expect-exit: 0
// expect-stdout: go 1 2 3 done
#include <sys>

i64 step;

i64 init(i64 argc, uptr argv) {
    puts(ldptr(argv + sizeof(uptr)));
    return argc - 2;
}

bool life() {
    step++;
    puts(" ");
    putnum(step);
    return step < 3;
}

void fini() { puts(" done\n"); }
