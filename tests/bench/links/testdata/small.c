#include <string.h>

void report(long result);
long peer00000_length(int which);

const char *part00000_names[] = {"in every file", "part00000"};
long part00000_calls;

long part00000_length(int which) {
  part00000_calls++;
  return strlen(part00000_names[which]);
}

__attribute__((constructor)) static void start(void) { report(20 + part00000_length(0) + peer00000_length(1)); }
