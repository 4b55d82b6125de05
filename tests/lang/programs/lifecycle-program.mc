// args: one two
// expect-exit: 7
// expect-stdout: 3 one two C
// expect-stdout: fini
#include <sys>
#include <mem>

u8 main(u64 argc, uptr argv, uptr envp) {
    putnum(argc);
    for (u64 i = 1; i < argc; i++) {
        puts(" ");
        puts(ldptr(argv + i * sizeof(uptr)));
    }
    assert(ldptr(argv + argc * sizeof(uptr)) == 0);
    for (; ldptr(envp); envp += sizeof(uptr)) {
        if (strlen(ldptr(envp)) > 7 && memcmp(ldptr(envp), "LC_ALL=", 7) == 0 && !seen) {
            seen = true;
            puts(" ");
            puts(ldptr(envp) + 7);
        }
    }
    puts("\n");
    return 7;
}

bool seen;

void fini() { puts("fini\n"); }
