// The part of the MELF loader that runs in the program's process. mc-run binds it into an image with the program and
// its libraries. It maps those, makes the stack and the heap, and calls the program. It has no relocations.
#include <melf>
#include <sys/calls>
#include <sys/entry>
#include <sys/lifecycle>

// What mc-run leaves for this code, in the loader's part of the context page.
struct Orders {
    u64 start;
    u64 life;       // or 0
    i64 descriptor; // that the image was executed through
    u64 name;       // the address of the program's name
    u64 guard;      // set here
    u64 mappings;   // the address of those that make up the libraries
    u64 mapping_count;
}
struct Mapping { u64 address; u64 size; u64 protection; u64 flags; u64 offset; }
#define ORDERS (MELF_CONTEXT + 1024)

#define GRANULE 0x10000 // a multiple of every page size
#define GUARD_SIZE 0x100000
#define ABOVE_TOP 0x8000
#define SIGNAL_STACK 0x10000

#define SIGSEGV 11
#define SA_SIGINFO 4
#define SA_RESTORER 0x04000000
#define SA_ONSTACK 0x08000000
#define SA_NODEFER 0x40000000
#define SA_RESETHAND 0x80000000

struct SignalStack { uptr base; i32 flags; usize size; }
struct SignalAction { uptr handler; usize flags; uptr restorer; u32 mask[2]; }
struct SignalInfo { i32 number; i32 error; i32 code; uptr address; }

static &mut Orders orders() { return (&mut Orders) (uptr) ORDERS; }

static void say(uptr text) { syscall(SYS_write, 2, text, __mc_length(text)); }

static void complain(uptr before, u64 bytes) {
    u8 digits[24];
    uptr start = digits + sizeof(digits) - 1;
    for (st8(start, 0); bytes; bytes /= 10) {
        start--;
        st8(start, '0' + bytes % 10);
    }
    say("mc-run: ");
    say(orders().name);
    say(before);
    say(start);
    say(" bytes\n");
}

// The signal has its default action again by now, so sending it ends the process as it would have.
static never on_fault(i32 signal, &SignalInfo info) {
    if (info.code > 0 && info.address - (uptr) orders().guard < GUARD_SIZE) {
        complain(": stack overflow: the stack has ", melf_context().stack_size);
    }
    syscall(SYS_kill, syscall(SYS_getpid), signal);
    trap();
}

// Returns inaccessible memory, of which the part from open to close is made usable.
static uptr reserve(u64 size, usize open, usize close, uptr failure, u64 asked) {
    uptr memory = size == (usize) size ? __mc_map(size, __MC_PROT_NONE) : 0;
    if (!memory || syscall(SYS_mprotect, memory + open, (usize) (close - open), __MC_PROT_READ_WRITE) != 0) {
        complain(failure, asked);
        __mc_halt(126);
    }
    return memory;
}

// From low addresses to high: the guard, the stack, room for the start files, and the signal handler's stack.
static void make_stack(&mut MelfContext context) {
    u64 size = GUARD_SIZE + context.stack_size + ABOVE_TOP + SIGNAL_STACK;
    uptr guard = reserve(size, GUARD_SIZE, size, ": there is no room for a stack of ", context.stack_size);
    orders().guard = guard;
    context.stack_top = guard + GUARD_SIZE + context.stack_size;

    let stack = SignalStack { base: context.stack_top + ABOVE_TOP, flags: 0, size: SIGNAL_STACK };
    syscall(SYS_sigaltstack, &stack, 0);
    usize flags = SA_SIGINFO | SA_RESTORER | SA_ONSTACK | SA_NODEFER | SA_RESETHAND;
    let action = SignalAction { handler: &on_fault, flags, restorer: &on_fault, mask: [0, 0] }; // x86_64 wants a restorer
    syscall(SYS_rt_sigaction, SIGSEGV, &action, 0, sizeof(action.mask));
}

static void map_libraries() {
    for (usize i = 0; i < orders().mapping_count; i++) {
        let m = (&Mapping) (uptr) (orders().mappings + i * sizeof(Mapping));
        uptr mapped = syscall(SYS_mmap, (uptr) m.address, (usize) m.size, (i32) m.protection, (i32) m.flags, (i32) orders().descriptor, (usize) m.offset);
        if (mapped != (uptr) m.address) {
            complain(": there is no room for a library's segment of ", m.size);
            __mc_halt(126);
        }
    }
    syscall(SYS_close, (i32) orders().descriptor);
}

static never __mc_enter(uptr stack) {
    let (argc, argv, envp) = __mc_arguments(stack);
    map_libraries();
    let context = melf_context();
    make_stack(&mut *context);
    if (context.heap_limit) { // what follows the limit stays inaccessible
        context.heap_base = reserve(context.heap_limit + GRANULE, 0, context.heap_size, ": there is no room for a heap of ", context.heap_limit);
    }
    __mc_call(orders().start, argc, argv, envp);
    if (orders().life) __mc_live(orders().life, envp);
    __mc_halt(0);
}
