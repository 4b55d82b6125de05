package check

import (
	"slices"
	"strings"

	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
)

// relocation is a kind that reloc can name, on one architecture.
type relocation struct {
	name   string
	irName string
	addend int64 // from the place to where the processor counts from
}

// rawCode describes each architecture's raw code.
var rawCode = [...]struct {
	unit        int // the size of what emit places
	relocations []relocation
}{
	target.X86_64: {1, []relocation{
		{"BRANCH32", "R_X86_64_PLT32", -4}, {"PCREL32", "R_X86_64_PC32", -4}, {"GOTPCREL32", "R_X86_64_GOTPCREL", -4},
	}},
	target.I386: {1, []relocation{{"BRANCH32", "R_386_PC32", -4}, {"PCREL32", "R_386_PC32", -4}, {"ABS32", "R_386_32", 0}}},
	target.AArch64: {4, []relocation{
		{"BRANCH26", "BRANCH26", 0}, {"PAGE21", "PAGE21", 0}, {"PAGEOFF12", "PAGEOFF12", 0},
	}},
	target.ARM: {4, []relocation{
		{"BRANCH24", "R_ARM_JUMP24", -8}, {"MOVW", "R_ARM_MOVW_ABS_NC", 0}, {"MOVT", "R_ARM_MOVT_ABS", 0},
		{"ABS32", "R_ARM_ABS32", 0}, {"PCREL32", "R_ARM_REL32", 0},
	}},
}

// relocatedSize is the size of a word that has a relocation, on every architecture.
const relocatedSize = 4

// armCall is the top byte of an unconditional bl, which takes a relocation of its own.
const armCall = 0xeb

// pendingReloc is a reloc that waits for its word.
type pendingReloc struct {
	at   source.Span
	word ast.Word
}

// expansion is a call of an #opcode.
type expansion struct {
	params, arguments []*ast.Node
}

// argument returns the value of a parameter, or nil if there is none of that name or no expansion.
func (e *expansion) argument(name scan.Name) *ast.Node {
	if e != nil {
		if i := slices.IndexFunc(e.params, func(p *ast.Node) bool { return p.Name == name }); i >= 0 {
			return e.arguments[i]
		}
	}
	return nil
}

// isOnlyRaw reports whether a function's body, not yet checked, is raw code and nothing else.
func (c *Checker) isOnlyRaw(body *ast.Node) bool {
	isOther := func(n *ast.Node) bool {
		if n.Op != ast.Call {
			return true
		}
		d := c.global(n.X)
		return (d == nil || d.Kind != ast.OpcodeDecl) && !c.builtin(n.X).isRaw
	}
	return len(body.List) > 0 && body.X == nil && !slices.ContainsFunc(body.List, isOther)
}

// rawOperand checks that n is a constant integer.
func (c *Checker) rawOperand(n *ast.Node) bool {
	c.value(n)
	if n.Op != ast.Bad && (n.Op != ast.Const || !n.Type.IsInteger()) {
		c.notConstant(n, "raw code is made of constant integers")
	}
	return n.Op != ast.Bad
}

func (c *Checker) emit(n *ast.Node) {
	var words []ast.Word
	for _, operand := range n.List {
		word := ast.Word{Size: rawCode[c.Target.Arch].unit}
		if c.reloc != nil {
			word, c.reloc = c.reloc.word, nil
		}
		if !c.rawOperand(operand) {
			continue
		}
		word.Bits = operand.Value & (1<<(8*word.Size) - 1)
		if word.Reloc == "R_ARM_JUMP24" && word.Bits>>24 == armCall {
			word.Reloc = "R_ARM_CALL"
		}
		if bits := 8 * word.Size; operand.Value != word.Bits && int64(operand.Value)>>(bits-1) != -1 {
			c.errors.Add(n.Span, source.WrongTarget, "%#x does not fit in %d bits, the unit of raw code on %s", operand.Value, bits, c.Target)
		}
		words = append(words, word)
	}
	c.setRaw(n, words)
}

func (c *Checker) setRaw(n *ast.Node, words []ast.Word) {
	n.Op, n.Type, n.X, n.List, n.Value = ast.Raw, c.Void, nil, nil, uint64(len(c.fn.Raw))
	c.fn.Raw = append(c.fn.Raw, words)
}

func (c *Checker) expandOpcode(n *ast.Node, d *ast.Decl) {
	switch {
	case c.opcode != nil:
		c.fail(n, source.BadRawCode, "an #opcode is a number, and cannot call another")
		return
	case len(n.List) != len(d.Members):
		c.fail(n, source.WrongArguments, "%s takes %s, not %d", c.Text(d.Name), plural(len(d.Members), "argument"), len(n.List)).
			Note(d.Span, "it is defined here")
		return
	}
	for _, argument := range n.List {
		c.rawOperand(argument)
	}
	c.opcode = &expansion{d.Members, n.List}
	n.List = c.arena.Clone(d.Init).List
	c.emit(n)
	c.opcode = nil
}

func (c *Checker) relocate(n *ast.Node) {
	c.requireRelocUsed()
	kind, symbol, addend := n.List[0], n.List[1], n.List[2:]
	c.setRaw(n, nil)
	r, known := c.relocation(kind)
	c.value(symbol)
	if symbol.Op != ast.String || symbol.Value != 0 || c.Strings[symbol.Name] == "" || strings.Contains(c.Strings[symbol.Name], "\x00") {
		c.fail(symbol, source.BadRawCode, "reloc takes the symbol's name as a string")
		return
	}
	if len(addend) > 0 && c.rawOperand(addend[0]) {
		r.addend += int64(addend[0].Value)
	}
	if known {
		c.reloc = &pendingReloc{n.Span, ast.Word{Size: relocatedSize, Reloc: r.irName, Symbol: c.symbolNamed(c.Strings[symbol.Name]), Addend: r.addend}}
	}
}

// symbolNamed returns the symbol that raw code means by a name, which may have Mach-O's leading underscore.
func (c *Checker) symbolNamed(name string) string {
	for _, spelling := range []string{name, strings.TrimPrefix(name, "_")} {
		if d := c.Lookup(c.Names.Find(spelling), c.system); d != nil && d.Kind <= ast.VarDecl {
			d.Use()
			return d.Symbol
		}
	}
	return name
}

func (c *Checker) relocation(kind *ast.Node) (r relocation, known bool) {
	named := func(r relocation) bool { return kind.Op == ast.Name && r.name == c.Text(kind.Name) }
	var names []string
	for _, r := range rawCode[c.Target.Arch].relocations {
		if named(r) {
			return r, true
		}
		names = append(names, r.name)
	}
	code := source.BadRawCode
	for _, other := range rawCode {
		if slices.ContainsFunc(other.relocations, named) {
			code = source.WrongTarget
		}
	}
	c.fail(kind, code, "%s has no such relocation; it has %s", c.Target, strings.Join(names, ", "))
	return r, false
}

func (c *Checker) requireRelocUsed() {
	if c.reloc != nil {
		c.errors.Add(c.reloc.at, source.BadRawCode, "the next statement must emit the word that this relocates")
		c.reloc = nil
	}
}
