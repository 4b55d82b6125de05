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
		a = newAMD64()
	case target.I386:
		a = newI386()
	case target.AArch64:
		a = newARM64()
	case target.ARM:
		a = newARM()
	}
	a.ID, a.Formats = id, formats[id]
	a.Configure(opts)
	return a
}

// Configure changes the tables that depend on options.
func (a *Arch) Configure(opts Options) {
	switch a.ID {
	case target.X86_64:
		a.PLT = amd64PLT(opts)
	case target.I386:
		a.PLT = i386PLT(opts)
	case target.AArch64:
		a.PLT = arm64PLT(opts)
	case target.ARM:
		a.PLT, a.Relocs, a.Thunk = armPLT, armRelocs(opts), opts.Core.thunk
		if opts.Core.NoARM {
			a.PLT = thumbPLT
		}
	}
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
