// Functions to run at exit, the last registered first. C++ registers the destructors of static objects here.
#include <alloc>

struct Handler { uptr function; uptr argument; uptr next; }

static uptr latest;

weak hidden i32 __cxa_atexit(uptr function, uptr argument, uptr library) {
    uptr handler = malloc(sizeof(Handler));
    if (!handler) return -1;
    *(&mut Handler) handler = Handler { function, argument, next: latest };
    latest = handler;
    return 0;
}

weak hidden i32 atexit(uptr function) { return __cxa_atexit(function, 0, 0); }

hidden void __mc_run_atexit() {
    while (latest) {
        Handler handler = *(&Handler) latest;
        latest = handler.next;
        callp(handler.function, handler.argument);
    }
}

#if arch == "arm"
weak hidden i32 __aeabi_atexit(uptr argument, uptr function, uptr library) { return __cxa_atexit(function, argument, library); }
#endif
