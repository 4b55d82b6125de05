#include <stdarg.h>

struct test {
	int seed;
	void (*c_caller)(void);
	void *ir_callee;
	void (*ir_caller)(void);
	void *c_callee;
};

extern const struct test tests[];
extern void *through_probe;

void check(int argument, int ok);
