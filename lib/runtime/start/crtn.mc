// Ends the process: after the program's last function returns, or when it calls exit.
#include <sys/calls>

#if os != "melf"
// In the runtime archive, and linked only if something calls atexit.
weak hidden extern void __mc_run_atexit();

hidden extern uptr __fini_array_start[], __fini_array_end[];

// The dynamic loader's function for the destructors of the program and its libraries.
hidden uptr __mc_loader_finish;

static bool destroying;

static void destroy() {
    if (destroying) return; // a destructor has called exit
    destroying = true;
    if (__mc_loader_finish) {
        callp(__mc_loader_finish);
        return;
    }
    for (uptr next = __fini_array_end; next > __fini_array_start; next -= sizeof(uptr)) callp(ldptr(next - sizeof(uptr)));
}
#endif

never __mc_exit(i32 status) {
#if os != "melf"
    if (&__mc_run_atexit) __mc_run_atexit();
    destroy();
#endif
    __mc_halt(status);
}
