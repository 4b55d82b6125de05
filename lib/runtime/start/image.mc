// What the kernel and the program headers say about the running executable.
#include "dynamic.mc"

#define AT_PHDR 3
#define AT_PHNUM 5
#define AT_BASE 7
#define AT_HWCAP 16
#define AT_RANDOM 25

#define PT_LOAD 1
#define PT_DYNAMIC 2
#define PT_INTERP 3
#define PT_TLS 7

#if ptr_size == 8
#define ELF_HEADER_SIZE 64
struct Segment { u32 type; u32 flags; usize offset; uptr address; uptr physical; usize file_size; usize size; usize align; }
#else
#define ELF_HEADER_SIZE 52
struct Segment { u32 type; usize offset; uptr address; uptr physical; usize file_size; usize size; u32 flags; usize align; }
#endif

struct Image {
    usize bias; // from the addresses it was linked at to those it has
    uptr dynamic;
    bool interpreted;
    usize loader_bias;
    Segment tls;
    usize hwcap;
    uptr random; // 16 bytes from the kernel
}

static Image describe_image(uptr envp) {
    while (ldptr(envp)) envp += sizeof(uptr);
    uptr auxv = envp + sizeof(uptr);
    Image image;
    image.loader_bias = value_of(auxv, AT_BASE);
    image.hwcap = value_of(auxv, AT_HWCAP);
    image.random = value_of(auxv, AT_RANDOM);

    uptr headers = value_of(auxv, AT_PHDR);
    uptr first_address = 0;
    for (usize i = 0, count = headers ? value_of(auxv, AT_PHNUM) : 0; i < count; i++) {
        let segment = (&Segment) (headers + i * sizeof(Segment));
        match (segment.type) {
            PT_LOAD if segment.offset == 0 => first_address = segment.address,
            PT_DYNAMIC => image.dynamic = segment.address,
            PT_INTERP => image.interpreted = true,
            PT_TLS => image.tls = *segment,
            _ => {}
        }
    }
    if (image.dynamic) { // only such a file can move
        image.bias = headers - ELF_HEADER_SIZE - first_address;
        image.dynamic += image.bias;
    }
    return image;
}
