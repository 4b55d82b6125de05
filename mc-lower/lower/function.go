package lower

import (
	"fmt"
	"slices"
	"strconv"

	"mc/lib/ir"
	"mc/lib/mem"
	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// maxFrame is the most stack that one function's variables and temporaries may take, in bytes.
const maxFrame = 16 << 20

// Lowerer lowers one function at a time. Each goroutine has its own.
type Lowerer struct {
	*Unit
	emitter
	errors    *source.Errors
	typeNames map[*types.Type]string
	output    []byte // finished functions are cut from this

	fn         *ast.Func
	file       *source.File
	slots      emitter // the allocs, which go first
	cold       []byte  // the blocks that seldom run, which go last
	frame      int64
	outgoing   int64   // the most that one call passes
	locals     []value // the variable, or its address
	loops      []loop
	arguments  []argument // of the calls being evaluated
	old        location   // of the Assign being evaluated
	varargs    value
	aggregates []*types.Type
}

// NewLowerer returns a lowerer that reports to errors.
func (u *Unit) NewLowerer(errors *source.Errors) *Lowerer {
	return &Lowerer{Unit: u, errors: errors, typeNames: map[*types.Type]string{}}
}

// Function is the IR of a function.
type Function struct {
	text       []byte
	aggregates []*types.Type // that it names
}

// Func lowers a function that has passed every check.
func (l *Lowerer) Func(fn *ast.Func) Function {
	d := fn.Decl
	l.emitter, l.slots = emitter{text: l.text[:0], open: true}, emitter{text: l.slots.text[:0], open: true}
	l.fn, l.file, l.cold, l.frame, l.outgoing, l.aggregates = fn, l.Files.At(d.Pos), l.cold[:0], 0, 0, nil
	l.locals = slices.Grow(l.locals[:0], fn.Locals)[:fn.Locals]

	l.header()
	header := len(l.text)
	if fn.OnlyRaw {
		l.deliver(fn.Body, destination{})
		l.end([...]string{"ret", "hlt"}[bit(d.Type == l.Never)])
	} else {
		l.receive()
		l.deliver(fn.Body, destination{returns: true})
		l.locate(fn.Body.ClosingBrace())
		l.ret(value{})
	}
	if l.frame += l.outgoing; l.frame > maxFrame {
		l.errors.Add(d.Span, source.OverLimit, "%s needs a frame of %d bytes, and the limit is 16 MiB; make large arrays global", l.Text(d.Name), l.frame)
	}

	const chunk, ending = 4 << 20, "}\n"
	if size := len(l.text) + len(l.slots.text) + len(l.cold) + len(ending); size > cap(l.output)-len(l.output) {
		l.output = mem.Large[byte](max(size, min(2*cap(l.output), chunk), 4096))[:0]
	}
	start := len(l.output)
	for _, part := range [][]byte{l.text[:header], l.slots.text, l.text[header:], l.cold, []byte(ending)} {
		l.output = append(l.output, part...)
	}
	return Function{l.output[start:], l.aggregates}
}

// header writes the function's first line, and the label of its first block.
func (l *Lowerer) header() {
	fn, d := l.fn, l.fn.Decl
	l.put("\n")
	if l.hasLines() {
		l.text = append(ir.AppendString(append(l.text, "dbgfile "...), l.file.Name), '\n')
	}
	linked := l.linkedAs(fn)
	l.text = l.appendLinkage(l.text, linked)
	if d.Align != 0 {
		l.text = fmt.Appendf(l.text, "align %d ", d.Align)
	}
	if d.Stack != nil {
		l.text = fmt.Appendf(l.text, "stack %d ", d.Stack.Value)
	}
	if d.Has(ast.Naked) || fn.OnlyRaw && d.Symbol == "_start" {
		l.put("naked ")
	} else if d.Type == l.Never || l.hasLines() { // a debugger sees only the calls that remain
		l.put("noinline ")
	}
	l.put("function ")
	if result := l.resultType(d); result.Size > 0 {
		l.putType(result)
		l.put(" ")
	}
	l.putValue(value{kind: symbol, name: linked.Symbol})
	l.put("(")
	separator := ""
	for i, param := range fn.Params {
		if t := l.paramType(d, i); t.Size > 0 {
			l.put(separator)
			l.putType(t)
			l.put(" ")
			l.putValue(l.incoming(param, t))
			separator = ", "
		}
	}
	if d.Variadic {
		l.put(separator + "...")
	}
	l.put(") {\n@start\n")
}

// linkedAs returns the declaration whose symbol and linkage a function gets. That is its own, unless the target has
// a helper to enter a compiled _start through.
func (u *Unit) linkedAs(fn *ast.Func) *ast.Decl {
	switch d := fn.Decl; {
	case u.startHelper == nil:
	case d == u.startHelper && u.wrappedStart != nil:
		return u.wrappedStart
	case d.Symbol == "_start" && !fn.OnlyRaw && !d.Has(ast.Static) && u.Target.OS == target.Linux:
		u.wrappedStart = d
		u.startHelper.Use() // so it is compiled in a later wave
		return &ast.Decl{Symbol: u.startHelper.Symbol + ".body", Modifiers: ast.Static, Body: d.Body, Section: d.Section}
	}
	return fn.Decl
}

// resultType returns what a function returns underneath.
func (u *Unit) resultType(d *ast.Decl) *types.Type {
	if d.IsEntry {
		return u.I32
	}
	return d.Type
}

// paramType returns what a parameter is underneath.
func (u *Unit) paramType(d *ast.Decl, i int) *types.Type {
	if i == 0 && d.IsEntry {
		return u.I32
	}
	return d.Params[i]
}

func (l *Lowerer) putType(t *types.Type) {
	if !t.IsAggregate() {
		l.text = append(l.text, byte(l.classOf(t)))
		return
	}
	l.put(":")
	l.put(typeName(t, l.typeNames))
	if n := len(l.aggregates); n == 0 || l.aggregates[n-1] != t {
		l.aggregates = append(l.aggregates, t)
	}
}

// inMemory reports whether a local is reached through its address.
func inMemory(local *ast.Local) bool { return local.InMemory || local.Type.IsAggregate() }

// variableFor returns the IR's variable for a local: the local itself, or else its address.
func (l *Lowerer) variableFor(local *ast.Local) value {
	v := value{kind: variable, class: l.classOf(local.Type), name: l.Text(local.Name), number: int64(local.Repeat)}
	if local.Name == 0 {
		v.name = "tmp."
	}
	if local.InMemory {
		v.class = l.pointer
	}
	l.locals[local.Index] = v
	return v
}

// incoming returns the variable that a parameter arrives in, with the type passed.
func (l *Lowerer) incoming(param *ast.Local, passed *types.Type) value {
	v := l.variableFor(param)
	if !passed.IsAggregate() && (param.InMemory || passed != param.Type) {
		v.name, v.class = v.name+".in", l.classOf(passed)
	}
	return v
}

// receive moves the parameters to where the body expects them.
func (l *Lowerer) receive() {
	l.locate(l.fn.Decl.Span)
	for i, param := range l.fn.Params {
		passed := l.paramType(l.fn.Decl, i)
		switch v := l.incoming(param, passed); {
		case passed.Size == 0:
			l.allocate(param)
		case !passed.IsAggregate():
			if arrived := l.fromC(v, passed, param.Type); arrived != l.locals[param.Index] {
				l.write(l.allocate(param), arrived)
			}
		}
	}
	if l.fn.Decl.Variadic {
		const largestVaList = 32
		l.varargs = l.slot(value{kind: variable, class: l.pointer, name: "va.list"}, largestVaList, 8)
		l.do("vastart", l.varargs)
	}
}

// fromC turns a value that C passed as one type into the declared one. C need not have extended a small integer.
func (l *Lowerer) fromC(v value, passed, declared *types.Type) value {
	switch {
	case declared.IsInteger() && declared.Size < 4:
		return l.op(word, extensions[l.storageOf(declared)][bit(declared.Signed)], v)
	case declared.Size > passed.Size:
		return l.op(long, "extsw", v)
	}
	return v
}

// allocate gives a local its storage.
func (l *Lowerer) allocate(local *ast.Local) location {
	v, t := l.variableFor(local), local.Type
	if inMemory(local) {
		l.slot(v, t.Size, alignOf(t, local.RawArray))
	}
	return l.locationOf(local)
}

// alignOf returns a variable's alignment. A raw array may be used for anything, so it gets the most that could help.
func alignOf(t *types.Type, rawArray bool) int64 {
	switch {
	case t.Kind == types.Array && t.Size >= 16:
		return 16
	case rawArray:
		return 8
	}
	return t.Align
}

// slot makes v the address of some of the frame.
func (l *Lowerer) slot(v value, size, align int64) value {
	l.frame += size
	l.slots.opTo(v, "alloc"+strconv.FormatInt(max(align, 4), 10), constant(max(size, 1)))
	return v
}

// scratch returns a new place in the frame.
func (l *Lowerer) scratch(t *types.Type) location {
	return location{base: l.slot(l.newTemp(l.pointer), t.Size, t.Align), typ: t}
}

// ret returns a value, or nothing if v is the zero value.
func (l *Lowerer) ret(v value) {
	switch d := l.fn.Decl; {
	case d.Type == l.Never:
		l.end("hlt")
	case l.resultType(d).Size == 0:
		l.end("ret")
	case v.kind != none:
		l.end("ret", v)
	case d.Type == l.Void:
		l.end("ret", constant(0))
	default:
		l.end("hlt") // the checker has shown that no path gets here
	}
}

// hasLines reports whether a debugger is told of this function. It steps over a built-in header's, having no file to show.
func (l *Lowerer) hasLines() bool { return l.debug && !l.file.System }

// locate tells a debugger where the code that follows comes from.
func (l *Lowerer) locate(at source.Span) {
	if !l.hasLines() || !l.open || l.fn.OnlyRaw {
		return
	}
	line, column := l.file.Line(at.Pos)
	l.do("dbgloc", constant(int64(line)), constant(int64(column)))
}
