// Adds up escape times over the Mandelbrot set.
#include <sys>

struct Complex { f64 re; f64 im; }

static Complex add(Complex a, Complex b) { return Complex { re: a.re + b.re, im: a.im + b.im }; }

static Complex multiply(Complex a, Complex b) {
    return Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

static i64 escape(Complex c, i64 limit) {
    Complex z = c;
    i64 n = 0;
    while (n < limit && z.re * z.re + z.im * z.im <= 4.0) {
        z = add(multiply(z, z), c);
        n++;
    }
    return n;
}

i32 main(i32 argc) {
    i64 total = 0;
    for (i64 y = -400; y < 400; y++) {
        for (i64 x = -800; x < 200; x++) {
            total += escape(Complex { re: (f64) x / 400.0, im: (f64) y / 400.0 }, 200 * argc);
        }
    }
    putnum(total);
    puts("\n");
    return 0;
}
