package arch

import (
	"slices"

	"mc/lib/target"
)

// For returns the description of an architecture. Tables are built here, not at start-up, so that a link pays for one.
func For(id target.Arch, opts Options) *Arch {
	var a *Arch
	switch id {
	case target.X86_64:
		a = newAMD64(opts)
	case target.I386:
		a = newI386(opts)
	case target.AArch64:
		a = newARM64(opts)
	case target.ARM:
		a = newARM(opts)
	}
	a.ID, a.Formats = id, formats[id]
	return a
}

var formats = [...][]string{
	target.X86_64:  {"elf64-x86-64"},
	target.I386:    {"elf32-i386"},
	target.AArch64: {"elf64-littleaarch64", "elf64-aarch64"},
	target.ARM:     {"elf32-littlearm"},
}

// ByFormat returns the architecture that has the given name in OUTPUT_FORMAT.
func ByFormat(name string) (target.Arch, bool) {
	for id, names := range formats {
		if slices.Contains(names, name) {
			return target.Arch(id), true
		}
	}
	return 0, false
}
