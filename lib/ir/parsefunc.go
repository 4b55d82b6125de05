package ir

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

	"mc/lib/diag"
	"mc/lib/mem"
)

// bodyParser reads functions one after another. It gathers each in buffers that it keeps, then copies what it used.
type bodyParser struct {
	scanner
	file   *parser
	fn     Func
	instrs []Instr

	temps, labels nameTable
	labelUses     []labelUse // by the label's number in labels
}

type labelUse struct {
	block BlockID // -1 until defined
	first extent
}

// nameTable numbers names in the order that they first appear. Unlike a map, it is emptied at a cost that suits the
// next function, not the largest so far.
type nameTable struct {
	slots []int32 // a name's number plus one
	names []string
}

var nameSeed = maphash.MakeSeed()

func (t *nameTable) reset(expected int) {
	t.names = mem.Room(t.names, expected)
	t.resize(1 << bits.Len(uint(2*expected+1)))
}

func (t *nameTable) resize(size int) {
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	for i, name := range t.names {
		*t.slot(name) = int32(i + 1)
	}
}

func (t *nameTable) slot(name string) *int32 {
	for i := maphash.String(nameSeed, name); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == 0 || t.names[*slot-1] == name {
			return slot
		}
	}
}

func (t *nameTable) number(name string) int32 {
	if 2*len(t.names) >= len(t.slots) {
		t.resize(2 * len(t.slots))
	}
	slot := t.slot(name)
	if *slot == 0 {
		t.names = append(t.names, name)
		*slot = int32(len(t.names))
	}
	return *slot - 1
}

func (p *bodyParser) parse(file *parser, f *Func, body extent) *diag.Error {
	text := file.text[:body.end]
	// Each instruction takes a line and several bytes. Only a list of raw numbers outgrows the estimate.
	lines := min(strings.Count(text[body.start:], "\n"), (body.end-body.start)/8)
	blocks := min(strings.Count(text[body.start:], "\n@"), lines)
	p.scanner = scanner{source: file.source, text: text, end: body.start, joinLines: true}
	p.file, p.instrs, p.labelUses = file, make([]Instr, 0, lines), mem.Room(p.labelUses, blocks)
	p.fn = Func{
		Blocks: mem.Room(p.fn.Blocks, blocks), Consts: mem.Room(p.fn.Consts, lines), Symbols: p.fn.Symbols[:0], Args: p.fn.Args[:0],
	}
	p.temps.reset(lines)
	p.labels.reset(blocks)

	p.next()
	p.parameters(f)
	p.joinLines = false
	p.expect('{')
	for p.skipLines(); p.kind == '@'; {
		p.block()
	}
	if len(p.fn.Blocks) == 0 || p.kind != '}' {
		p.expected("a label")
	}
	p.resolveLabels()
	if p.err != nil {
		return p.err
	}
	f.Blocks, f.Temps, f.Consts = slices.Clone(p.fn.Blocks), slices.Clone(p.temps.names), slices.Clone(p.fn.Consts)
	f.Symbols, f.Args, f.Relocs = slices.Clone(p.fn.Symbols), slices.Clone(p.fn.Args), p.fn.Relocs
	return nil
}

func (p *bodyParser) skipLines() {
	for p.accept('\n') {
	}
}

func (p *bodyParser) endLine() {
	if p.kind != '\n' && p.kind != '}' {
		p.expected("the end of the line")
	}
	p.skipLines()
}

func (p *bodyParser) parameters(f *Func) {
	p.expect('(')
	for p.kind != ')' {
		if f.Variadic = p.accept(tokEllipsis); f.Variadic {
			break
		}
		t := p.file.typeName(&p.scanner)
		f.Params = append(f.Params, Arg{Type: t, Value: p.temp()})
		if !p.accept(',') {
			break
		}
	}
	p.expect(')')
}

func (p *bodyParser) temp() Value { return Value(p.temps.number(p.take('%', "a temporary")) + 1) }

// label returns a label's number, which stands for its block until resolveLabels.
func (p *bodyParser) label() BlockID {
	at := extent{p.start, p.end}
	n := p.labels.number(p.take('@', "a label"))
	if int(n) == len(p.labelUses) {
		p.labelUses = append(p.labelUses, labelUse{block: -1, first: at})
	}
	return BlockID(n)
}

func (p *bodyParser) resolveLabels() {
	for n, use := range p.labelUses {
		if use.block < 0 {
			p.failAt(use.first.start, use.first.end, "block @%s is not defined", p.labels.names[n])
		}
	}
	if p.err != nil {
		return
	}
	for b := range p.fn.Blocks {
		block := &p.fn.Blocks[b]
		for i, label := range block.Jump.Targets() {
			block.Jump.To[i] = p.labelUses[label].block
		}
		if block.Jump.Kind == NoJump && b+1 < len(p.fn.Blocks) {
			block.Jump = Jump{Kind: Jmp, To: [2]BlockID{BlockID(b + 1)}, Pos: p.fn.Blocks[b+1].Pos}
		}
	}
	for i := range p.fn.Args {
		if arg := &p.fn.Args[i]; arg.Type == Void {
			arg.From = p.labelUses[arg.From].block
		}
	}
}

func (p *bodyParser) block() {
	block, end := Block{Name: p.name, Pos: Pos(p.start)}, p.end
	label := p.label()
	if p.labelUses[label].block >= 0 {
		p.failAt(int(block.Pos), end, "block @%s is defined twice", block.Name)
	}
	p.labelUses[label].block = BlockID(len(p.fn.Blocks))
	first := len(p.instrs)
	for p.endLine(); p.kind != '@' && p.kind != '}' && p.kind != tokEnd && block.Jump.Kind == NoJump; p.endLine() {
		if block.Jump = p.jump(); block.Jump.Kind == NoJump {
			p.instruction()
		}
	}
	block.Instrs = slices.Clip(p.instrs[first:])
	p.fn.Blocks = append(p.fn.Blocks, block)
}

func (p *bodyParser) jump() Jump {
	j := Jump{Pos: Pos(p.start)}
	switch {
	case p.kind != tokWord:
	case p.acceptWord("jmp"):
		j.Kind, j.To[0] = Jmp, p.label()
	case p.acceptWord("jnz"):
		j.Kind, j.Value = Jnz, p.value()
		for i := range j.To {
			p.expect(',')
			j.To[i] = p.label()
		}
	case p.acceptWord("ret"):
		j.Kind = Ret
		if p.kind != '\n' && p.kind != '}' {
			j.Value = p.value()
		}
	case p.acceptWord("hlt"):
		j.Kind = Hlt
	}
	return j
}

func (p *bodyParser) instruction() {
	in := Instr{Pos: Pos(p.start)}
	if p.kind == '%' {
		in.Result = p.temp()
		p.expect('=')
		in.Type = p.file.typeName(&p.scanner)
	}
	op, known := opsByName[p.name]
	if p.kind != tokWord {
		p.expected("an instruction")
	} else if !known {
		p.fail("unknown instruction %q", p.name)
	}
	p.next()
	in.Op = op
	switch op {
	case Call, Syscall:
		if op == Call {
			in.Operands[0] = p.value()
		}
		p.arguments(&in)
	case Phi:
		in.First = int32(len(p.fn.Args))
		for more := true; more; more = p.accept(',') {
			from := p.label()
			p.fn.Args = append(p.fn.Args, Arg{From: from, Value: p.value()})
			in.Count++
		}
	case Raw:
		for p.raw(&in); p.accept(','); p.raw(&in) {
			p.instrs = append(p.instrs, in)
			in.Pos = Pos(p.start)
		}
	default:
		for i := range len(ops[op].operands) {
			if op == Dbgloc && i == 1 && p.kind != ',' {
				in.Operands[i] = p.fn.Int(0)
				break
			}
			if i > 0 {
				p.expect(',')
			}
			in.Operands[i] = p.value()
		}
	}
	p.instrs = append(p.instrs, in)
}

func (p *bodyParser) arguments(in *Instr) {
	in.First = int32(len(p.fn.Args))
	p.expect('(')
	for p.kind != ')' {
		arg := Arg{Type: Ellipsis}
		if !p.accept(tokEllipsis) {
			arg.Type = p.file.typeName(&p.scanner)
			arg.Value = p.value()
		}
		p.fn.Args = append(p.fn.Args, arg)
		in.Count++
		if !p.accept(',') {
			break
		}
	}
	p.expect(')')
}

func (p *bodyParser) raw(in *Instr) {
	in.Type = p.file.typeName(&p.scanner)
	in.Operands[0], in.First, in.Count = p.fn.Int(p.takeInt()), 0, 0
	if p.kind != tokWord {
		return
	}
	reloc := Reloc{Kind: p.take(tokWord, "")}
	reloc.Symbol = p.take('$', "a symbol")
	if p.accept('+') {
		reloc.Addend = p.takeInt()
	}
	in.First, in.Count = int32(len(p.fn.Relocs)), 1
	p.fn.Relocs = append(p.fn.Relocs, reloc)
}

func (p *bodyParser) value() Value {
	c := Const{Bits: p.bits}
	switch p.kind {
	case '%':
		return p.temp()
	case tokInt:
	case tokSingle:
		c.Kind = SingleConst
	case tokDouble:
		c.Kind = DoubleConst
	default:
		for ; p.kind == tokWord && (p.name == "thread" || p.name == "extern"); p.next() {
			c.Thread, c.Extern = c.Thread || p.name == "thread", c.Extern || p.name == "extern"
		}
		return p.fn.symbol(p.take('$', "a value"), c)
	}
	p.next()
	return p.fn.constant(c)
}
