#include <sys>

i32 main() {
    puts("hello ");
    putnum(42);
    puts("\n");
    return 0;
}
