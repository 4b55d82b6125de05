// Runs the main function of a shared library.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  int (*run)(void) = library ? dlsym(library, "main") : NULL;
  if (!run) {
    puts(dlerror());
    return 1;
  }
  return run();
}
