package link

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/mc-ld/config"
)

func (l *linker) definedHere(name string) symID {
	if id := l.names.Find(name); l.states[id].rank > sharedDef && !l.relocatable() {
		return id
	}
	return 0
}

func (l *linker) initSymbol() symID { return l.definedHere(cmp.Or(l.cfg.Init, "_init")) }
func (l *linker) finiSymbol() symID { return l.definedHere(cmp.Or(l.cfg.Fini, "_fini")) }

func (l *linker) sizeDynamicSection() {
	if !l.dynamic {
		return
	}
	if !l.cfg.NoInterpreter && l.cfg.MELF == nil && l.executable() {
		l.fillWith(l.made.interp, []byte(cmp.Or(l.cfg.Interpreter, l.arch.Interpreter)+"\x00"))
	}
	l.fill(l.made.dynamic, l.dynamicSize(), func(out []byte) {
		for i, d := range l.dynamicTags() {
			l.enc.PutWord(out[2*i*l.enc.WordSize():], uint64(d.Tag))
			l.enc.PutWord(out[(2*i+1)*l.enc.WordSize():], d.Val)
		}
	})
}

// dynamicSize is final once sections are placed.
func (l *linker) dynamicSize() uint64 {
	return uint64(len(l.dynamicTags())+1+l.cfg.SpareDynamicTags) * 2 * l.word()
}

// dynamicTags returns the dynamic section as things stand.
func (l *linker) dynamicTags() []elf.Dyn64 {
	cfg, m := l.cfg, &l.made
	tags := make([]elf.Dyn64, 0, 48)
	add := func(tag elf.DynTag, value uint64) { tags = append(tags, elf.Dyn64{Tag: int64(tag), Val: value}) }
	addIfSet := func(tag elf.DynTag, value uint64) {
		if value != 0 {
			add(tag, value)
		}
	}
	addText := func(tag elf.DynTag, texts ...string) {
		for _, text := range texts {
			addIfSet(tag, uint64(l.dynstr.add(text)))
		}
	}
	// addTable reports whether the table is in the output.
	addTable := func(tag elf.DynTag, id secID) bool {
		if l.secs[id].Live {
			add(tag, l.addr(id))
		}
		return l.secs[id].Live
	}
	for _, f := range l.needed {
		addText(elf.DT_NEEDED, f.shared.soname)
	}
	addText(elf.DT_SONAME, cfg.Soname)
	addText(elf.DT_AUXILIARY, cfg.Auxiliary...)
	addText(elf.DT_FILTER, cfg.Filters...)
	addText(elf.DT_AUDIT, strings.Join(cfg.Audit, ":"))
	auditors := slices.Clone(cfg.DepAudit)
	for _, f := range l.needed {
		if f.shared.audit != "" && !slices.Contains(auditors, f.shared.audit) {
			auditors = append(auditors, f.shared.audit)
		}
	}
	addText(elf.DT_DEPAUDIT, strings.Join(auditors, ":"))
	var rpaths []string
	for _, dir := range cfg.Rpaths {
		if !slices.Contains(rpaths, dir) {
			rpaths = append(rpaths, dir)
		}
	}
	if cfg.OldDtags {
		addText(elf.DT_RPATH, strings.Join(rpaths, ":"))
	} else {
		addText(elf.DT_RUNPATH, strings.Join(rpaths, ":"))
	}
	if id := l.initSymbol(); id != 0 {
		add(elf.DT_INIT, l.syms[id].addr)
	}
	if id := l.finiSymbol(); id != 0 {
		add(elf.DT_FINI, l.syms[id].addr)
	}
	for _, out := range l.layout.Outputs {
		switch out.Type {
		case elf.SHT_PREINIT_ARRAY:
			add(elf.DT_PREINIT_ARRAY, out.Addr)
			add(elf.DT_PREINIT_ARRAYSZ, out.Size)
		case elf.SHT_INIT_ARRAY:
			add(elf.DT_INIT_ARRAY, out.Addr)
			add(elf.DT_INIT_ARRAYSZ, out.Size)
		case elf.SHT_FINI_ARRAY:
			add(elf.DT_FINI_ARRAY, out.Addr)
			add(elf.DT_FINI_ARRAYSZ, out.Size)
		}
	}
	addTable(elf.DT_HASH, m.hash)
	addTable(elf.DT_GNU_HASH, m.gnuHash)
	addTable(elf.DT_STRTAB, m.dynstr)
	addTable(elf.DT_SYMTAB, m.dynsym)
	add(elf.DT_STRSZ, l.secs[m.dynstr].Size)
	add(elf.DT_SYMENT, uint64(l.enc.SymbolSize()))
	if l.executable() {
		add(elf.DT_DEBUG, 0)
	}
	addTable(elf.DT_PLTGOT, m.gotPLT)
	table, size, entry, count := elf.DT_REL, elf.DT_RELSZ, elf.DT_RELENT, elf.DT_RELCOUNT
	if l.arch.Rela {
		table, size, entry, count = elf.DT_RELA, elf.DT_RELASZ, elf.DT_RELAENT, elf.DT_RELACOUNT
	}
	if addTable(elf.DT_JMPREL, m.relPLT) {
		add(elf.DT_PLTRELSZ, l.secs[m.relPLT].Size)
		add(elf.DT_PLTREL, uint64(table))
	}
	if addTable(table, m.relDyn) {
		add(size, l.secs[m.relDyn].Size)
		add(entry, uint64(l.enc.RelocSize(l.arch.Rela)))
		addIfSet(count, uint64(l.relativeCount))
	}
	if addTable(elffile.TagRELR, m.relr) {
		add(elffile.TagRELRSize, l.secs[m.relr].Size)
		add(elffile.TagRELREntry, l.word())
	}
	if addTable(elf.DT_VERDEF, m.verdef) {
		add(elf.DT_VERDEFNUM, uint64(m.all[m.verdef].info))
	}
	if addTable(elf.DT_VERNEED, m.verneed) {
		add(elf.DT_VERNEEDNUM, uint64(m.all[m.verneed].info))
	}
	addTable(elf.DT_VERSYM, m.versym)
	flags, flags1 := elf.DynFlag(cfg.Flags), elf.DynFlag1(cfg.Flags1)
	if l.textReloc != nil {
		add(elf.DT_TEXTREL, 0)
		flags |= elf.DF_TEXTREL
	}
	if cfg.BindNow {
		flags, flags1 = flags|elf.DF_BIND_NOW, flags1|elf.DF_1_NOW
	}
	if cfg.Kind == config.Shared && cfg.Symbolic == config.SymbolicAll && l.exportList == nil {
		add(elf.DT_SYMBOLIC, 0)
		flags |= elf.DF_SYMBOLIC
	}
	if cfg.Kind == config.Shared && l.staticTLS {
		flags |= elf.DF_STATIC_TLS
	}
	if cfg.Kind == config.PIE {
		flags1 |= elf.DF_1_PIE
	}
	addIfSet(elf.DT_FLAGS, uint64(flags))
	addIfSet(elf.DT_FLAGS_1, uint64(flags1))
	return append(tags, l.archTags()...)
}
