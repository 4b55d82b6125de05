package ir

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// String returns the module as text. Parsing the text of a valid module gives one that means the same.
func (m *Module) String() string {
	p := printer{module: m}
	if m.Target != nil {
		p.printf("target %q\n", m.Target.String())
	}
	p.nameAggregates()
	for i := range m.Aggregates {
		p.aggregate(i)
	}
	for i := range m.Decls {
		p.linkage(&m.Decls[i].Linkage)
		p.printf("declare %s\n", symbolText(m.Decls[i].Name))
	}
	for _, d := range m.Data {
		p.data(d)
	}
	file := ""
	for _, f := range m.Funcs {
		if f.File != file {
			file = f.File
			p.printf("dbgfile %s\n", quote(file))
		}
		p.function(f)
	}
	return p.String()
}

type printer struct {
	strings.Builder
	module     *Module
	aggregates []string
	fn         *Func
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// separate writes a comma before every element of a list but the first.
func (p *printer) separate(i int) {
	if i > 0 {
		p.WriteString(", ")
	}
}

// AppendString appends text in quotation marks, with escapes for all but printable ASCII.
func AppendString(b []byte, text string) []byte {
	b = append(b, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, '\\', 'n')
		case c < ' ' || c > '~':
			b = append(b, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}

// AppendSymbol appends a symbol with its sigil, in quotation marks if its name needs them.
func AppendSymbol(b []byte, name string) []byte {
	b = append(b, '$')
	for i := range len(name) {
		if !isNameByte[name[i]] {
			return AppendString(b, name)
		}
	}
	return append(b, name...)
}

func quote(text string) string { return string(AppendString(nil, text)) }

func symbolText(name string) string { return string(AppendSymbol(nil, name)) }

// nameAggregates gives each type a name of its own: they all print first, where one could hide another.
func (p *printer) nameAggregates() {
	taken := map[string]bool{"": true}
	for i, a := range p.module.Aggregates {
		for taken[a.Name] {
			a.Name += "." + strconv.Itoa(i)
		}
		taken[a.Name] = true
		p.aggregates = append(p.aggregates, ":"+a.Name)
	}
}

func (p *printer) typeText(t Type) string {
	if t.IsAggregate() {
		return p.aggregates[t.Index()]
	}
	return typeNames[t]
}

func (p *printer) aggregate(index int) {
	a := &p.module.Aggregates[index]
	p.printf("type %s = ", p.aggregates[index])
	if a.Align != 0 {
		p.printf("align %d ", a.Align)
	}
	switch len(a.Variants) {
	case 0:
		p.printf("{ %d }", a.Size)
	case 1:
		p.fields(a.Variants[0])
	default:
		p.WriteString("{")
		for _, fields := range a.Variants {
			p.WriteString(" ")
			p.fields(fields)
		}
		p.WriteString(" }")
	}
	p.WriteString("\n")
}

func (p *printer) fields(fields []Field) {
	p.WriteString("{ ")
	for i, field := range fields {
		p.separate(i)
		p.WriteString(p.typeText(field.Type))
		if field.Count != 1 {
			p.printf(" %d", field.Count)
		}
	}
	p.WriteString(" }")
}

func (p *printer) linkage(l *Linkage) {
	for _, flag := range l.flags() {
		if *flag.set {
			p.printf("%s ", flag.word)
		}
	}
	if l.Section != "" {
		p.printf("section %s ", quote(l.Section))
		if l.SectionFlags != "" || l.SectionType != "" {
			p.printf("%s ", quote(l.SectionFlags))
		}
		if l.SectionType != "" {
			p.printf("%s ", quote(l.SectionType))
		}
	}
	if l.Align != 0 {
		p.printf("align %d ", l.Align)
	}
	if l.HasStack {
		p.printf("stack %d ", l.Stack)
	}
}

func (p *printer) data(d *Data) {
	linkage := d.Linkage
	linkage.Align = 0
	p.linkage(&linkage)
	p.printf("data %s = ", symbolText(d.Name))
	if d.Align != 0 {
		p.printf("align %d ", d.Align)
	}
	p.WriteString("{ ")
	for i, item := range d.Items {
		p.separate(i)
		switch item.Kind {
		case NumberItem:
			p.printf("%s %d", p.typeText(item.Type), item.Bits)
		case StringItem:
			p.printf("b %s", quote(item.Text))
		case AddressItem:
			p.printf("%s ", p.typeText(item.Type))
			p.address(item.Text, item.Bits)
		case ZeroItem:
			p.printf("z %d", item.Bits)
		}
	}
	p.WriteString(" }\n")
}

func (p *printer) address(symbol string, offset int64) {
	p.WriteString(symbolText(symbol))
	if offset != 0 {
		p.printf(" + %d", offset)
	}
}

func (p *printer) function(f *Func) {
	p.fn = f
	p.linkage(&f.Linkage)
	p.WriteString("function ")
	if f.Result != Void {
		p.printf("%s ", p.typeText(f.Result))
	}
	params := f.Params
	if f.Variadic {
		params = append(slices.Clip(params), Arg{Type: Ellipsis})
	}
	p.WriteString(symbolText(f.Name))
	p.arguments(params)
	p.WriteString(" {\n")
	for b := range f.Blocks {
		block := &f.Blocks[b]
		p.printf("@%s\n", block.Name)
		for i := range block.Instrs {
			p.instruction(&block.Instrs[i])
		}
		p.jump(&block.Jump)
	}
	p.WriteString("}\n")
}

func (p *printer) arguments(args []Arg) {
	p.WriteString("(")
	for i, arg := range args {
		p.separate(i)
		p.WriteString(p.typeText(arg.Type))
		if arg.Type != Ellipsis {
			p.printf(" %s", p.fn.valueText(arg.Value))
		}
	}
	p.WriteString(")")
}

func (p *printer) instruction(in *Instr) {
	f := p.fn
	p.WriteString("\t")
	if in.Result != 0 {
		p.printf("%s =%s ", f.valueText(in.Result), p.typeText(in.Type))
	}
	p.WriteString(in.Op.String())
	if in.Op == Raw {
		p.printf(" %s", p.typeText(in.Type))
	}
	for i, v := range in.Operands[:len(ops[in.Op].operands)] {
		p.operand(i, f.valueText(v))
	}
	switch {
	case in.Op == Phi:
		for i, arg := range f.List(in) {
			p.operand(i, "@"+f.Blocks[arg.From].Name+" "+f.valueText(arg.Value))
		}
	case in.Op.HasList():
		p.arguments(f.List(in))
	case in.Op == Raw && in.Count > 0:
		reloc := f.Relocs[in.First]
		p.printf(" %s ", reloc.Kind)
		p.address(reloc.Symbol, reloc.Addend)
	}
	p.WriteString("\n")
}

func (p *printer) operand(i int, text string) {
	if i > 0 {
		p.WriteString(",")
	}
	p.WriteString(" " + text)
}

func (p *printer) jump(j *Jump) {
	f := p.fn
	switch {
	case j.Kind == Jmp:
		p.printf("\tjmp @%s\n", f.Blocks[j.To[0]].Name)
	case j.Kind == Jnz:
		p.printf("\tjnz %s, @%s, @%s\n", f.valueText(j.Value), f.Blocks[j.To[0]].Name, f.Blocks[j.To[1]].Name)
	case j.Kind == Ret && j.Value != 0:
		p.printf("\tret %s\n", f.valueText(j.Value))
	case j.Kind == Ret:
		p.WriteString("\tret\n")
	case j.Kind == Hlt:
		p.WriteString("\thlt\n")
	}
}

func (f *Func) valueText(v Value) string {
	if v.IsTemp() {
		return "%" + f.Temps[v.Index()]
	}
	c := f.Consts[v.Index()]
	single, double := float64(math.Float32frombits(uint32(c.Bits))), math.Float64frombits(uint64(c.Bits))
	switch {
	case c.Kind == SymbolConst:
		text := symbolText(f.Symbols[c.Bits])
		if c.Thread {
			text = "thread " + text
		}
		if c.Extern {
			text = "extern " + text
		}
		return text
	case c.Kind == SingleConst && !math.IsNaN(single):
		return "s_" + strconv.FormatFloat(single, 'g', -1, 32)
	case c.Kind == DoubleConst && !math.IsNaN(double):
		return "d_" + strconv.FormatFloat(double, 'g', -1, 64)
	}
	return strconv.FormatInt(c.Bits, 10) // which keeps a NaN's payload
}
