// The allocator, for one thread.
//
// Memory is a run of blocks, each with a header that gives its size and that of the block before. A run ends with a
// used block of no size. A block that is freed merges with free neighbours, and waits in the bin for its size.
// MELF has one run, which grows to the heap's limit. On Linux there are many, and a large block is a mapping.
#include <mem>
#include <sys/calls>

#define HEADER 16 // and the alignment of every block
#define SMALLEST 32
#define USED 1
#define MAPPED 2
#define BINS 64

// The offsets of a block's words. A free block is in a list, and knows the word that points to it.
#define SIZE_BEFORE 0
#define SIZE 8
#define NEXT 16
#define LINK 24

struct Heap {
    u64 occupied; // a bit for each bin that may hold a block
    uptr bins[BINS];
    usize managed; // of a MELF heap
}

#if os == "melf"
#include <melf>
// Each shared object has its own copy of this code, and all of them share the heap. Those copies may come from other
// versions of the toolchain, so Heap and the layout of a block cannot change.
static &mut Heap heap() { return (&mut Heap) (uptr) MELF_SCRATCH; }
#else
static Heap state;
static &mut Heap heap() { return &mut state; }
#endif

static usize size_of(uptr block) { return ldptr(block + SIZE) & -HEADER; }

static bool is_used(uptr block) { return (bool) (ldptr(block + SIZE) & USED); }

static void set_size(uptr block, usize size, usize flags) {
    stptr(block + SIZE, size | flags);
    stptr(block + size + SIZE_BEFORE, size);
}

// Sizes below 512 have a bin each, and larger ones one for each power of two.
static u32 bin_of(usize size) {
    if (size < 512) return size / HEADER;
    u32 bin = 32;
    for (; size >= 1024 && bin < BINS - 1; size >>= 1) bin++;
    return bin;
}

static void unlink(uptr block) {
    uptr next = ldptr(block + NEXT), link = ldptr(block + LINK);
    stptr(link, next);
    if (next) stptr(next + LINK, link);
}

// Makes a block free, with its free neighbours.
static void discard(uptr block, usize size) {
    if (!is_used(block + size)) {
        unlink(block + size);
        size += size_of(block + size);
    }
    usize before = ldptr(block + SIZE_BEFORE);
    if (before && !is_used(block - before)) {
        block -= before;
        unlink(block);
        size += before;
    }
    set_size(block, size, 0);
    u32 bin = bin_of(size) & (BINS - 1);
    uptr link = &heap().bins[bin], next = ldptr(link);
    stptr(block + NEXT, next);
    stptr(block + LINK, link);
    stptr(link, block);
    if (next) stptr(next + LINK, block + NEXT);
    heap().occupied |= (u64) 1 << bin;
}

// Marks a block as used, and frees what it has beyond size.
static uptr claim(uptr block, usize has, usize size) {
    if (has - size < SMALLEST) size = has;
    set_size(block, size, USED);
    if (size < has) discard(block + size, has - size);
    return block + HEADER;
}

// Takes a free block of at least size, and returns its memory, or 0. The bin for that size may hold smaller blocks
// too, and no more than tries of those are looked at.
static uptr take(usize size, usize tries) {
    u32 bin = bin_of(size);
    for (u64 rest = heap().occupied >> bin; rest; rest >>= 1, bin++) {
        for (; (rest & 0xff) == 0; rest >>= 8) bin += 8;
        for (; (rest & 1) == 0; rest >>= 1) bin++;
        uptr block = heap().bins[bin];
        if (!block) heap().occupied &= ~((u64) 1 << bin);
        for (usize left = tries; block && left; block = ldptr(block + NEXT), left--) {
            if (size_of(block) >= size) {
                unlink(block);
                return claim(block, size_of(block), size);
            }
        }
    }
    return 0;
}

// Adds a free block of the given size, with the end of a run after it.
static void add(uptr block, usize size) {
    stptr(block + size + SIZE, USED);
    discard(block, size);
}

#if os == "melf"
static uptr take_new(usize size) {
    let context = melf_context();
    usize managed = heap().managed, limit = context.heap_limit & -HEADER;
    usize start = managed ? managed - HEADER : 0; // the old end becomes the new block's header
    uptr block = (uptr) context.heap_base + start;
    usize spare = 0;
    if (managed && !is_used(block - ldptr(block + SIZE_BEFORE))) spare = ldptr(block + SIZE_BEFORE);
    usize more = size - spare > SMALLEST ? size - spare : SMALLEST;
    if (limit < start + HEADER || more > limit - start - HEADER) return 0;

    managed = start + more + HEADER;
    if (managed <= context.heap_size) {
        managed = context.heap_size & -HEADER;
    } else if (syscall(SYS_mprotect, (uptr) context.heap_base, managed, __MC_PROT_READ_WRITE) == 0) {
        context.heap_size = managed;
    } else {
        return 0;
    }
    heap().managed = managed;
    add(block, managed - start - HEADER);
    return take(size, 1);
}
#else
#define RUN (1 << 20)
#define LARGE (RUN / 4)

static usize whole_pages(usize size) { return (size + 4095) & -4096; }

static uptr mapped(uptr block, usize size) {
    stptr(block + SIZE, whole_pages(size) | USED | MAPPED);
    return block + HEADER;
}

static uptr take_new(usize size) {
    uptr block = __mc_map(size > LARGE ? size : RUN, __MC_PROT_READ_WRITE);
    if (!block) return 0;
    if (size > LARGE) return mapped(block, size);
    add(block, RUN - HEADER);
    return take(size, 1);
}

#define MREMAP_MAYMOVE 1

// The kernel moves pages without copying them, so a buffer that grows a little at a time costs no more than it holds.
static uptr remap(uptr block, usize size) {
    uptr moved = __mc_address(syscall(SYS_mremap, block, size_of(block), size, MREMAP_MAYMOVE));
    return moved ? mapped(moved, size) : 0;
}
#endif

// Returns the size of the block for a request, or 0 if there can be none.
static usize block_for(usize size) {
    if ((isize) size < 0) return 0;
    return size < SMALLEST - HEADER ? SMALLEST : (size + 2 * HEADER - 1) & -HEADER;
}

static uptr allocate(usize size) {
    size = block_for(size);
    if (!size) return 0;
    uptr memory = take(size, 8);
    if (!memory) memory = take_new(size);
    return memory ? memory : take(size, -1);
}

static void deallocate(uptr memory) {
    if (!memory) return;
    uptr block = memory - HEADER;
    assert(is_used(block));
    if (ldptr(block + SIZE) & MAPPED) {
        syscall(SYS_munmap, block, size_of(block));
    } else {
        stptr(block + SIZE, size_of(block)); // so that a second free is caught even if the block merges
        discard(block, size_of(block));
    }
}

weak hidden uptr malloc(usize size) { return allocate(size); }

weak hidden void free(uptr memory) { deallocate(memory); }

weak hidden uptr calloc(usize count, usize size) {
    if (size && count > (usize) -1 / size) return 0;
    uptr memory = allocate(count * size);
    if (memory && !(ldptr(memory - HEADER + SIZE) & MAPPED)) memset(memory, 0, count * size);
    return memory;
}

weak hidden uptr realloc(uptr memory, usize size) {
    if (!memory) return allocate(size);
    uptr block = memory - HEADER;
    usize has = size_of(block), wanted = block_for(size);
    if (!wanted) return 0;
    if (ldptr(block + SIZE) & MAPPED) {
#if os != "melf"
        if (whole_pages(wanted) == has) return memory;
        if (wanted > LARGE) return remap(block, wanted);
#endif
    } else {
        uptr next = block + has;
        if (wanted <= has) return claim(block, has, wanted);
        if (!is_used(next) && wanted - has <= size_of(next)) {
            unlink(next);
            return claim(block, has + size_of(next), wanted);
        }
    }
    uptr moved = allocate(size);
    if (moved) {
        memcpy(moved, memory, size < has - HEADER ? size : has - HEADER);
        deallocate(memory);
    }
    return moved;
}
