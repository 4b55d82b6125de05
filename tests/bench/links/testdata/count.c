// Every part of a cloned program reports here from a constructor.
#include <stdio.h>

static long parts, sum;

void report(long result) { parts++, sum += result; }

int main(void) { return printf("%ld parts, sum %ld\n", parts, sum) < 0; }
