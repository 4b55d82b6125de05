// The longest Collatz path from a start below a limit.
#include <sys>

static i64 steps(u64 n) {
    i64 count = 0;
    while (n != 1) {
        if (n % 2 == 0) {
            n = n / 2;
        } else {
            n = 3 * n + 1;
        }
        count++;
    }
    return count;
}

i32 main(i32 argc) {
    i64 longest = 0;
    for (i64 start = argc; start < 600000; start++) {
        i64 count = steps(start);
        if (count > longest) {
            longest = count;
        }
    }
    putnum(longest);
    puts("\n");
    return 0;
}
