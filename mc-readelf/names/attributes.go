package names

import (
	"cmp"
	"debug/elf"
	"fmt"
	"strconv"
	"strings"
)

// Tags of ARM's build attributes whose values are not one number or one string.
const (
	TagCompatibility  = 32 // GNU's too
	TagAlsoCompatible = 65
)

// attribute names a tag, and its values from 0 up with bars between them.
type attribute struct{ name, values string }

func (p Platform) attribute(vendor string, tag uint64) (attribute, bool) {
	a, known := attributes[vendor][tag]
	if vendor == "gnu" && !known {
		a, known = gnuAttributes[p.Machine][tag]
	}
	return a, known
}

// AttributeTag names a tag of a vendor's build attributes, and reports whether its value is a string.
func (p Platform) AttributeTag(vendor string, tag uint64) (name string, isString bool) {
	a, known := p.attribute(vendor, tag)
	if !known {
		return "Tag_unknown_" + strconv.FormatUint(tag, 10), tag&1 != 0
	}
	return "Tag_" + a.name, a.values == text
}

// AttributeValue describes the number that a tag has.
func (p Platform) AttributeValue(vendor string, tag, value uint64) string {
	a, known := p.attribute(vendor, tag)
	switch {
	case !known:
		return fmt.Sprintf("%d (%#x)", value, value)
	case strings.HasPrefix(a.values, "%d"):
		return fmt.Sprintf(a.values, value)
	case strings.HasPrefix(a.name, "GNU_Sparc"):
		set, _ := Bits(value, strings.Split(a.values, "|")...)
		return cmp.Or(strings.Join(set, "|"), "0")
	case a.name == "GNU_Power_ABI_FP":
		return pick(value&3, "unspecified hard/soft", "hard", "soft", "single-precision hard") + " float, " +
			pick(value>>2&3, "unspecified", "128-bit IBM", "64-bit", "128-bit IEEE") + " long double"
	case a.name == "CPU_arch_profile" && value != 0:
		if name := map[uint64]string{'A': "Application", 'R': "Realtime", 'M': "Microcontroller", 'S': "Application or Realtime"}[value]; name != "" {
			return name
		}
	case strings.HasPrefix(a.name, "ABI_align_") && value >= 4 && value <= 12:
		return fmt.Sprintf("8-byte and up to %d-byte extended", 1<<value)
	}
	if name := pick(value, strings.Split(a.values, "|")...); name != "" {
		return name
	}
	return fmt.Sprintf("??? (%d)", value)
}

const (
	text    = "(text)"
	needed  = "Unused|Needed"
	allowed = "Not Allowed|Allowed"
	goals   = "None|Prefer Speed|Aggressive Speed|Prefer Size|Aggressive Size|"
)

var powerAttributes = map[uint64]attribute{
	4: {"GNU_Power_ABI_FP", ""}, 8: {"GNU_Power_ABI_Vector", "unspecified|generic|AltiVec|SPE"},
	12: {"GNU_Power_ABI_Struct_Return", "unspecified|r3/r4|memory"},
}

// gnuAttributes has the tags of the vendor "gnu" that depend on the machine.
var gnuAttributes = map[elf.Machine]map[uint64]attribute{
	elf.EM_PPC: powerAttributes, elf.EM_PPC64: powerAttributes,
	elf.EM_S390:    {8: {"GNU_S390_ABI_Vector", "any|software|hardware"}},
	elf.EM_SPARCV9: {4: {"GNU_Sparc_HWCAPS", "mul32|div32|fsmuld|v8plus|popc|vis|vis2|ASIBlkInit|fmaf||vis3|hpc|random|trans|fjfmau|ima|cspare"}},
	elf.EM_MIPS: {
		4: {"GNU_MIPS_ABI_FP", "Hard or soft float|Hard float (double precision)|Hard float (single precision)|Soft float|" +
			"Hard float (MIPS32r2 64-bit FPU 12 callee-saved)|Hard float (32-bit CPU, Any FPU)|Hard float (32-bit CPU, 64-bit FPU)|" +
			"Hard float compat (32-bit CPU, 64-bit FPU)"},
		8: {"GNU_MIPS_ABI_MSA", "Any MSA or not|128-bit MSA"},
	},
}

var attributes = map[string]map[uint64]attribute{
	"gnu": {TagCompatibility: {"compatibility", ""}},
	"riscv": {
		4: {"RISCV_stack_align", "%d-bytes"}, 5: {"RISCV_arch", text}, 6: {"RISCV_unaligned_access", "No unaligned access|Unaligned access"},
		8: {"RISCV_priv_spec", "%d"}, 10: {"RISCV_priv_spec_minor", "%d"}, 12: {"RISCV_priv_spec_revision", "%d"},
	},
	"aeabi": {
		4: {"CPU_raw_name", text},
		5: {"CPU_name", text},
		6: {"CPU_arch", "Pre-v4|v4|v4T|v5T|v5TE|v5TEJ|v6|v6KZ|v6T2|v6K|v7|v6-M|v6S-M|v7E-M|v8|v8-R|" +
			"v8-M.baseline|v8-M.mainline|v8.1-A|v8.2-A|v8.3-A|v8.1-M.mainline|v9"},
		7:  {"CPU_arch_profile", "None"},
		8:  {"ARM_ISA_use", "No|Yes"},
		9:  {"THUMB_ISA_use", "No|Thumb-1|Thumb-2|Yes"},
		10: {"FP_arch", "No|VFPv1|VFPv2|VFPv3|VFPv3-D16|VFPv4|VFPv4-D16|FP for ARMv8|FPv5/FP-D16 for ARMv8"},
		11: {"WMMX_arch", "No|WMMXv1|WMMXv2"},
		12: {"Advanced_SIMD_arch", "No|NEONv1|NEONv1 with Fused-MAC|NEON for ARMv8|NEON for ARMv8.1"},
		13: {"PCS_config", "None|Bare platform|Linux application|Linux DSO|PalmOS 2004|PalmOS (reserved)|SymbianOS 2004|SymbianOS (reserved)"},
		14: {"ABI_PCS_R9_use", "V6|SB|TLS|Unused"},
		15: {"ABI_PCS_RW_data", "Absolute|PC-relative|SB-relative|None"},
		16: {"ABI_PCS_RO_data", "Absolute|PC-relative|None"},
		17: {"ABI_PCS_GOT_use", "None|direct|GOT-indirect"},
		18: {"ABI_PCS_wchar_t", "None|??? 1|2|??? 3|4"},
		19: {"ABI_FP_rounding", needed},
		20: {"ABI_FP_denormal", needed + "|Sign only"},
		21: {"ABI_FP_exceptions", needed},
		22: {"ABI_FP_user_exceptions", needed},
		23: {"ABI_FP_number_model", "Unused|Finite|RTABI|IEEE 754"},
		24: {"ABI_align_needed", "None|8-byte|4-byte|??? 3"},
		25: {"ABI_align_preserved", "None|8-byte, except leaf SP|8-byte|??? 3"},
		26: {"ABI_enum_size", "Unused|small|int|forced to int"},
		27: {"ABI_HardFP_use", "As Tag_FP_arch|SP only|Reserved|Deprecated"},
		28: {"ABI_VFP_args", "AAPCS|VFP registers|custom|compatible"},
		29: {"ABI_WMMX_args", "AAPCS|WMMX registers|custom"},
		30: {"ABI_optimization_goals", goals + "Prefer Debug|Aggressive Debug"},
		31: {"ABI_FP_optimization_goals", goals + "Prefer Accuracy|Aggressive Accuracy"},
		32: {"compatibility", ""},
		34: {"CPU_unaligned_access", "None|v6"},
		36: {"FP_HP_extension", allowed},
		38: {"ABI_FP_16bit_format", "None|IEEE 754|Alternative Format"},
		42: {"MPextension_use", allowed},
		44: {"DIV_use", "Allowed in Thumb-ISA, v7-R or v7-M|Not allowed|Allowed in v7-A with integer division extension"},
		46: {"DSP_extension", "Follow architecture|Allowed"},
		48: {"MVE_arch", "No MVE|MVE Integer only|MVE Integer and FP"},
		50: {"PAC_extension", "No PAC/AUT instructions|PAC/AUT instructions permitted in the NOP space|" +
			"PAC/AUT instructions permitted in the NOP and in the non-NOP space"},
		52: {"BTI_extension", "BTI instructions not permitted|BTI instructions permitted in the NOP space|" +
			"BTI instructions permitted in the NOP and in the non-NOP space"},
		64: {"nodefaults", "True"},
		65: {"also_compatible_with", ""},
		66: {"T2EE_use", allowed},
		67: {"conformance", text},
		68: {"Virtualization_use", "Not Allowed|TrustZone|Virtualization Extensions|TrustZone and Virtualization Extensions"},
		70: {"MPextension_use_legacy", allowed},
		74: {"BTI_use", "Compiled without branch target enforcement|Compiled with branch target enforcement"},
		76: {"PACRET_use", "Compiled without return address signing and authentication|Compiled with return address signing and authentication"},
	},
}
