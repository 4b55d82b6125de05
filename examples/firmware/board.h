int main(void);
void print(const char *text);

// A function that must not run from flash, such as one that erases it.
#define IN_RAM __attribute__((section(".ramfunc"), noinline))
