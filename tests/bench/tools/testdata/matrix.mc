// Multiplies square matrices, feeding each product back in.
#include <sys>
#define N 201

static [[f64; N]; N] a;
static [[f64; N]; N] b;
static [[f64; N]; N] c;

static void multiply() {
    for (i64 i = 0; i < N; i++) {
        for (i64 j = 0; j < N; j++) {
            f64 sum = 0.0;
            for (i64 k = 0; k < N; k++) {
                sum += a[i][k] * b[k][j];
            }
            c[i][j] = sum;
        }
    }
}

i32 main(i32 argc) {
    f64 trace = 0.0;
    for (i64 round = 0; round < 30; round++) {
        for (i64 i = 0; i < N; i++) {
            for (i64 j = 0; j < N; j++) {
                a[i][j] = c[i][j] / 1000.0 + (f64) ((i + j) % 7);
                b[i][j] = (f64) ((i * j + argc) % 5) / 4.0;
            }
        }
        multiply();
        for (i64 i = 0; i < N; i++) {
            trace += c[i][i];
        }
    }
    putnum((i64) (trace * 1000.0));
    puts("\n");
    return 0;
}
