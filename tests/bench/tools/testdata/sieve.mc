// Counts primes with the sieve of Eratosthenes.
#include <sys>
#define SIZE 1000000

static u8 composite[SIZE];

static i64 primes(i64 limit, i64 mark) {
    i64 count = 0;
    for (i64 i = 2; i < limit; i++) {
        if (ld8(composite + i) != mark) {
            count++;
            for (i64 j = i * i; j < limit; j += i) {
                st8(composite + j, mark);
            }
        }
    }
    return count;
}

i32 main(i32 argc) {
    i64 total = 0;
    for (i64 round = argc; round <= 60; round++) {
        total += primes(SIZE - 100 * round, round);
    }
    putnum(total);
    puts("\n");
    return 0;
}
