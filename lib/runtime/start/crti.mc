// Prepares the process, and runs the program.

hidden extern i32 __mc_run(i32 argc, uptr argv, uptr envp);
extern never __mc_exit(i32 status);

weak uptr environ;

#if os == "melf"

hidden never __mc_enter(i32 argc, uptr argv, uptr envp) {
    environ = envp;
    __mc_exit(__mc_run(argc, argv, envp));
}

#else
#include "image.mc"
#include "relocate.mc"
#include "tls.mc"

hidden extern uptr __preinit_array_start[], __preinit_array_end[], __init_array_start[], __init_array_end[];
hidden extern uptr __mc_loader_finish, __mc_libraries;

// C++ names this when it registers the destructor of a static object.
weak hidden uptr __dso_handle;

static void construct(uptr first, uptr end, i32 argc, uptr argv, uptr envp) {
    for (; first < end; first += sizeof(uptr)) callp(ldptr(first), argc, argv, envp);
}

#define DT_DEBUG 21

// glibc's loader leaves its own list when no library needs it, and its function for destructors then aborts.
static void plan_destruction(&Image image, uptr loader_finish) {
    uptr debug = value_of(image.dynamic, DT_DEBUG);
    if (!debug) return;
    __mc_libraries = ((&LinkMap) ldptr(debug + sizeof(uptr))).next;
    for (uptr map = __mc_libraries; map; map = ((&LinkMap) map).next) {
        if (((&LinkMap) map).bias == image.loader_bias) __mc_loader_finish = loader_finish;
    }
}

hidden never __mc_enter(uptr stack, uptr loader_finish) {
    i32 argc = ldptr(stack);
    uptr argv = stack + sizeof(uptr);
    uptr envp = argv + (argc + 1) * sizeof(uptr);
    Image image = describe_image(envp);

    // A dynamic loader has done these. Until the first is done, no address may come from memory.
    if (!image.interpreted) {
        relocate(&image);
        set_up_tls(&image);
        resolve_ifuncs(&image);
    }
    set_stack_guard(&image);
    environ = envp;
    if (image.interpreted) {
        plan_destruction(&image, loader_finish);
    } else {
        construct(__preinit_array_start, __preinit_array_end, argc, argv, envp);
    }
    construct(__init_array_start, __init_array_end, argc, argv, envp);
    __mc_exit(__mc_run(argc, argv, envp));
}
#endif
