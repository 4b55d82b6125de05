// The relocations that an executable with no dynamic loader applies to itself.
#include "image.mc"

#define DT_PLTRELSZ 2
#define DT_JMPREL 23
#define DT_RELRSZ 35
#define DT_RELR 36

#if arch == "x86_64"
#define RELATIVE 8
#define IRELATIVE 37
#elif arch == "i386"
#define RELATIVE 8
#define IRELATIVE 42
#elif arch == "aarch64"
#define RELATIVE 1027
#define IRELATIVE 1032
#else
#define RELATIVE 23
#define IRELATIVE 160
#endif

#if ptr_size == 8
#define DT_TABLE 7
struct Relocation { uptr place; u32 type; u32 symbol; usize addend; }
weak hidden extern u8 __rela_iplt_start[], __rela_iplt_end[];
#define IPLT_START __rela_iplt_start
#define IPLT_END __rela_iplt_end
#else
#define DT_TABLE 17
struct Relocation { uptr place; u8 type; u8 symbol[3]; }
weak hidden extern u8 __rel_iplt_start[], __rel_iplt_end[];
#define IPLT_START __rel_iplt_start
#define IPLT_END __rel_iplt_end
#endif
#define DT_TABLE_SIZE (DT_TABLE + 1)

// Applies those relocations of a table that have the given type.
static void apply(&Image image, uptr table, usize size, u32 type) {
    for (uptr end = table + size; table < end; table += sizeof(Relocation)) {
        let r = (&Relocation) table;
        if (r.type != type) continue;
        uptr place = r.place + image.bias;
#if ptr_size == 8
        uptr value = image.bias + r.addend;
#else
        uptr value = image.bias + ldptr(place);
#endif
        stptr(place, type == IRELATIVE ? (uptr) callp(value, image.hwcap) : value);
    }
}

static void apply_dynamic(&Image image, usize table_key, usize size_key, u32 type) {
    apply(image, image.bias + value_of(image.dynamic, table_key), value_of(image.dynamic, size_key), type);
}

// An even word of a RELR table is an address to relocate. An odd one is a bitmap of the words after that.
static void apply_packed(&Image image) {
    uptr table = image.bias + value_of(image.dynamic, DT_RELR);
    uptr next;
    for (uptr end = table + value_of(image.dynamic, DT_RELRSZ); table < end; table += sizeof(uptr)) {
        usize word = ldptr(table);
        let (place, bits, count) = word & 1 ? (next, word >> 1, 8 * sizeof(uptr) - 1) : ((uptr) (image.bias + word), (usize) 1, 1);
        next = place + count * sizeof(uptr);
        for (; bits; bits >>= 1, place += sizeof(uptr)) {
            if (bits & 1) stptr(place, ldptr(place) + image.bias);
        }
    }
}

static void relocate(&Image image) {
    if (image.dynamic) {
        apply_dynamic(image, DT_TABLE, DT_TABLE_SIZE, RELATIVE);
        apply_packed(image);
    }
}

// Resolvers are ordinary code, so they run last.
static void resolve_ifuncs(&Image image) {
    if (image.dynamic) {
        apply_dynamic(image, DT_TABLE, DT_TABLE_SIZE, IRELATIVE);
        apply_dynamic(image, DT_JMPREL, DT_PLTRELSZ, IRELATIVE);
    } else {
        apply(image, IPLT_START, IPLT_END - IPLT_START, IRELATIVE);
    }
}
