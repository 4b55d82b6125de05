// The interface of libchecksum.a. Each function carries on from an earlier result, or from its START.
#define CRC32_START 0
#define ADLER32_START 1

u32 crc32(u32 sum, uptr bytes, usize size);
u32 adler32(u32 sum, uptr bytes, usize size);
