// expect-exit: 0
// expect-stdout: 0 2 4 6 8
// expect-stdout: 00 10 11 20 21 22
// expect-stdout: 111
#include <prelude>
#include <sys>

i32 main() {
    for (i32 i = 0; i < 10; i++) {
        if (i % 2) continue; // the step still runs
        if (i) puts(" ");
        putnum(i);
    }
    puts("\n");

    for (i32 row = 0;; row++) {
        for (i32 column = 0;; ++column) {
            if (row == 3) break 2;
            if (column > row) continue 2;
            if (row) puts(" ");
            putnum(row);
            putnum(column);
        }
    }
    puts("\n");

    i64 n = 27, steps = 0;
    while (n != 1) {
        n = n % 2 ? 3 * n + 1 : n / 2;
        steps++;
    }
    putnum(steps);
    puts("\n");

    i32 rounds;
    loop {
        loop {
            while (true) {
                rounds++;
                if (rounds == 2) continue 2;
                if (rounds == 4) continue 3;
                if (rounds == 6) break 3;
            }
        }
    }
    assert(rounds == 6);

    i32 low, high;
    for (low = 0, high = 9; low < high; low++, high--) {}
    assert(low == 5 && high == 4);
    while (false) return 1;

    for (i32 i = 0; i < 3; i++) {
        i32 fresh; // zero each time round
        [i32; 20] many;
        assert(fresh == 0 && many[19] == 0);
        fresh = 1;
        many[19] = 1;
    }
}
