#include "units.mc"
#define KIB (1 << 10)
static i64 kibibytes(i64 n) { return n * KIB; }
