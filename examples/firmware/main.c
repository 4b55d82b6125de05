#include "board.h"

char greeting[] = "hello from RAM\n"; // initialised data
unsigned calls;                       // zeroed data

// RAM is too far from flash for a branch, so the linker adds a thunk on the way here and another on the way to print.
IN_RAM unsigned greet(void) {
	unsigned pc;
	__asm__("mov %0, pc" : "=r"(pc));
	print(greeting);
	calls++;
	return pc;
}

int main(void) { return greet() >= 0x20000000 && calls == 1 ? 0 : 2; }
