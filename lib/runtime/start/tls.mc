// Thread-local storage for the first thread.
//
// Code reaches a thread-local variable at a fixed distance from the thread pointer. On x86 the variables end at the
// pointer, and a control block starts there with its own address. On the Arm targets a control block of two words
// starts at the pointer, and the variables follow it.
#include <sys/calls>
#include "image.mc"

#define CONTROL_BLOCK_SIZE 128

#if arch == "x86_64"
#define GUARD_OFFSET 0x28
static void set_thread_pointer(uptr pointer) { syscall(158, 0x1002, pointer); } // arch_prctl(ARCH_SET_FS)
#elif arch == "i386"
#define GUARD_OFFSET 0x14
static void load_gs(u32 selector) { emit(0x8e, 0x6d, 8); } // mov gs, [ebp + 8]
static void set_thread_pointer(uptr pointer) {
    u32 descriptor[] = {-1, pointer, 0xfffff, 0x51}; // any free entry; 4 GiB of 32-bit data
    syscall(243, descriptor);                        // set_thread_area
    load_gs(descriptor[0] << 3 | 3);
}
#elif arch == "aarch64"
static void set_thread_pointer(uptr pointer) { emit(0xd51bd040); } // msr tpidr_el0, x0
#else
static void set_thread_pointer(uptr pointer) { syscall(0xf0005, pointer); } // set_tls

static uptr first_block;

// On arm, linkers leave these calls in position-independent code.
weak hidden uptr __tls_get_addr(&(usize, usize) module_and_offset) {
    assert(first_block);
    return first_block + module_and_offset.1;
}
#endif

static usize round_up(usize size, usize align) { return (size + align - 1) & -align; }

static void set_up_tls(&Image image) {
    usize align = image.tls.align ? image.tls.align : 1;
    usize size = round_up(image.tls.size, align);
    uptr memory = __mc_map(size + 3 * align + 2 * CONTROL_BLOCK_SIZE, __MC_PROT_READ_WRITE);
    assert(memory);
#if arch == "x86_64" || arch == "i386"
    uptr pointer = round_up(memory + size, align > 16 ? align : 16);
    uptr block = pointer - size;
    stptr(pointer, pointer);
    stptr(pointer + GUARD_OFFSET, ldptr(image.random));
#else
    uptr pointer = round_up(memory, align);
    uptr block = pointer + round_up(2 * sizeof(uptr), align);
#endif
#if arch == "arm"
    first_block = block;
#endif
    for (usize i = 0; i < image.tls.file_size; i++) st8(block + i, ld8(image.tls.address + image.bias + i));
    set_thread_pointer(pointer);
}

// The stack protector's secret, where it is not in the control block.
weak hidden usize __stack_chk_guard;

static void set_stack_guard(&Image image) { __stack_chk_guard = ldptr(image.random); }
