//go:build !amd64 && !arm64

package mem

import "unsafe"

func prefetch(unsafe.Pointer, uintptr) {}

func prefetchEach(unsafe.Pointer, uintptr, *uint32, int) {}

func prefetchStrings(*string, int) {}
