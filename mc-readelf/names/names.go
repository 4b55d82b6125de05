// Package names words the numbers in an ELF file as GNU readelf does, and those of MELF.
// It takes debug/elf's names wherever the two agree.
package names

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"strings"

	"mc/lib/elffile"
	"mc/lib/melf"
)

// Platform is what the meaning of a file's numbers depends on.
type Platform struct {
	Machine elf.Machine
	OSABI   elf.OSABI
}

// constant returns the name that debug/elf has for a value, without its prefix, or "" if there is none.
func constant(value fmt.Stringer, prefix string) string {
	name, ok := strings.CutPrefix(value.String(), prefix)
	if !ok || strings.Contains(name, "+") {
		return ""
	}
	return name
}

// Hex formats n as C's %#x does, which leaves zero bare.
func Hex(n uint64) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("%#x", n)
}

// Bits returns the names of the set bits of value, lowest first, and the bits that have none.
func Bits(value uint64, names ...string) (set []string, rest uint64) {
	for ; value != 0; value &= value - 1 {
		if i := bits.TrailingZeros64(value); i < len(names) && names[i] != "" {
			set = append(set, names[i])
		} else {
			rest |= 1 << i
		}
	}
	return set, rest
}

func pick(index uint64, names ...string) string {
	if index < uint64(len(names)) {
		return names[index]
	}
	return ""
}

func (p Platform) isGNU() bool {
	return p.OSABI == elf.ELFOSABI_LINUX || p.OSABI == elf.ELFOSABI_FREEBSD
}

// SectionType names sh_type.
func (p Platform) SectionType(kind elf.SectionType) string {
	switch kind {
	case elf.SHT_PROGBITS:
		return "PROGBITS"
	case elf.SHT_SYMTAB_SHNDX:
		return "SYMTAB SECTION INDICES"
	case elffile.SectionRELR:
		return "RELR"
	case 0x6fff4700:
		return "GNU_INCREMENTAL_INPUTS"
	case elf.SHT_GNU_VERDEF, 0x6ffffffc:
		return "VERDEF"
	case elf.SHT_GNU_VERNEED:
		return "VERNEED"
	case elf.SHT_GNU_VERSYM, 0x6ffffff0:
		return "VERSYM"
	case 0x7ffffffd:
		return "AUXILIARY"
	case 0x7fffffff:
		return "FILTER"
	}
	if name := constant(kind, "SHT_"); name != "" && kind < elf.SHT_LOPROC && kind != elf.SHT_LOOS {
		return name
	}
	switch {
	case kind >= elf.SHT_LOUSER:
		return "LOUSER+" + Hex(uint64(kind-elf.SHT_LOUSER))
	case kind >= elf.SHT_LOPROC:
		if name := processorSections[p.Machine][kind-elf.SHT_LOPROC]; name != "" {
			return name
		}
		return "LOPROC+" + Hex(uint64(kind-elf.SHT_LOPROC))
	case kind >= elf.SHT_LOOS:
		return "LOOS+" + Hex(uint64(kind-elf.SHT_LOOS))
	}
	return fmt.Sprintf("%08x: <unknown>", uint32(kind))
}

var processorSections = map[elf.Machine]map[elf.SectionType]string{
	elf.EM_X86_64:  {1: "X86_64_UNWIND"},
	elf.EM_ARM:     {1: "ARM_EXIDX", 2: "ARM_PREEMPTMAP", 3: "ARM_ATTRIBUTES", 4: "ARM_DEBUGOVERLAY", 5: "ARM_OVERLAYSECTION"},
	elf.EM_AARCH64: {3: "AARCH64_ATTRIBUTES"},
	elf.EM_RISCV:   {3: "RISCV_ATTRIBUTES"},
	elf.EM_MIPS:    {5: "MIPS_DEBUG", 6: "MIPS_REGINFO", 0xd: "MIPS_OPTIONS", 0x1e: "MIPS_DWARF", 0x2a: "MIPS_ABIFLAGS", 0x2b: "MIPS_XHASH"},
}

const (
	flagsOS        = 0x0ff00000
	flagsProcessor = 0xf0000000
)

// sectionFlag returns the letter and the word for one bit of sh_flags, or 0 if it has no meaning here.
func (p Platform) sectionFlag(bit int) (letter byte, word string) {
	switch {
	case bit < 12 && bit != 3:
		words := [...]string{"WRITE", "ALLOC", "EXEC", "", "MERGE", "STRINGS", "INFO LINK", "LINK ORDER", "OS NONCONF", "GROUP", "TLS", "COMPRESSED"}
		return "WAX?MSILOGTC"[bit], words[bit]
	case bit == 21 && p.isGNU():
		return 'R', "GNU_RETAIN"
	case bit == 24 && (p.isGNU() || p.OSABI == elf.ELFOSABI_NONE):
		return 'D', "GNU_MBIND"
	case bit == 28 && p.Machine == elf.EM_X86_64:
		return 'l', ""
	case bit == 28 && p.Machine == elf.EM_PPC:
		return 'v', "VLE"
	case bit == 29 && p.Machine == elf.EM_ARM:
		return 'y', "ARM_PURECODE"
	case bit == 31:
		return 'E', "EXCLUDE"
	}
	return 0, ""
}

// AppendSectionFlags appends the letters for sh_flags.
func (p Platform) AppendSectionFlags(b []byte, flags uint64) []byte {
	for flags != 0 {
		bit := bits.TrailingZeros64(flags)
		flags &^= 1 << bit
		letter, _ := p.sectionFlag(bit)
		switch {
		case letter != 0:
		case flagsOS>>bit&1 != 0:
			letter, flags = 'o', flags&^flagsOS
		case flagsProcessor>>bit&1 != 0:
			letter, flags = 'p', flags&^flagsProcessor
		default:
			letter = 'x'
		}
		b = append(b, letter)
	}
	return b
}

// SectionFlagWords spells out sh_flags. Bits without a word are shown in the given number of digits.
func (p Platform) SectionFlagWords(flags uint64, digits int) []string {
	var all [32]string
	for bit := range all {
		_, all[bit] = p.sectionFlag(bit)
	}
	words, rest := Bits(flags, all[:]...)
	for i, mask := range []uint64{flagsOS, flagsProcessor, ^uint64(flagsOS | flagsProcessor)} {
		if rest&mask != 0 {
			words = append(words, fmt.Sprintf("%s (%0*x)", []string{"OS", "PROC", "UNKNOWN"}[i], digits, rest&mask))
		}
	}
	return words
}

// SectionFlagKey returns the last line of the key to the letters, which depends on the platform.
func (p Platform) SectionFlagKey() string {
	meanings := map[byte]string{'R': "retain", 'D': "mbind", 'l': "large", 'v': "VLE", 'y': "purecode"}
	key := ""
	for _, bit := range []int{21, 24, 28, 29} {
		if letter, _ := p.sectionFlag(bit); letter != 0 {
			key += string(letter) + " (" + meanings[letter] + "), "
		}
	}
	return key + "p (processor specific)"
}

// ProgSFrame is the segment type PT_GNU_SFRAME.
const ProgSFrame elf.ProgType = 0x6474e554

// SegmentType names p_type.
func (p Platform) SegmentType(kind elf.ProgType) string {
	switch {
	case p.OSABI == melf.OSABI && kind == melf.ProgStack:
		return "STACK"
	case p.OSABI == melf.OSABI && kind == melf.ProgHeap:
		return "HEAP"
	case p.OSABI == melf.OSABI && kind == melf.ProgLife:
		return "LIFE"
	case kind == ProgSFrame:
		return "GNU_SFRAME"
	case kind >= elf.PT_LOPROC && kind <= elf.PT_HIPROC:
		if name := processorSegments[p.Machine][kind-elf.PT_LOPROC]; name != "" {
			return name
		}
		return "LOPROC+" + Hex(uint64(kind-elf.PT_LOPROC))
	}
	name := constant(kind, "PT_")
	switch {
	case kind <= elf.PT_TLS, strings.HasPrefix(name, "GNU_"), strings.HasPrefix(name, "OPENBSD_"):
		return name
	case kind >= elf.PT_LOOS && kind <= elf.PT_HIOS:
		return "LOOS+" + Hex(uint64(kind-elf.PT_LOOS))
	}
	return fmt.Sprintf("<unknown>: %x", uint32(kind))
}

var processorSegments = map[elf.Machine]map[elf.ProgType]string{
	elf.EM_ARM:     {1: "EXIDX"},
	elf.EM_AARCH64: {0: "AARCH64_ARCHEXT", 2: "AARCH64_MEMTAG_MTE"},
	elf.EM_RISCV:   {3: "RISCV_ATTRIBUTES"},
	elf.EM_MIPS:    {0: "REGINFO", 1: "RTPROC", 2: "OPTIONS", 3: "ABIFLAGS"},
	elf.EM_S390:    {0: "S390_PGSTE"},
}

// SegmentFlags returns the three columns for p_flags.
func SegmentFlags(flags uint32) string {
	return [...]string{"   ", "  E", " W ", " WE", "R  ", "R E", "RW ", "RWE"}[flags&7]
}

// The names of small numbers are looked up once, since symbol tables ask millions of times.
var symbolTypes, symbolBindings = firstNames[elf.SymType]("STT_", 7), firstNames[elf.SymBind]("STB_", 3)

func firstNames[T interface {
	~int
	String() string
}](prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = constant(T(i), prefix)
	}
	return names
}

// SymbolType names the type in st_info.
func (p Platform) SymbolType(kind elf.SymType) string {
	switch {
	case int(kind) < len(symbolTypes):
		return symbolTypes[kind]
	case kind == elf.STT_RELC, kind == elf.STT_SRELC:
		return constant(kind, "STT_")
	case kind == elf.STT_GNU_IFUNC && (p.isGNU() || p.OSABI == melf.OSABI):
		return "IFUNC"
	case kind == elf.STT_LOPROC && p.Machine == elf.EM_ARM:
		return "THUMB_FUNC"
	case kind == elf.STT_LOPROC && p.Machine == elf.EM_SPARCV9:
		return "REGISTER"
	}
	return reserved(int(kind))
}

// SymbolBinding names the binding in st_info.
func (p Platform) SymbolBinding(binding elf.SymBind) string {
	switch {
	case int(binding) < len(symbolBindings):
		return symbolBindings[binding]
	case binding == elf.STB_LOOS && p.OSABI == elf.ELFOSABI_LINUX:
		return "UNIQUE"
	}
	return reserved(int(binding))
}

func reserved(n int) string {
	switch {
	case n >= int(elf.STT_LOPROC):
		return fmt.Sprintf("<processor specific>: %d", n)
	case n >= int(elf.STT_LOOS):
		return fmt.Sprintf("<OS specific>: %d", n)
	}
	return fmt.Sprintf("<unknown>: %d", n)
}

// Visibility names the visibility in st_other.
func Visibility(other uint8) string {
	return [...]string{"DEFAULT", "INTERNAL", "HIDDEN", "PROTECTED"}[other&3]
}

// SymbolOther describes the rest of st_other, or returns "" if nothing is set there.
func (p Platform) SymbolOther(other uint8) string {
	other &^= 3
	switch {
	case other == 0:
		return ""
	case other == 0x80 && p.Machine == elf.EM_AARCH64:
		return "VARIANT_PCS"
	case other == 0x80 && p.Machine == elf.EM_RISCV:
		return "VARIANT_CC"
	case other == 0x20 && p.Machine == elf.EM_PPC64:
		return "<localentry>: 1"
	case other&0x1f == 0 && other < 0xe0 && p.Machine == elf.EM_PPC64:
		return fmt.Sprintf("<localentry>: %d", 1<<(other>>5))
	}
	return fmt.Sprintf("<other>: %x", other)
}

// ReservedSection names a value of st_shndx that is not a section's index.
func (p Platform) ReservedSection(index elf.SectionIndex) string {
	switch {
	case index == elf.SHN_UNDEF:
		return "UND"
	case index == elf.SHN_ABS:
		return "ABS"
	case index == elf.SHN_COMMON:
		return "COM"
	case index == elf.SHN_LOPROC+2 && p.Machine == elf.EM_X86_64:
		return "LARGE_COM"
	case index <= elf.SHN_HIPROC:
		return fmt.Sprintf("PRC[%#04x]", int(index))
	case index <= elf.SHN_HIOS:
		return fmt.Sprintf("OS [%#04x]", int(index))
	}
	return fmt.Sprintf("RSV[%#04x]", int(index))
}

// VersionFlags names the flags of a version that is defined or needed.
func VersionFlags(flags uint16) []string {
	set, rest := Bits(uint64(flags), "BASE", "WEAK", "INFO")
	if rest != 0 {
		set = append(set, "<unknown>")
	}
	return set
}

// Compression names ch_type.
func Compression(kind elf.CompressionType) string {
	if kind == elf.COMPRESS_ZLIB || kind == elf.COMPRESS_ZSTD {
		return constant(kind, "COMPRESS_")
	}
	return fmt.Sprintf("[<unknown>: %#x]", int(kind))
}
