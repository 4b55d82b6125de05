// Ends the process: after the program's last function returns, or when it calls exit.
#include <sys/calls>

#if os != "melf"
#include "dynamic.mc"

#define DT_FINI_ARRAY 26
#define DT_FINI_ARRAYSZ 28

// In the runtime archive, and linked only if something calls atexit.
weak hidden extern void __mc_run_atexit();

hidden extern uptr __fini_array_start[], __fini_array_end[];

// The dynamic loader's function for the destructors of the program and its libraries, or else a list of the libraries.
hidden uptr __mc_loader_finish, __mc_libraries;

static bool destroying;

static void call_backwards(uptr table, usize size) {
    for (; size > 0; size -= sizeof(uptr)) callp(ldptr(table + size - sizeof(uptr)));
}

static void destroy() {
    if (destroying) return; // a destructor has called exit
    destroying = true;
    if (__mc_loader_finish) {
        callp(__mc_loader_finish);
        return;
    }
    call_backwards(__fini_array_start, __fini_array_end - __fini_array_start);
    while (__mc_libraries) {
        let LinkMap { bias, dynamic, next, .. } = (&LinkMap) __mc_libraries;
        call_backwards(bias + value_of(dynamic, DT_FINI_ARRAY), value_of(dynamic, DT_FINI_ARRAYSZ));
        __mc_libraries = next;
    }
}
#endif

never __mc_exit(i32 status) {
#if os != "melf"
    if (&__mc_run_atexit) __mc_run_atexit();
    destroy();
#endif
    __mc_halt(status);
}
