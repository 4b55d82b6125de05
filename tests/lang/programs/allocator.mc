// expect-exit: 0
#include <alloc>
#include <mem>

#define SLOTS 64
struct Block { uptr memory; usize size; }
[Block; SLOTS] blocks;
u32 state = 1;

u32 random(u32 limit) {
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
}

void require_filled(uptr memory, usize size, u8 byte) {
    for (usize i = 0; i < size; i += 1 + i / 8) assert(ld8(memory + i) == byte);
    assert(size == 0 || ld8(memory + size - 1) == byte);
}

i32 main() {
    for (i32 round = 0; round < 3000; round++) {
        u32 slot = random(SLOTS);
        let block = &mut blocks[slot];
        usize size = 1 + random(round % 16 ? 200 : 9000);
        require_filled(block.memory, block.size, slot);
        match (random(3)) {
            0 => {
                block.memory = realloc(block.memory, size);
                require_filled(block.memory, size < block.size ? size : block.size, slot);
            }
            1 => {
                free(block.memory);
                block.memory = calloc(size, 1);
                require_filled(block.memory, size, 0);
            }
            _ => {
                free(block.memory);
                block.memory = malloc(size);
            }
        }
        assert(block.memory && block.memory % 16 == 0);
        block.size = size;
        memset(block.memory, slot, size);
    }
    for (i32 slot = 0; slot < SLOTS; slot++) free(blocks[slot].memory);

    // What was freed has merged, so this fits a heap of one mebibyte too.
    uptr large = malloc(400000);
    memset(large, 1, 400000);
    large = realloc(large, 500000);
    require_filled(large, 400000, 1);
    free(large);
#if os != "melf"
    // A mapping keeps its contents as it grows and shrinks, into a run too.
    large = 0;
    for (usize size = 200000; size < 3000000; size += 1000) {
        large = realloc(large, size + 1);
        st8(large + size, size / 1000);
    }
    for (usize size = 2999000; size >= 200000; size -= 1000) {
        large = realloc(large, size + 1);
        assert(ld8(large + size) == (u8) (size / 1000));
    }
    free(large);
#endif
    assert(!malloc(-1) && !calloc((usize) -1 / 2, 4));
}
