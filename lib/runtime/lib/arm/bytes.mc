// The memory helpers of Arm's run-time ABI. A digit in a name promises that alignment.
#include <mem>

weak hidden void __aeabi_memcpy(uptr to, uptr from, usize size) { memcpy(to, from, size); }
weak hidden void __aeabi_memcpy4(uptr to, uptr from, usize size) { memcpy(to, from, size); }
weak hidden void __aeabi_memcpy8(uptr to, uptr from, usize size) { memcpy(to, from, size); }

weak hidden void __aeabi_memmove(uptr to, uptr from, usize size) { memmove(to, from, size); }
weak hidden void __aeabi_memmove4(uptr to, uptr from, usize size) { memmove(to, from, size); }
weak hidden void __aeabi_memmove8(uptr to, uptr from, usize size) { memmove(to, from, size); }

weak hidden void __aeabi_memset(uptr to, usize size, i32 byte) { memset(to, byte, size); }
weak hidden void __aeabi_memset4(uptr to, usize size, i32 byte) { memset(to, byte, size); }
weak hidden void __aeabi_memset8(uptr to, usize size, i32 byte) { memset(to, byte, size); }

weak hidden void __aeabi_memclr(uptr to, usize size) { memset(to, 0, size); }
weak hidden void __aeabi_memclr4(uptr to, usize size) { memset(to, 0, size); }
weak hidden void __aeabi_memclr8(uptr to, usize size) { memset(to, 0, size); }
