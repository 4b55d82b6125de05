// Counts random keys in an open-addressed hash table.
#include <stdio.h>
#define SLOTS 65536

typedef unsigned long u64;

static struct { u64 key; long count; } table[SLOTS];

static u64 rotate(u64 x, long by) { return (x << by) | (x >> (64 - by)); }

static u64 next(u64 *state) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return *state >> 33;
}

static u64 hash(u64 key) {
  u64 h = 2166136261;
  for (long i = 0; i < 4; i++) {
    h = rotate((h ^ (key & 255)) * 1099511628211, 23);
    key = key >> 8;
  }
  return h;
}

static long count(u64 key) {
  u64 i = hash(key) % SLOTS;
  while (table[i].count != 0 && table[i].key != key)
    i = (i + 1) % SLOTS;
  table[i].key = key;
  table[i].count += 1;
  return table[i].count;
}

int main(int argc, char **argv) {
  u64 state = argc;
  long total = 0;
  for (long i = 0; i < 10000000; i++)
    total += count(next(&state) % 30011 * 77777);
  printf("%ld\n", total);
}
