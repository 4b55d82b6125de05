// Package loader binds a MELF program and its shared objects into one plain ELF executable, the image, which Linux or
// QEMU can run. All that can go wrong with a library or a symbol is found here, before any of the program runs.
//
// From low addresses to high, the image holds:
//
//	the program       at the addresses that it was linked for
//	the context page  at 0x6d630000, with the starter's orders
//	the starter       lib/runtime/loader.mc, which makes the stack and the heap, and calls the program
//	the libraries     one after another
//
// melf(5) specifies what the program may rely on.
package loader

import (
	"debug/elf"
	"errors"
	"fmt"

	"mc/lib/melf"
)

// Options describes a run.
type Options struct {
	Name     string // of the program, for the starter's messages
	Steps    uint64
	PageSize uint64
	Starter  []byte // the executable built from loader.mc for the program's architecture
	// LibraryDirs returns the folders to search. It is called only if the program needs a library.
	LibraryDirs func() ([]string, error)
}

// Bind returns the image of a MELF executable. The caller adds the executable's name to an error.
func Bind(executable []byte, options Options) (*Image, error) {
	program, err := readMELF(executable, elf.ET_EXEC)
	if err != nil {
		return nil, err
	}
	program.name = "the program"
	image := &Image{Options: options, program: program}
	if err := image.readHeaders(); err != nil {
		return nil, err
	}
	if image.starter, err = readModule(options.Starter); err != nil {
		return nil, fmt.Errorf("the toolchain's loader is damaged: %w", err)
	}
	if image.libraries, err = findLibraries(program, options.LibraryDirs); err != nil {
		return nil, err
	}
	if err := image.place(); err != nil {
		return nil, err
	}
	return image, relocate(append([]*module{program}, image.libraries...))
}

// readHeaders finds the sizes of the stack and the heap, and _life.
func (image *Image) readHeaders() error {
	const maxSize = 1 << 56 // beyond every address space, and far from wrapping round
	c := &image.context
	for _, p := range image.program.headers {
		switch elf.ProgType(p.Type) {
		case melf.ProgStack:
			c.stackSize = p.Memsz
		case melf.ProgHeap:
			c.heapSize, c.heapLimit = p.Memsz, p.Paddr
		case melf.ProgLife:
			image.life = p.Vaddr
			if !image.program.hasCodeAt(p.Vaddr) {
				return fmt.Errorf("has its _life at %#x, where there is no code", p.Vaddr)
			}
		}
	}
	switch {
	case c.stackSize == 0 || c.stackSize%16 != 0:
		return errors.New("has no STACK segment with a size that is a positive multiple of 16; GNU strip and objcopy erase it")
	case c.heapSize > c.heapLimit:
		return fmt.Errorf("has a heap of %d bytes, which exceeds its limit of %d", c.heapSize, c.heapLimit)
	case c.stackSize > maxSize || c.heapLimit > maxSize:
		return errors.New("has a stack or a heap that no address space can hold")
	}
	return nil
}
