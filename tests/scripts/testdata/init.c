// The first program of the test kernel. It calls into the vDSO, which has a linker script of its own.
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/reboot.h>
#include <time.h>
#include <unistd.h>

int main(void) {
	printf("init is running, and the vDSO %s\n", getauxval(AT_SYSINFO_EHDR) && time(NULL) > 0 ? "works" : "fails");
	fflush(stdout);
	sleep(1); // lets the serial port drain
	return reboot(RB_AUTOBOOT);
}
