package mem

// AlignUp rounds n up to a multiple of align, which is a power of two.
func AlignUp[T ~int | ~int64 | ~uint64 | ~uintptr](n, align T) T {
	return (n + align - 1) &^ (align - 1)
}
