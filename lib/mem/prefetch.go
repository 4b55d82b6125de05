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

// PrefetchEach is Prefetch for the start of each record with one of the indexes, which may be out of range.
func PrefetchEach[T any, Index ~uint32](table []T, indexes []Index) {
	var record T
	first := (*uint32)(unsafe.Pointer(unsafe.SliceData(indexes)))
	prefetchEach(unsafe.Pointer(unsafe.SliceData(table)), unsafe.Sizeof(record), first, len(indexes))
}

// PrefetchStrings is Prefetch for the start, middle and end of each string.
func PrefetchStrings(strings []string) { prefetchStrings(unsafe.SliceData(strings), len(strings)) }
