// Adds up escape times over the Mandelbrot set.
#include <stdio.h>

typedef struct { double re, im; } Complex;

static Complex add(Complex a, Complex b) { return (Complex){a.re + b.re, a.im + b.im}; }

static Complex multiply(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static long escape(Complex c, long limit) {
  Complex z = c;
  long n = 0;
  while (n < limit && z.re * z.re + z.im * z.im <= 4.0) {
    z = add(multiply(z, z), c);
    n++;
  }
  return n;
}

int main(int argc, char **argv) {
  long total = 0;
  for (long y = -400; y < 400; y++)
    for (long x = -800; x < 200; x++)
      total += escape((Complex){x / 400.0, y / 400.0}, 200 * argc);
  printf("%ld\n", total);
}
