#include <stdio.h>

int main(void) { return printf("hello %d\n", 42) < 0; }
