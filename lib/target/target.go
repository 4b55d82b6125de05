// Package target names the machines that the toolchain builds for.
package target

import (
	"debug/elf"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// Arch is an instruction set. All four are little-endian.
type Arch uint8

// The architectures.
const (
	X86_64 Arch = iota
	I386
	AArch64
	ARM // ARMv7, hard float
)

// Arches lists every architecture.
var Arches = []Arch{X86_64, I386, AArch64, ARM}

var facts = [...]struct {
	name, triple string
	machine      elf.Machine
	ptrSize      int
	aliases      []string
}{
	X86_64:  {"x86_64", "x86_64-linux-gnu", elf.EM_X86_64, 8, []string{"amd64", "x86-64"}},
	I386:    {"i386", "i686-linux-gnu", elf.EM_386, 4, []string{"386", "i486", "i586", "i686"}},
	AArch64: {"aarch64", "aarch64-linux-gnu", elf.EM_AARCH64, 8, []string{"arm64"}},
	ARM:     {"arm", "arm-linux-gnueabihf", elf.EM_ARM, 4, []string{"arm32", "armhf", "armv7", "armv7a", "armv7l"}},
}

func (a Arch) String() string { return facts[a].name }

// Machine returns the architecture's e_machine.
func (a Arch) Machine() elf.Machine { return facts[a].machine }

// PtrSize returns the size of an address in bytes.
func (a Arch) PtrSize() int { return facts[a].ptrSize }

// GNUTriple returns the prefix of the architecture's GNU cross tools, such as "i686-linux-gnu".
func (a Arch) GNUTriple() string { return facts[a].triple }

// ArchOf returns the architecture with the given e_machine.
func ArchOf(m elf.Machine) (Arch, bool) {
	for _, a := range Arches {
		if a.Machine() == m {
			return a, true
		}
	}
	return 0, false
}

// ParseArch returns the architecture with the given name or alias.
func ParseArch(name string) (Arch, bool) {
	for _, a := range Arches {
		if name == a.String() || slices.Contains(facts[a].aliases, name) {
			return a, true
		}
	}
	return 0, false
}

// OS is the environment that a program runs in.
type OS uint8

// The environments.
const (
	Linux OS = iota
	MELF
)

func (o OS) String() string { return [...]string{"linux", "melf"}[o] }

// Target is an architecture in an environment.
type Target struct {
	Arch Arch
	OS   OS
}

// String returns the canonical name, such as "aarch64-linux".
func (t Target) String() string { return t.Arch.String() + "-" + t.OS.String() }

// Host returns Linux on the architecture that this program runs on, or on x86-64 if that is none of ours.
func Host() Target {
	arch, _ := ParseArch(runtime.GOARCH)
	return Target{Arch: arch}
}

// Parse reads a canonical name, a long triple such as "arm-linux-gnueabihf", or an architecture alone.
func Parse(name string) (Target, error) {
	parts := strings.Split(strings.Replace(name, "x86-64", "x86_64", 1), "-")
	arch, ok := ParseArch(parts[0])
	t := Target{Arch: arch}
	for _, part := range parts[1:] {
		switch part {
		case "melf":
			t.OS = MELF
		case "linux", "unknown", "pc", "alpine", "gnu", "musl":
		case "gnueabihf", "musleabihf":
			ok = ok && arch == ARM
		default:
			ok = false
		}
	}
	if !ok {
		return Target{}, fmt.Errorf("unknown target %q: use x86_64, i386, aarch64 or arm, then -linux or -melf", name)
	}
	return t, nil
}
