// Sorts random numbers with Hoare's quicksort.
#include <stdio.h>
#define COUNT 2000000

static int values[COUNT];

static void swap(long i, long j) {
  int held = values[i];
  values[i] = values[j];
  values[j] = held;
}

static void sort(long low, long high) {
  while (low < high) {
    int pivot = values[(low + high) / 2];
    long i = low, j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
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

int main(int argc, char **argv) {
  unsigned state = argc;
  for (long i = 0; i < COUNT; i++) {
    state = state * 1664525 + 1013904223;
    values[i] = state >> 4;
  }
  sort(0, COUNT - 1);
  unsigned digest = 0;
  for (long i = 0; i < COUNT; i++)
    digest = digest * 31 + values[i];
  printf("%u\n", digest);
}
