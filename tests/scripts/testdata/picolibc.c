#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int value = 41;
_Thread_local int local = 3;

__attribute__((constructor)) static void early(void) { value++; }

int main(void) {
	printf("data %d, thread-local %d, heap %s, %.2f\n", value, local, malloc(100) ? "ok" : "full", 1.5);
	return errno;
}
