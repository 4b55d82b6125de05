//go:build linux && (amd64 || arm64)

package inprocess

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"mc/lib/mem"
	"mc/mc-ld/link"
)

// mapping is the memory of an image.
type mapping struct{ start, size uint64 }

func pageStart(addr uint64) uint64 { return addr &^ uint64(os.Getpagesize()-1) }

// mapNear maps writable memory at hint if that is free, and otherwise where the kernel likes.
func mapNear(hint, size uint64) (mapping, error) {
	addr, err := unix.MmapPtr(-1, 0, unsafe.Pointer(at[byte](uintptr(hint))), uintptr(size),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return mapping{}, fmt.Errorf("cannot map %d bytes: %w", size, err)
	}
	return mapping{uint64(uintptr(addr)), size}, nil
}

func bytesAt(addr, size uint64) []byte { return unsafe.Slice(at[byte](uintptr(addr)), size) }

// protect sets the access to the pages that a range touches.
func protect(addr, size uint64, access int) error {
	start := pageStart(addr)
	return os.NewSyscallError("mprotect", unix.Mprotect(bytesAt(start, addr+size-start), access))
}

func (m *mapping) unmap() error {
	old := *m
	*m = mapping{}
	if old.size == 0 {
		return nil
	}
	return os.NewSyscallError("munmap", unix.MunmapPtr(unsafe.Pointer(at[byte](uintptr(old.start))), uintptr(old.size)))
}

// Reserve implements link.Host. The kernel's own choice is usually near enough to the libraries.
func (h *host) Reserve(size, align uint64, within link.Window) ([]byte, uint64, error) {
	padded := size + align - uint64(os.Getpagesize())
	try := func(hint uint64) (bool, error) {
		err := h.memory.unmap()
		if err == nil {
			h.memory, err = mapNear(hint, padded)
		}
		return h.memory.start >= within.Start && h.memory.start+padded <= within.End, err
	}
	suits, err := try(0)
	if err == nil && !suits {
		var hints []uint64
		hints, err = freePlaces(padded, within)
		for i := 0; err == nil && !suits && i < len(hints); i++ { // another thread may take a place first
			suits, err = try(hints[i])
		}
	}
	if err != nil {
		return nil, 0, err
	}
	if !suits {
		return nil, 0, link.NeedsProcess("there is no room for %d bytes between %#x and %#x, where its references need it; recompile with -fPIC",
			size, within.Start, within.End)
	}
	base := mem.AlignUp(h.memory.start, align)
	return bytesAt(base, size), base, nil
}

// stackRoom is left free for the main thread's stack to grow into.
const stackRoom = 1 << 30

// freePlaces returns addresses in a window at which size bytes are free, highest first, since the C heap grows upwards.
func freePlaces(size uint64, within link.Window) ([]uint64, error) {
	maps, err := readProc("/proc/self/maps")
	if err != nil {
		return nil, link.NeedsProcess("%w", err)
	}
	const placesInGap = 8
	var places []uint64
	free := max(within.Start, 1<<20) // the first pages cannot be mapped
	gapUpTo := func(end uint64) {
		end = pageStart(min(end, within.End))
		for n := uint64(placesInGap); n > 0; n-- {
			if end >= free+n*size {
				places = append(places, end-n*size)
			}
		}
	}
	for line := range strings.Lines(maps) {
		span, _, _ := strings.Cut(line, " ")
		from, to, _ := strings.Cut(span, "-")
		start, _ := strconv.ParseUint(from, 16, 64) // the kernel wrote them
		end, _ := strconv.ParseUint(to, 16, 64)
		if strings.HasSuffix(line, " [stack]\n") {
			start -= min(start, stackRoom)
		}
		gapUpTo(start)
		free = max(free, end)
	}
	slices.Reverse(places)
	return places, nil
}
