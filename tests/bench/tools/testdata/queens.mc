// Counts the ways to place queens on a board, by backtracking.
#include <sys>

static i64 place(u32 all, u32 columns, u32 left, u32 right) {
    if (columns == all) {
        return 1;
    }
    i64 ways = 0;
    u32 free = all & ~(columns | left | right);
    while (free != 0) {
        u32 square = free & (0 - free);
        free = free ^ square;
        ways += place(all, columns | square, (left | square) << 1, (right | square) >> 1);
    }
    return ways;
}

i32 main(i32 argc) {
    putnum(place((1 << (12 + argc)) - 1, 0, 0, 0) + place((1 << (11 + argc)) - 1, 0, 0, 0));
    puts("\n");
    return 0;
}
