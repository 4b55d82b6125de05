// expect-exit: 3
// expect-stdout: 0 -9223372036854775808 9223372036854775807
// expect-stdout: first second
#include <sys>
#include "include/files.mc"
