// One of most things that an object can hold, so that damage reaches most of the linker.
extern "C" {
extern int shared_data, missing() __attribute__((weak));
int shared_function();
int tentative __attribute__((common));
__thread int local_tls = 1;
extern __thread int shared_tls;
__attribute__((section("table"), used)) static const char *entry = "a string";
extern const char __start_table[];
static int chosen() { return 1; }
static void *choose() { return (void *)chosen; }
int indirect() __attribute__((ifunc("choose")));
__attribute__((constructor(200))) static void early() { tentative = 1; }
void __gxx_personality_v0() {}
void _Unwind_Resume() {}
}
template <class T> __attribute__((noinline)) T twice(T x) { return x * T(2.5); }
struct Guard { ~Guard() { shared_data++; } };
extern "C" int _start() {
  Guard guard;
  return twice(shared_data) + twice(1.5) + shared_function() + indirect() + local_tls + shared_tls + *__start_table + (missing ? missing() : 0);
}
