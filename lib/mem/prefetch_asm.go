//go:build amd64 || arm64

package mem

import "unsafe"

//go:noescape
func prefetch(start unsafe.Pointer, size uintptr)

//go:noescape
func prefetchEach(table unsafe.Pointer, size uintptr, indexes *uint32, count int)

//go:noescape
func prefetchStrings(strings *string, count int)
