// sample.mc is the same in .mc.
void sink(const char *text, void *address);

unsigned char byte = 1;
unsigned short half = 2;
unsigned word = 3;
unsigned long wide = 4;
_Alignas(16) void *table[] = {&wide, sink};
_Alignas(16) unsigned long cells[4];

#pragma clang section bss = ".data.scratch"
unsigned long spare[2];
#pragma clang section bss = ""
__attribute__((section(".text.hot"))) unsigned long total(void) { return (unsigned long)byte + half + word + wide; }

void call(void) {
    sink("text", cells);
    sink(0, 0);
}
