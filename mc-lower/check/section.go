package check

import (
	"math"
	"strings"

	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/source"
)

// The Mach-O section flags that #section understands.
const (
	sectionCode     = 0x80000400 // either bit
	sectionTypeMask = 0xff
	sectionZeroFill = 1
	maxLog2Align    = 16
)

// sections settles each named section from its name, its flags and what it holds.
func (c *Checker) sections() {
	byName := map[string]*ast.Section{}
	stated := map[*ast.Section]bool{}
	var placed []*ast.Decl
	for _, d := range c.Decls {
		s := d.Section
		if s == nil || d.Kind > ast.VarDecl || !d.IsDefinition() {
			continue
		}
		placed = append(placed, d)
		if byName[s.Name] == nil {
			byName[s.Name] = &ast.Section{}
		}
		whole := byName[s.Name]
		if !stated[s] {
			stated[s] = true
			d.Align = c.sectionDirective(s, whole)
		}
		whole.Code = whole.Code || d.Kind == ast.FuncDecl
		readOnly := s.TextSegment || hasPrefix(s.Name, ".text") || hasPrefix(s.Name, ".rodata")
		whole.Writable = whole.Writable || d.Kind == ast.VarDecl && !d.Has(ast.ReadOnly) && !readOnly
	}
	for _, d := range placed {
		s, whole := d.Section, byName[d.Section.Name]
		s.Code, s.Writable, s.ZeroFilled = whole.Code, whole.Writable && !whole.Code || whole.ZeroFilled, whole.ZeroFilled
		if s.ZeroFilled && (d.Kind == ast.FuncDecl || d.Init != nil && d.Init.Op != ast.Bad && !d.Init.IsZero()) {
			c.errors.Add(d.Span, source.BadDeclaration, "section %s is zero-filled, so it cannot hold %s", s.Name, c.Text(d.Name)).
				Note(s.Span, "the section is chosen here")
		} else if s.Code && whole.Writable && d.Kind == ast.VarDecl && !d.Has(ast.ReadOnly) {
			c.errors.Add(d.Span, source.BadDeclaration, "section %s holds code, so %s must be const", s.Name, c.Text(d.Name)).
				Note(s.Span, "the section is chosen here")
		}
	}
}

// hasPrefix reports whether a section has the given name, alone or before a further dot.
func hasPrefix(name, prefix string) bool {
	return name == prefix || strings.HasPrefix(name, prefix+".")
}

// sectionDirective adds what one directive says to what is known of the whole section,
// and returns the alignment that it asks for, or zero.
func (c *Checker) sectionDirective(s, whole *ast.Section) (align int64) {
	c.system = false
	flags := int64(0)
	if s.Flags != nil {
		flags = c.integerConstant(s.Flags, "a section's flags", math.MaxUint32)
	}
	if s.Log2Align != nil {
		align = 1 << c.integerConstant(s.Log2Align, "the logarithm of an alignment", maxLog2Align)
	}
	whole.Code = whole.Code || flags&sectionCode != 0 || !s.TextSegment && hasPrefix(s.Name, ".text")
	whole.ZeroFilled = whole.ZeroFilled || flags&sectionTypeMask == sectionZeroFill || hasPrefix(s.Name, ".bss")
	isArray := hasPrefix(s.Name, ".init_array") || hasPrefix(s.Name, ".fini_array") || hasPrefix(s.Name, ".preinit_array")
	switch {
	case s.Name == "" || strings.ContainsRune(s.Name, 0):
		c.errors.Add(s.Span, source.BadDirective, "this is not a name that a section can have")
	case hasPrefix(s.Name, ".tdata") || hasPrefix(s.Name, ".tbss"):
		c.errors.Add(s.Span, source.BadDirective, "there are no thread-local variables")
	case isArray && c.Target.OS == target.MELF:
		c.errors.Add(s.Span, source.WrongTarget, "%s has no %s: its programs use init and fini", c.Target, s.Name)
	}
	return align
}
