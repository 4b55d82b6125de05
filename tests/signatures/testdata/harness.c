// Runs each test in both directions. Every call goes through the probe, which fills the callee-saved registers with
// a pattern, calls its target with the arguments as they are, and then notes what those registers hold.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

#ifdef __arm__
enum { STACK_ALIGN = 8 };
#else
enum { STACK_ALIGN = 16 };
#endif

void probe(void);
extern const int saved_bytes;

void *through_probe = probe, *target;
uintptr_t stack_at_call;
_Alignas(16) unsigned char kept[160], pattern[160], found[160];

static const char *direction;
static int seed, failures;

static void fail(const char *what, int number) {
	printf("-seed %d, %s: %s %d\n", seed, direction, what, number);
	failures++;
}

void check(int argument, int ok) {
	if (!ok) fail("a wrong value in the result (-1) or in argument", argument);
	if ((uintptr_t)__builtin_dwarf_cfa() % STACK_ALIGN) fail("a misaligned stack in checking argument", argument);
}

static void run(const char *name, void (*caller)(void), void *callee) {
	direction = name, target = callee;
	memset(found, 0, sizeof found);
	caller();
	if (stack_at_call % STACK_ALIGN) fail("a stack misaligned by", stack_at_call % STACK_ALIGN);
	for (int at = 0; at < saved_bytes; at += 4)
		if (memcmp(found + at, pattern + at, 4)) fail("a changed register at byte", at);
}

int main(void) {
	int count = 0;
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (unsigned i = 0; i < sizeof pattern; i++) pattern[i] = 37 * i + 11;
	for (const struct test *t = tests; t->c_caller; t++, count++) {
		seed = t->seed;
		run("C calling IR", t->c_caller, t->ir_callee);
		run("IR calling C", t->ir_caller, t->c_callee);
	}
	printf("%d tests, %d failures\n", count, failures);
}
