package mem

import "unsafe"

// Prefetch starts to bring records into the cache, and does not wait for them.
func Prefetch[T any](records []T) {
	var record T
	prefetch(unsafe.Pointer(unsafe.SliceData(records)), uintptr(len(records))*unsafe.Sizeof(record))
}

// PrefetchStart is Prefetch for the first bytes of a string.
func PrefetchStart(s string) {
	prefetch(unsafe.Pointer(unsafe.StringData(s)), uintptr(min(len(s), 128)))
}

// PrefetchStrings is PrefetchStart for each string.
func PrefetchStrings(strings []string) {
	for _, s := range strings {
		if s != "" {
			PrefetchStart(s)
		}
	}
}
