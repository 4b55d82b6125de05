// Sorts random numbers with Hoare's quicksort.
#include <sys>
#define COUNT 2000000

static [i32; COUNT] values;

static void swap(i64 i, i64 j) {
    i32 held = values[i];
    values[i] = values[j];
    values[j] = held;
}

static void sort(i64 low, i64 high) {
    while (low < high) {
        i32 pivot = values[(low + high) / 2];
        i64 i = low;
        i64 j = high;
        while (i <= j) {
            while (values[i] < pivot) { i++; }
            while (values[j] > pivot) { j--; }
            if (i <= j) {
                swap(i, j);
                i++;
                j--;
            }
        }
        sort(low, j);
        low = i;
    }
}

i32 main(i32 argc) {
    u32 state = argc;
    for (i64 i = 0; i < COUNT; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = state >> 4;
    }
    sort(0, COUNT - 1);
    u32 digest = 0;
    for (i64 i = 0; i < COUNT; i++) {
        digest = digest * 31 + values[i];
    }
    putnum(digest);
    puts("\n");
    return 0;
}
