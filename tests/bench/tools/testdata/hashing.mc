// Counts random keys in an open-addressed hash table.
#include <sys>
#define SLOTS 65536

struct Slot { u64 key; i64 count; }

static [Slot; SLOTS] table;

static u64 rotate(u64 x, i64 by) { return (x << by) | (x >> (64 - by)); }

static u64 next(&mut u64 state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state >> 33;
}

static u64 hash(u64 key) {
    u64 h = 2166136261;
    for (i64 i = 0; i < 4; i++) {
        h = rotate((h ^ (key & 255)) * 1099511628211, 23);
        key = key >> 8;
    }
    return h;
}

static i64 count(u64 key) {
    u64 i = hash(key) % SLOTS;
    while (table[i].count != 0 && table[i].key != key) {
        i = (i + 1) % SLOTS;
    }
    table[i].key = key;
    table[i].count += 1;
    return table[i].count;
}

i32 main(i32 argc) {
    u64 state = argc;
    i64 total = 0;
    for (i64 i = 0; i < 10000000; i++) {
        total += count(next(&mut state) % 30011 * 77777);
    }
    putnum(total);
    puts("\n");
    return 0;
}
