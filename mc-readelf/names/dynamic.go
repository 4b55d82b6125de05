package names

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"slices"

	"mc/lib/elffile"
)

// tagGNUFlags is DT_GNU_FLAGS_1, which debug/elf lacks.
const tagGNUFlags elf.DynTag = 0x6ffffdf4

// DynamicTag names d_tag.
func (p Platform) DynamicTag(tag elf.DynTag) string {
	switch {
	case tag >= elffile.TagRELRSize && tag <= elffile.TagRELREntry:
		return pick(uint64(tag-elffile.TagRELRSize), "RELRSZ", "RELR", "RELRENT")
	case tag == elf.DT_PREINIT_ARRAY: // which shares its number with DT_ENCODING
		return "PREINIT_ARRAY"
	case tag == tagGNUFlags:
		return "GNU_FLAGS_1"
	case tag == elf.DT_VERNEEDNUM:
		return "VERNEEDNUM"
	case tag == elf.DT_SYMINENT:
		return "SYMINENT"
	case tag == elf.DT_SYMINFO:
		return "SYMINFO"
	case tag == elf.DT_FILTER:
		return "FILTER"
	case tag >= elf.DT_LOPROC && tag < elf.DT_AUXILIARY:
		if name := p.processorTag(tag); name != "" {
			return name
		}
		return fmt.Sprintf("Processor Specific: %x", uint64(tag))
	case tag >= elf.DT_LOOS && tag <= elf.DT_HIOS:
		return fmt.Sprintf("Operating System specific: %x", uint64(tag))
	}
	if name := constant(tag, "DT_"); name != "" && tag != elf.DT_VALRNGLO && tag != elf.DT_ADDRRNGLO {
		return name
	}
	return fmt.Sprintf("<unknown>: %x", uint64(tag))
}

func (p Platform) processorTag(tag elf.DynTag) string {
	n := uint64(tag - elf.DT_LOPROC)
	switch p.Machine {
	case elf.EM_AARCH64:
		return pick(n, "", "AARCH64_BTI_PLT", "", "AARCH64_PAC_PLT", "", "AARCH64_VARIANT_PCS")
	case elf.EM_RISCV:
		return pick(n, "", "RISCV_VARIANT_CC")
	case elf.EM_PPC:
		return pick(n, "PPC_GOT", "PPC_OPT")
	case elf.EM_PPC64:
		return pick(n, "PPC64_GLINK", "PPC64_OPD", "PPC64_OPDSZ", "PPC64_OPT")
	case elf.EM_SPARCV9:
		return pick(n, "", "SPARC_REGISTER")
	case elf.EM_MIPS:
		if n > 3 {
			return constant(tag, "DT_")
		}
		return pick(n, "", "MIPS_RLD_VERSION", "MIPS_TIME_STAMP", "MIPS_ICHECKSUM")
	}
	return ""
}

// DynamicFlags names the bits of a dynamic entry's value, and reports whether its tag is one that holds flags.
func DynamicFlags(tag elf.DynTag, value uint64) (set []string, ok bool) {
	var rest uint64
	switch tag {
	case elf.DT_FLAGS:
		set, rest = Bits(value, firstFlags[elf.DynFlag]("DF_", 5)...)
		return append(set, slices.Repeat([]string{"unknown"}, bits.OnesCount64(rest))...), true
	case elf.DT_FLAGS_1:
		set, rest = Bits(value, firstFlags[elf.DynFlag1]("DF_1_", 31)...)
	case elf.DT_FEATURE:
		set, rest = Bits(value, "PARINIT", "CONFEXP")
	case elf.DT_POSFLAG_1:
		set, rest = Bits(value, "LAZYLOAD", "GROUPPERM")
	case tagGNUFlags:
		set, rest = Bits(value, "UNIQUE")
	default:
		return nil, false
	}
	if rest != 0 {
		set = append(set, fmt.Sprintf("%x", rest))
	}
	return set, true
}

func firstFlags[T interface {
	~int | ~uint32
	String() string
}](prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = constant(T(1)<<i, prefix)
	}
	return names
}
