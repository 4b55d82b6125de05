//go:build linux && (amd64 || arm64)

package inprocess

// This file reads the loader's list of modules, which is safe only while no other thread loads or unloads one.

import (
	"debug/elf"
	"slices"
	"unsafe"

	"mc/lib/elffile"
)

// linkMap is the public start of struct link_map, which is what a handle points at.
type linkMap struct{ bias, _, dynamic, next uintptr }

// module is a shared object in this process.
type module struct {
	bias uintptr
	tags map[elf.DynTag]uint64
}

// loadedLibraries returns the shared objects of the process. A library comes ahead of those it needs.
func loadedLibraries() (modules []module) {
	program, _ := dlopen("") // which is always open, and heads the list
	for next := at[linkMap](program).next; next != 0; next = at[linkMap](next).next {
		m := module{at[linkMap](next).bias, map[elf.DynTag]uint64{}}
		for entry := at[linkMap](next).dynamic; at[elf.Dyn64](entry).Tag != 0; entry += unsafe.Sizeof(elf.Dyn64{}) {
			m.tags[elf.DynTag(at[elf.Dyn64](entry).Tag)] = at[elf.Dyn64](entry).Val
		}
		modules = append(modules, m)
	}
	return modules
}

// bloom is the filter at the head of a GNU hash table.
type bloom struct {
	words []uint64
	shift uint32
}

func (m module) bloom() bloom {
	table := uintptr(m.tags[elf.DT_GNU_HASH])
	if table == 0 {
		return bloom{words: []uint64{^uint64(0)}}
	}
	if table < m.bias { // the loader relocates the tag only if it can write there
		table += m.bias
	}
	header := at[[4]uint32](table)
	return bloom{unsafe.Slice(at[uint64](table+unsafe.Sizeof(*header)), header[2]), header[3]}
}

func (b bloom) admits(hash uint32) bool {
	bits := uint64(1)<<(hash%64) | uint64(1)<<(hash>>b.shift%64)
	return b.words[int(hash/64)&(len(b.words)-1)]&bits == bits
}

// libraryNames returns a test of whether a loaded library defines a name. Asking the loader about each of 300,000
// names takes several times as long as linking them, so the libraries' filters are asked first.
func (h *host) libraryNames() (defines func(name string) bool) {
	var filters []bloom
	for _, m := range loadedLibraries() {
		if m.tags[elf.DT_GNU_HASH] != 0 || m.tags[elf.DT_HASH] != 0 {
			filters = append(filters, m.bloom())
		}
	}
	return func(name string) bool {
		hash := elffile.GNUHash(name)
		return slices.ContainsFunc(filters, func(b bloom) bool { return b.admits(hash) }) && h.search(name, "") != 0
	}
}
