package compile

import (
	"debug/elf"

	"mc/lib/ir"
	"mc/lib/target"
	"mc/mc-as/mach"
	"mc/mc-as/object"
	"mc/mc-as/ssa"
)

// symbol is a name that the module defines, declares or uses.
type symbol struct {
	*ir.Decl
	defined bool
	thread  bool
	uses    int32 // in the IR
	entry   object.SymbolID
	listed  bool // in the object, as entry
}

// symbols numbers the names. The functions come first, so a function's number is also its symbol's.
type symbols struct {
	all     []symbol
	numbers map[string]int32
	ofData  []int32 // beside the module's data
}

func (s *symbols) add(d *ir.Decl, defined bool) int32 {
	n, known := s.numbers[d.Name]
	if !known {
		n = int32(len(s.all))
		s.numbers[d.Name], s.all = n, append(s.all, symbol{Decl: d, defined: defined, thread: d.Thread})
	}
	return n
}

// number returns the number of a symbol. One that is new must be defined elsewhere.
func (s *symbols) number(name string) int32 {
	n, known := s.numbers[name]
	if !known {
		n = s.add(&ir.Decl{Name: name}, false)
	}
	return n
}

// use counts a use of a symbol, and returns its number.
func (s *symbols) use(name string) int32 {
	n := s.number(name)
	s.all[n].uses++
	return n
}

func (c *compiler) numberSymbols() error {
	m := c.module
	likely := 2*len(m.Funcs) + len(m.Data) + len(m.Decls)
	c.numbers, c.all, c.ofData = make(map[string]int32, likely), make([]symbol, 0, likely), make([]int32, len(m.Data))
	c.funcs = make([]function, len(m.Funcs), len(m.Funcs)+1)
	for i, f := range m.Funcs {
		c.add(&f.Decl, true)
		c.funcs[i].Func = f
	}
	if err := c.addHelpers(); err != nil {
		return err
	}
	for i, d := range m.Data {
		c.ofData[i] = c.add(&d.Decl, true)
	}
	for i := range m.Decls {
		c.add(&m.Decls[i], false)
	}
	for i := range c.funcs {
		c.numberUses(&c.funcs[i])
	}
	for _, d := range m.Data {
		for i := range d.Items {
			if d.Items[i].Kind != ir.AddressItem {
				continue
			}
			if n := c.use(d.Items[i].Text); c.all[n].thread {
				c.fail(&d.Decl, "holds the address of the thread-local $%s, which is not a constant", d.Items[i].Text)
			} else if int(n) < len(c.funcs) {
				c.funcs[n].needed = true
			}
		}
	}
	return nil
}

func (c *compiler) numberUses(f *function) {
	for _, constant := range f.Consts {
		if constant.Kind != ir.SymbolConst {
			continue
		}
		n := c.use(f.Symbols[constant.Bits])
		s := &c.all[n]
		if s.thread != constant.Thread && (s.uses > 1 || s.thread) {
			c.fail(&f.Decl, "disagrees with other code on whether $%s is thread-local", s.Name)
		}
		if s.thread = constant.Thread; s.thread && c.isMELF() {
			c.fail(&f.Decl, "uses the thread-local $%s, and MELF has no threads", s.Name)
		}
		if int(n) < len(c.funcs) {
			f.mentions = append(f.mentions, n)
		}
	}
	for _, reloc := range f.Relocs {
		if n := c.use(reloc.Symbol); int(n) < len(c.funcs) {
			c.funcs[n].needed = true
		}
	}
}

// Reference returns the number of a symbol that the module uses, and the way for code to reach it.
func (c *compiler) Reference(name string) (int32, ssa.Access) {
	n := c.numbers[name]
	s := &c.all[n]
	inside := s.defined && !s.Common && (!c.options.PIC || !s.Global()) || s.Hidden && (s.defined || !s.Weak)
	switch {
	case s.thread && c.options.PIC:
		return n, ssa.GeneralDynamic
	case s.thread && inside:
		return n, ssa.LocalExec
	case s.thread:
		return n, ssa.InitialExec
	case inside:
		return n, ssa.Direct
	}
	return n, ssa.Indirect
}

// isReplaceable reports whether a definition that means something else may take this one's place, at link time or,
// in a shared object, at run time.
func (c *compiler) isReplaceable(d *ir.Decl) bool {
	return d.Weak || c.options.PIC && !c.isMELF() && d.Global() && !d.Hidden && !d.Comdat
}

// symbolAlign knows only of data that no other definition can replace.
func (c *compiler) symbolAlign(n int64) int64 {
	s := &c.all[n]
	if !s.defined || int(n) < len(c.funcs) || s.Weak || s.Comdat || s.Common || c.options.PIC && s.Global() && !s.Hidden {
		return 1
	}
	return c.defaultAlign(s.Decl, namedKind(s.Decl, data))
}

// RawReloc returns the ELF type of the relocation that a raw number asks for.
func (c *compiler) RawReloc(reloc ir.Reloc, number int64, size int) (uint32, error) {
	kind, _, err := c.set.RawReloc(reloc.Kind, number, size)
	return kind, err
}

// entry returns the object's symbol for one of the module's, or one that code generation adds.
// This is the export policy of every target. What is defined elsewhere is listed only once something refers to it.
func (c *compiler) entry(n int32) object.SymbolID {
	switch {
	case n == mach.GOTSymbol:
		n = c.number("_GLOBAL_OFFSET_TABLE_")
	case n == mach.TLSSymbol && c.file.Target.Arch == target.I386:
		n = c.number("___tls_get_addr")
	case n == mach.TLSSymbol:
		n = c.number("__tls_get_addr")
	}
	s := &c.all[n]
	if s.listed {
		return s.entry
	}
	entry := object.Symbol{Name: s.Name}
	if s.Weak || s.Comdat {
		entry.Bind = elf.STB_WEAK
	} else if s.Global() || !s.defined {
		entry.Bind = elf.STB_GLOBAL
	}
	if s.Hidden {
		entry.Visibility = elf.STV_HIDDEN
	}
	switch {
	case s.thread:
		entry.Type = elf.STT_TLS
	case int(n) < len(c.funcs):
		entry.Type = elf.STT_FUNC
	case s.defined:
		entry.Type = elf.STT_OBJECT
	}
	s.entry, s.listed = c.file.AddSymbol(entry), true
	return s.entry
}
