// What runs before main, and output through the debugger (semihosting).
#include "board.h"

// board.ld defines these.
extern unsigned data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

enum { SYS_WRITE0 = 0x04, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };

static void semihost(unsigned operation, const void *argument) {
	register unsigned r0 __asm__("r0") = operation;
	register const void *r1 __asm__("r1") = argument;
	__asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) { semihost(SYS_WRITE0, text); }

static void stop(unsigned status) {
	unsigned block[] = {APPLICATION_EXIT, status};
	for (;;)
		semihost(SYS_EXIT_EXTENDED, block);
}

void reset(void) {
	for (unsigned *from = data_image, *to = data_start; to < data_end;)
		*to++ = *from++;
	for (unsigned *to = bss_start; to < bss_end;)
		*to++ = 0;
	stop(main());
}

static void fault(void) {
	print("fault\n");
	stop(1);
}

// The core reads its first stack pointer and its handlers from address 0.
__attribute__((section(".vectors"), used)) static const void *const vectors[] = {stack_top, reset, fault, fault};
