// Counts primes with the sieve of Eratosthenes.
#include <stdio.h>
#define SIZE 1000000

static unsigned char composite[SIZE];

static long primes(long limit, long mark) {
  long count = 0;
  for (long i = 2; i < limit; i++) {
    if (composite[i] != mark) {
      count++;
      for (long j = i * i; j < limit; j += i)
        composite[j] = mark;
    }
  }
  return count;
}

int main(int argc, char **argv) {
  long total = 0;
  for (long round = argc; round <= 60; round++)
    total += primes(SIZE - 100 * round, round);
  printf("%ld\n", total);
}
