#include <stdio.h>

int main(int argc, char **argv) { return printf("hello %d\n", 41 + argc) < 0; }
