// What objects for arm refer to, whatever they do.

weak hidden naked stack(0) uptr __aeabi_read_tp() { emit(0xee1d0f70); } // mrc p15, 0, r0, c13, c0, 3

// Unwind tables name these. With no unwinder linked, nothing calls them.
weak hidden never __aeabi_unwind_cpp_pr0() { trap(); }
weak hidden never __aeabi_unwind_cpp_pr1() { trap(); }
weak hidden never __aeabi_unwind_cpp_pr2() { trap(); }
