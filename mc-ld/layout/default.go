package layout

import (
	"strconv"
	"strings"

	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
)

// DefaultScript returns the script that lays out a link that has none of its own. Every link parses it, so it says
// only what the placement of orphans would not do by itself.
func DefaultScript(cfg *config.Config, a *arch.Arch) string {
	w := scriptWriter{cfg: cfg, arch: a}
	w.Grow(4096)
	w.text("SECTIONS {\n")
	if cfg.Kind == config.Relocatable {
		w.plain(".text", ".rodata", ".eh_frame", ".data", ".bss")
	} else {
		w.tables()
		w.code()
		w.constants()
		w.relro()
		w.variables()
	}
	w.unloaded(usualUnloaded)
	if cfg.Orphans != "" && cfg.Orphans != "place" {
		w.unloaded(rareUnloaded)
	}
	if cfg.Kind != config.Relocatable {
		w.text("  /DISCARD/ : { *(.note.GNU-stack .gnu_debuglink .gnu.lto_*) }\n")
	}
	w.text("}\n")
	return w.String()
}

const (
	// Nearly every object has these. As orphans they would cost a link of 10,000 objects 14 ms.
	usualUnloaded = `.stab .comment .debug_aranges .debug_info .debug_abbrev .debug_line .debug_str .debug_addr
		.debug_line_str .debug_loclists .debug_rnglists .debug_str_offsets`
	// These are named only when --orphan-handling would otherwise object to them.
	rareUnloaded = `.debug_pubnames .debug_frame .debug_loc .debug_macinfo .debug_pubtypes .debug_ranges .debug_macro
		.debug_names .debug_types .stabstr .gnu.attributes .ARM.attributes`
)

type scriptWriter struct {
	strings.Builder
	cfg  *config.Config
	arch *arch.Arch
}

func (w *scriptWriter) text(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// plain writes sections that take the inputs of the same name.
func (w *scriptWriter) plain(names ...string) {
	for _, name := range names {
		w.text("  ", name, " : { *(", name, ") }\n")
	}
}

// unloaded is plain for sections that have no address.
func (w *scriptWriter) unloaded(names string) {
	for name := range strings.FieldsSeq(names) {
		w.text("  ", name, " 0 : { *(", name, ") }\n")
	}
}

// family writes a section that takes the inputs of its name, with or without a suffix, and any others given.
func (w *scriptWriter) family(name, others string) {
	w.text("  ", name, " : { *(", name, " ", name, ".*", others, ") }\n")
}

// mark defines symbols here. A shared object has them only if it uses them.
func (w *scriptWriter) mark(names ...string) {
	for _, name := range names {
		if w.cfg.Kind == config.Shared {
			w.text("  PROVIDE(", name, " = .);\n")
		} else {
			w.text("  ", name, " = .;\n")
		}
	}
}

// bounded writes a section with symbols for the start and end of some of its contents.
func (w *scriptWriter) bounded(name, before, symbol, contents string) {
	w.text("  ", name, " : {\n", before, "    PROVIDE_HIDDEN(", symbol, "_start = .);\n    ", contents,
		"\n    PROVIDE_HIDDEN(", symbol, "_end = .);\n  }\n")
}

func (w *scriptWriter) separateCode() bool {
	return !w.cfg.OMagic && !w.cfg.NMagic && w.cfg.SeparateCode.Or(w.arch.SeparateCode)
}

func (w *scriptWriter) isARM() bool { return w.arch.ID == target.ARM || w.arch.ID == target.AArch64 }

func (w *scriptWriter) tables() {
	base := "0"
	if !w.cfg.PIC() {
		base = "0x" + strconv.FormatUint(w.arch.Base, 16)
	}
	w.text(`  . = SEGMENT_START("text-segment", `, base, ");\n")
	if w.cfg.Kind != config.Shared {
		w.text("  PROVIDE(__executable_start = .);\n")
	}
	w.text("  . += SIZEOF_HEADERS;\n")
	rel := "rel"
	if w.arch.Rela {
		rel = "rela"
	}
	w.plain(".interp", ".note.gnu.build-id", ".hash", ".gnu.hash", ".dynsym", ".dynstr",
		".gnu.version", ".gnu.version_d", ".gnu.version_r", "."+rel+".dyn")
	if w.cfg.PIC() {
		w.text("  .", rel, ".plt : { *(.", rel, ".plt) *(.", rel, ".iplt) }\n")
	} else {
		w.bounded("."+rel+".plt", "    *(."+rel+".plt)\n", "__"+rel+"_iplt", "*(."+rel+".iplt)")
	}
	if w.cfg.PackRelative {
		w.plain(".relr.dyn")
	}
}

func (w *scriptWriter) code() {
	if w.separateCode() {
		w.text("  . = ALIGN(CONSTANT(MAXPAGESIZE));\n")
	}
	w.text("  .init : { KEEP(*(SORT_NONE(.init))) }\n  .plt : { *(.plt) *(.iplt) }\n")
	if w.cfg.KeepTextPrefix {
		for _, name := range [...]string{".text.unlikely", ".text.exit", ".text.startup", ".text.hot", ".text.split"} {
			w.family(name, "")
		}
	}
	w.text(`  .text : {
    *(.text.unlikely .text.unlikely.*)
    *(.text.exit .text.exit.*)
    *(.text.startup .text.startup.*)
    *(.text.hot .text.hot.*)
    *(SORT(.text.sorted.*))
    *(.text .text.* .gnu.linkonce.t.*)
  }
  .fini : { KEEP(*(SORT_NONE(.fini))) }
  PROVIDE(etext = .); PROVIDE(_etext = .); PROVIDE(__etext = .);
`)
}

func (w *scriptWriter) constants() {
	if w.separateCode() {
		w.text("  . = SEGMENT_START(\"rodata-segment\", ALIGN(CONSTANT(MAXPAGESIZE)));\n")
	} else if _, ok := w.cfg.SegmentStarts["rodata-segment"]; ok {
		w.text("  . = SEGMENT_START(\"rodata-segment\", .);\n")
	}
	w.family(".rodata", " .gnu.linkonce.r.*")
	if w.arch.ID == target.ARM {
		w.text("  .ARM.extab : { *(.ARM.extab*) }\n")
		w.bounded(".ARM.exidx", "", "__exidx", "*(.ARM.exidx*)")
	}
	w.plain(".eh_frame_hdr")
	w.unwinding("ONLY_IF_RO")
}

func (w *scriptWriter) unwinding(constraint string) {
	w.text("  .eh_frame : ", constraint, " { KEEP(*(.eh_frame)) }\n",
		"  .gcc_except_table : ", constraint, " { *(.gcc_except_table .gcc_except_table.*) }\n")
}

// relro writes the data that only the loader changes, and the part of the GOT that it fills in lazily.
func (w *scriptWriter) relro() {
	if !w.cfg.OMagic {
		w.text("  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));\n")
	}
	w.unwinding("ONLY_IF_RW")
	w.text("  .tdata : { PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.* .gnu.linkonce.td.*) }\n")
	w.family(".tbss", " .gnu.linkonce.tb.* .tcommon")
	w.bounded(".preinit_array", "", "__preinit_array", "KEEP(*(.preinit_array))")
	// Start files that walk .ctors and .dtors themselves keep their end markers there.
	for _, names := range [...][2]string{{"init_array", ".ctors"}, {"fini_array", ".dtors"}} {
		array, old := names[0], names[1]
		w.bounded("."+array, "", "__"+array, "KEEP(*(SORT_BY_INIT_PRIORITY(."+array+".*) SORT_BY_INIT_PRIORITY("+old+".*)))\n"+
			"    KEEP(*(."+array+" EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o) "+old+"))")
	}
	w.text(`  .ctors : { KEEP(*(.ctors)) }
  .dtors : { KEEP(*(.dtors)) }
  .data.rel.ro (TYPE = SHT_PROGBITS) : { *(.data.rel.ro.local*) *(.data.rel.ro .data.rel.ro.* .bss.rel.ro) }
`)
	w.plain(".dynamic")
	lazy := !w.cfg.BindNow && w.arch.ID != target.ARM
	end := "0"
	if w.cfg.BindNow {
		w.text("  .got : { *(.got.plt) *(.igot.plt) *(.got) }\n")
	} else if lazy {
		w.plain(".got")
		reserved := strconv.Itoa(3 * w.arch.ID.PtrSize()) // these words of .got.plt are set at start-up
		end = "SIZEOF(.got.plt) >= " + reserved + " ? " + reserved + " : 0"
	}
	if !w.cfg.OMagic {
		w.text("  . = DATA_SEGMENT_RELRO_END(", end, ", .);\n")
	}
	if lazy {
		w.text("  .got.plt : { *(.got.plt) *(.igot.plt) }\n")
	} else if !w.cfg.BindNow {
		w.text("  .got : { *(.got.plt) *(.igot.plt) *(.got) }\n")
	}
}

func (w *scriptWriter) variables() {
	word := strconv.Itoa(w.arch.ID.PtrSize())
	if w.isARM() {
		w.text("  .data : { PROVIDE(__data_start = .); *(.data .data.* .gnu.linkonce.d.*) }\n")
	} else {
		w.family(".data", " .gnu.linkonce.d.*")
	}
	w.plain(".data1") // orphans of data come before it, and so before _edata
	w.mark("_edata")
	w.text("  PROVIDE(edata = .);\n  . = .;\n")
	w.mark("__bss_start")
	if w.isARM() {
		w.mark("__bss_start__")
	}
	w.text("  .bss : { *(.dynbss) *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON) . = ALIGN(. != 0 ? ", word, " : 1); }\n")
	if w.isARM() {
		w.mark("_bss_end__", "__bss_end__")
	}
	if w.arch.ID == target.X86_64 {
		const nextPage = " ALIGN(CONSTANT(MAXPAGESIZE)) + (. & (CONSTANT(MAXPAGESIZE) - 1))"
		w.family(".lbss", " LARGE_COMMON")
		w.text("  . = SEGMENT_START(\"ldata-segment\", ALIGN(8));\n",
			"  .lrodata", nextPage, " : { *(.lrodata .lrodata.*) }\n  .ldata", nextPage, " : { *(.ldata .ldata.*) }\n")
	}
	w.text("  . = ALIGN(", word, ");\n")
	if w.isARM() {
		w.mark("__end__")
	}
	w.mark("_end")
	w.text("  PROVIDE(end = .);\n")
	if !w.cfg.OMagic {
		w.text("  . = DATA_SEGMENT_END(.);\n")
	}
}
