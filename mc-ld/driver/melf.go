package driver

import (
	"errors"
	"fmt"
	"strings"

	"mc/lib/target"
	"mc/mc-ld/config"
	"mc/mc-ld/startup"
)

// defaultSize is the size of a MELF program's stack and of its heap, and the heap's limit.
const defaultSize = 1 << 20

// checkMode checks the options against the kind of output, and describes a MELF link.
func (d *driver) checkMode(survey *startup.Survey, dynamic bool) error {
	if d.Dynamic && (d.Kind == config.Relocatable || d.Kind == config.Shared) {
		return errors.New("choose one of -r, --shared and --dynamic")
	}
	if survey.Target.OS != target.MELF {
		return d.refuseSizes("this link is plain ELF")
	}
	d.MELF, d.BindNow = &config.MELF{Dynamic: dynamic}, true
	switch {
	case d.Kind == config.PIE || d.Interpreter != "":
		return errors.New("-pie and --dynamic-linker do not apply to MELF; use --dynamic")
	case d.Init != "" || d.Fini != "":
		return errors.New("-init and -fini do not apply to MELF, which runs no constructors or destructors")
	case d.Kind != config.Shared && d.Soname != "":
		return errors.New("--soname applies only to a shared object; add --shared")
	case d.Kind == config.Relocatable && survey.SharedObject != "":
		return fmt.Errorf("%s: a shared object cannot be part of a partial link", survey.SharedObject)
	case d.Kind == config.Relocatable:
		return d.refuseSizes("a partial link has no stack or heap")
	case d.Kind != config.Shared:
		return d.setSizes(survey.Target.Arch)
	case d.Soname == "":
		return errors.New("a MELF shared object needs --soname=NAME")
	case strings.Contains(d.Soname, "/"):
		return fmt.Errorf("the soname %q contains a slash; it names a library, not a path", d.Soname)
	case survey.Lifecycle() != "":
		return fmt.Errorf("a MELF shared object has no lifecycle, but found %s", survey.Lifecycle())
	case d.Entry != "":
		return errors.New("-e does not apply to a MELF shared object, which has no lifecycle")
	}
	return d.refuseSizes("a shared object has no stack or heap")
}

// sizeOption is an option about a MELF program's memory.
type sizeOption struct {
	name  string
	given bool
	bytes uint64
}

func (d *driver) sizeOptions() [4]sizeOption {
	return [...]sizeOption{
		{"--stack-size", d.Stack.Given, d.Stack.Bytes},
		{"--heap-size", d.Heap.Given, d.Heap.Bytes},
		{"--heap-limit", d.HeapLimit.Given, d.HeapLimit.Bytes},
		{"--no-heap", d.NoHeap, 0},
	}
}

func (d *driver) refuseSizes(reason string) error {
	for _, o := range d.sizeOptions() {
		if o.given {
			return fmt.Errorf("%s applies only to a MELF executable: %s", o.name, reason)
		}
	}
	return nil
}

func (d *driver) setSizes(arch target.Arch) error {
	space := uint64(1) << 47 // what Linux gives a 64-bit process
	if arch.PtrSize() == 4 {
		space = 1 << 32
	}
	for _, o := range d.sizeOptions() {
		if o.bytes >= space {
			return fmt.Errorf("%s: %d bytes do not fit the address space of %s", o.name, o.bytes, arch)
		}
	}
	m := d.MELF
	m.StackSize, m.NoHeap = d.Stack.Or(defaultSize), d.NoHeap
	if d.NoHeap {
		if d.Heap.Given || d.HeapLimit.Given {
			return errors.New("--no-heap cannot be combined with --heap-size or --heap-limit")
		}
		return nil
	}
	m.HeapSize, m.HeapLimit = d.Heap.Or(defaultSize), d.HeapLimit.Or(defaultSize)
	if m.HeapSize > m.HeapLimit {
		return fmt.Errorf("the heap's size of %d bytes exceeds its limit of %d; set both --heap-size and --heap-limit",
			m.HeapSize, m.HeapLimit)
	}
	return nil
}
