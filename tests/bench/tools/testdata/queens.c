// Counts the ways to place queens on a board, by backtracking.
#include <stdio.h>

static long place(unsigned all, unsigned columns, unsigned left, unsigned right) {
  if (columns == all)
    return 1;
  long ways = 0;
  unsigned free = all & ~(columns | left | right);
  while (free != 0) {
    unsigned square = free & (0 - free);
    free = free ^ square;
    ways += place(all, columns | square, (left | square) << 1, (right | square) >> 1);
  }
  return ways;
}

int main(int argc, char **argv) {
  printf("%ld\n", place((1 << (12 + argc)) - 1, 0, 0, 0) + place((1 << (11 + argc)) - 1, 0, 0, 0));
}
