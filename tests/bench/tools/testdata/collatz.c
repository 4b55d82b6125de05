// The longest Collatz path from a start below a limit.
#include <stdio.h>

static long steps(unsigned long n) {
  long count = 0;
  while (n != 1) {
    if (n % 2 == 0)
      n = n / 2;
    else
      n = 3 * n + 1;
    count++;
  }
  return count;
}

int main(int argc, char **argv) {
  long longest = 0;
  for (long start = argc; start < 600000; start++) {
    long count = steps(start);
    if (count > longest)
      longest = count;
  }
  printf("%ld\n", longest);
}
