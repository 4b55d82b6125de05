// The tables that the kernel and a dynamic loader leave.

// An entry in the dynamic loader's list, which starts with the program.
struct LinkMap { usize bias; uptr name; uptr dynamic; uptr next; }

// Returns the value for a key in a list of pairs that ends with key 0, or else 0.
static usize value_of(uptr pairs, usize key) {
    for (; ldptr(pairs); pairs += 2 * sizeof(uptr)) {
        if (ldptr(pairs) == key) return ldptr(pairs + sizeof(uptr));
    }
    return 0;
}
