// Multiplies square matrices, feeding each product back in.
#include <stdio.h>
#define N 201

static double a[N][N], b[N][N], c[N][N];

static void multiply(void) {
  for (long i = 0; i < N; i++) {
    for (long j = 0; j < N; j++) {
      double sum = 0.0;
      for (long k = 0; k < N; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }
}

int main(int argc, char **argv) {
  double trace = 0.0;
  for (long round = 0; round < 30; round++) {
    for (long i = 0; i < N; i++) {
      for (long j = 0; j < N; j++) {
        a[i][j] = c[i][j] / 1000.0 + (double)((i + j) % 7);
        b[i][j] = (double)((i * j + argc) % 5) / 4.0;
      }
    }
    multiply();
    for (long i = 0; i < N; i++)
      trace += c[i][i];
  }
  printf("%ld\n", (long)(trace * 1000.0));
}
