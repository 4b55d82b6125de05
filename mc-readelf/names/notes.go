package names

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"strings"
)

// NoteType describes a note's type, whose meaning depends on its owner and on whether it is in a core dump.
func NoteType(owner string, kind uint32, inCore bool) string {
	var name string
	switch {
	case strings.HasPrefix(owner, "GNU"):
		name = gnuNotes[kind]
	case owner == "stapsdt":
		name = pick(uint64(kind), "", "", "", "NT_STAPSDT (SystemTap probe descriptors)")
	case inCore:
		name = coreNotes[kind]
	default:
		name = otherNotes[kind]
	}
	if name == "" {
		return fmt.Sprintf("Unknown note type: (0x%08x)", kind)
	}
	return name
}

var gnuNotes = map[uint32]string{
	1: "NT_GNU_ABI_TAG (ABI version tag)", 2: "NT_GNU_HWCAP (DSO-supplied software HWCAP info)",
	3: "NT_GNU_BUILD_ID (unique build ID bitstring)", 4: "NT_GNU_GOLD_VERSION (gold version)", 5: "NT_GNU_PROPERTY_TYPE_0",
	0x100: "NT_GNU_BUILD_ATTRIBUTE_OPEN", 0x101: "NT_GNU_BUILD_ATTRIBUTE_FUNC",
}

var otherNotes = map[uint32]string{
	1: "NT_VERSION (version)", 2: "NT_ARCH (architecture)", 4: "GO BUILDID", 0x100: "OPEN", 0x101: "func",
	0xcafe1a7e: "FDO_PACKAGING_METADATA",
}

var coreNotes = map[uint32]string{
	1: "NT_PRSTATUS (prstatus structure)", 2: "NT_FPREGSET (floating point registers)", 3: "NT_PRPSINFO (prpsinfo structure)",
	4: "NT_TASKSTRUCT (task structure)", 6: "NT_AUXV (auxiliary vector)", 10: "NT_PSTATUS (pstatus structure)",
	12: "NT_FPREGS (floating point registers)", 13: "NT_PSINFO (psinfo structure)", 16: "NT_LWPSTATUS (lwpstatus_t structure)",
	17: "NT_LWPSINFO (lwpsinfo_t structure)", 18: "NT_WIN32PSTATUS (win32_pstatus structure)",
	0x200: "NT_386_TLS (x86 TLS information)", 0x201: "NT_386_IOPERM (x86 I/O permissions)",
	0x202: "NT_X86_XSTATE (x86 XSAVE extended state)", 0x203: "NT_X86_CET (x86 CET state)",
	0x400: "NT_ARM_VFP (arm VFP registers)", 0x401: "NT_ARM_TLS (AArch TLS registers)",
	0x402: "NT_ARM_HW_BREAK (AArch hardware breakpoint registers)", 0x403: "NT_ARM_HW_WATCH (AArch hardware watchpoint registers)",
	0x404: "NT_ARM_SYSTEM_CALL (AArch system call number)", 0x405: "NT_ARM_SVE (AArch SVE registers)",
	0x406: "NT_ARM_PAC_MASK (AArch pointer authentication code masks)",
	0x407: "NT_ARM_PACA_KEYS (ARM pointer authentication address keys)",
	0x408: "NT_ARM_PACG_KEYS (ARM pointer authentication generic keys)",
	0x409: "NT_ARM_TAGGED_ADDR_CTRL (AArch tagged address control)",
	0x40a: "NT_ARM_PAC_ENABLED_KEYS (AArch64 pointer authentication enabled keys)",
	0x900: "NT_RISCV_CSR (RISC-V control and status registers)", 0x46e62b7f: "NT_PRXFPREG (user_xfpregs structure)",
	0x53494749: "NT_SIGINFO (siginfo_t data)", 0x46494c45: "NT_FILE (mapped files)",
	0xff000000: "NT_GDB_TDESC (GDB XML target description)",
}

// Property describes a GNU property that is one word of flags, or returns "" for any other.
func (p Platform) Property(kind, value uint32) string {
	const (
		levels   = "x86-64-baseline,x86-64-v2,x86-64-v3,x86-64-v4"
		features = "x86,x87,MMX,XMM,YMM,ZMM,FXSR,XSAVE,XSAVEOPT,XSAVEC,TMM,MASK"
		// Two earlier forms of the ISA properties are still found in old objects.
		avx512 = "AVX512F,AVX512CD,AVX512ER,AVX512PF,AVX512VL,AVX512DQ,AVX512BW"
		first  = "i486,586,686,SSE,SSE2,SSE3,SSSE3,SSE4_1,SSE4_2,AVX,AVX2," + avx512
		second = "CMOV,SSE,SSE2,SSE3,SSSE3,SSE4_1,SSE4_2,AVX,AVX2,FMA," + avx512 +
			",AVX512_4FMAPS,AVX512_4VNNIW,AVX512_BITALG,AVX512_IFMA,AVX512_VBMI,AVX512_VBMI2,AVX512_VNNI,AVX512_BF16"
	)
	type meaning struct{ label, bits, none string }
	var m meaning
	switch {
	case kind == 0xb0008000:
		m = meaning{"1_needed", "indirect external access", ""}
	case kind>>16 == 0xb000:
		return fmt.Sprintf("UINT32_%s (%#x): %s", pick(uint64(kind>>15&1), "AND", "OR"), kind, Hex(uint64(value)))
	case p.Machine == elf.EM_AARCH64 && kind == 0xc0000000:
		m = meaning{"AArch64 feature", "BTI,PAC,GCS", ""}
	case p.Machine == elf.EM_X86_64 || p.Machine == elf.EM_386:
		m = map[uint32]meaning{
			0xc0000000: {"x86 ISA used", first, ""}, 0xc0000001: {"x86 ISA needed", first, ""},
			0xc0000002: {"x86 feature", "IBT,SHSTK,LAM_U48,LAM_U57", "<None>"},
			0xc0008000: {"x86 ISA needed", second, "<None>"}, 0xc0010000: {"x86 ISA used", second, "<None>"},
			0xc0008001: {"x86 feature needed", features, "<None>"}, 0xc0010001: {"x86 feature used", features, "<None>"},
			0xc0008002: {"x86 ISA needed", levels, ""}, 0xc0010002: {"x86 ISA used", levels, ""},
		}[kind]
	}
	switch {
	case m.label == "":
		return ""
	case value == 0:
		return m.label + ": " + m.none
	}
	set, rest := Bits(uint64(value), strings.Split(m.bits, ",")...)
	for ; rest != 0; rest &= rest - 1 {
		set = append(set, fmt.Sprintf("<unknown: %x>", uint64(1)<<bits.TrailingZeros64(rest)))
	}
	return m.label + ": " + strings.Join(set, ", ")
}
