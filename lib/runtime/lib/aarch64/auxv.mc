// libgcc's atomic operations call getauxval by glibc's private name, which musl's shared library does not export.
extern usize getauxval(usize kind);

weak hidden usize __getauxval(usize kind) { return getauxval(kind); }
