// What the loader tells a MELF program. melf(5) gives the meaning of each field.
#if os != "melf"
#error <melf> is for the MELF targets
#endif

#define MELF_CONTEXT 0x6d630000
#define MELF_SCRATCH (MELF_CONTEXT + 2048)

struct MelfContext {
    u64 size;
    u64 stack_top;
    u64 stack_size;
    u64 heap_base;
    u64 heap_size;
    u64 heap_limit;
    u64 steps;
}

static &mut MelfContext melf_context() { return (&mut MelfContext) (uptr) MELF_CONTEXT; }
