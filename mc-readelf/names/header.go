package names

import (
	"debug/elf"
	"fmt"
	"slices"

	"mc/lib/melf"
)

// ABI describes e_ident[EI_OSABI].
func (p Platform) ABI() string {
	name := pick(uint64(p.OSABI), "UNIX - System V", "UNIX - HP-UX", "UNIX - NetBSD", "UNIX - GNU", "", "", "UNIX - Solaris",
		"UNIX - AIX", "UNIX - IRIX", "UNIX - FreeBSD", "UNIX - TRU64", "Novell - Modesto", "UNIX - OpenBSD", "VMS - OpenVMS",
		"HP - Non-Stop Kernel", "AROS", "FenixOS", "Nuxi CloudABI", "Stratus Technologies OpenVOS")
	switch {
	case name != "":
		return name
	case p.OSABI == melf.OSABI:
		return "MELF"
	case p.Machine == elf.EM_ARM && p.OSABI == elf.ELFOSABI_ARM:
		return "ARM"
	case p.Machine == elf.EM_ARM && p.OSABI == 65:
		return "ARM FDPIC"
	}
	return fmt.Sprintf("<unknown: %x>", uint8(p.OSABI))
}

// ABIVersion describes e_ident[EI_ABIVERSION], or returns "" if it is just a number.
func (p Platform) ABIVersion(version uint8) string {
	switch {
	case p.OSABI == melf.OSABI && version == melf.ABIStatic:
		return "static"
	case p.OSABI == melf.OSABI && version == melf.ABIDynamic:
		return "startup-dynamic"
	}
	return ""
}

// FileType names and describes e_type. The description is empty for a type without a name.
func FileType(kind elf.Type, isPIE bool) (name, description string) {
	switch {
	case kind == elf.ET_DYN && isPIE:
		return "DYN", "Position-Independent Executable file"
	case kind <= elf.ET_CORE:
		return constant(kind, "ET_"), pick(uint64(kind), "None", "Relocatable file", "Executable file", "Shared object file", "Core file")
	case kind >= elf.ET_LOPROC:
		return fmt.Sprintf("Processor Specific: (%x)", uint16(kind)), ""
	case kind >= elf.ET_LOOS:
		return fmt.Sprintf("OS Specific: (%x)", uint16(kind)), ""
	}
	return fmt.Sprintf("<unknown>: %x", uint16(kind)), ""
}

// MachineFlags describes e_flags.
func (p Platform) MachineFlags(flags uint32) []string {
	if flags == 0 {
		return nil
	}
	f := uint64(flags)
	bits := func(value uint64, names ...string) []string {
		set, _ := Bits(value, names...)
		return set
	}
	var words []string
	switch p.Machine {
	case elf.EM_ARM:
		return armFlags(f)
	case elf.EM_RISCV:
		words = append(bits(f, "RVC", "", "", "RVE", "TSO"), pick(f>>1&3, "soft", "single", "double", "quad")+"-float ABI")
	case elf.EM_PPC:
		words = slices.Concat(bits(f>>31, "emb"), bits(f>>16, "relocatable"), bits(f>>15, "relocatable-lib"))
	case elf.EM_PPC64:
		words = []string{pick(f&3, "", "abiv1", "abiv2", "abiv3")}
	case elf.EM_S390:
		words = bits(f, "highgprs")
	case elf.EM_LOONGARCH:
		words = []string{pick(f&7, "", "SOFT-FLOAT", "SINGLE-FLOAT", "DOUBLE-FLOAT"), pick(f>>6&3, "OBJ-v0", "OBJ-v1")}
	case elf.EM_SPARCV9:
		words = slices.Concat(bits(f>>8, "v8+", "ultrasparcI", "", "ultrasparcIII"), bits(f>>10, "halr1"), []string{pick(f&3, "tso", "pso", "rmo")})
	case elf.EM_PARISC:
		words = append([]string{map[uint64]string{0x20b: "PA-RISC 1.0", 0x210: "PA-RISC 1.1", 0x214: "PA-RISC 2.0"}[f&0xffff]},
			bits(f>>16, "trapnil", "ext", "lsb", "wide", "no kabp", "", "lazyswap")...)
	case elf.EM_MIPS:
		words = slices.Concat(bits(f, "noreorder", "pic", "cpic", "", "ugen_reserved", "abi2", "", "odk first", "32bitmode", "", "nan2008"),
			bits(f>>9, "fp64"), []string{pick(f>>12&15, "", "o32", "o64", "eabi32", "eabi64")},
			bits(f>>27, "mdmx"), bits(f>>26, "mips16"), bits(f>>25, "micromips"),
			[]string{pick(f>>28, "mips1", "mips2", "mips3", "mips4", "mips5", "mips32", "mips64", "mips32r2", "mips64r2", "mips32r6", "mips64r6")})
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func armFlags(flags uint64) []string {
	const anyVersion = 0x21
	words, _ := Bits(flags&anyVersion, "relocatable executable", "", "", "", "", "position independent")
	version := flags >> 24
	var names [24]string
	switch version {
	case 0:
		copy(names[2:], []string{"interworking enabled", "uses APCS/26", "uses APCS/float", "", "8 bit structure alignment",
			"uses new ABI", "uses old ABI", "software FP", "VFP", "Maverick FP"})
	case 2:
		names[3], names[4] = "dynamic symbols use segment index", "mapping symbols precede others"
		fallthrough
	case 1:
		names[2] = "sorted symbol tables"
	case 5:
		names[9], names[10] = "soft-float ABI", "hard-float ABI"
		fallthrough
	case 4:
		names[22], names[23] = "LE8", "BE8"
	}
	switch {
	case version == 0:
		words = append(words, "GNU EABI")
	case version <= 5:
		words = append(words, fmt.Sprintf("Version%d EABI", version))
	default:
		words = append(words, "<unrecognized EABI>")
	}
	set, rest := Bits(flags&0xffffff&^anyVersion, names[:]...)
	if rest != 0 && version != 3 {
		set = append(set, "<unknown>")
	}
	return append(words, set...)
}
