package randomir

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// generator makes a program. Its variables all get a value on entry, and other temporaries stay in their block, so it
// may jump anywhere. Each loop counts, and each other jump takes fuel, so the program ends.
type generator struct {
	*rand.Rand
	program
	globals []region

	fn        *function
	block     *block
	variables map[class][]operand
	recent    map[class][]operand // values of the current block
	regions   []region
	labels    []*block // where a jump may land
	fuel      operand
	loops     int // around the current statement
	calls     int // that the function may still make
}

func generate(seed uint64) *program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for i := range 2 {
		d := &data{name: fmt.Sprintf("data%d_%d", seed, i), thread: g.oneIn(6), zeros: pick(g, 0, 0, 0, 8, 5000, 40000)}
		for range regionSize / 8 {
			d.words = append(d.words, g.number(pick[class](g, 'l', 'd')).bits)
		}
		g.data, g.globals = append(g.data, d), append(g.globals, region{operand{class: 'p', data: d}, int64(d.zeros), regionSize})
	}
	for i := range g.IntN(4) {
		g.function(g.signature(fmt.Sprintf("helper%d_%d", seed, i)), false)
	}
	g.function(&function{name: fmt.Sprint("program", seed), linkage: "noinline", result: 'l'}, true)
	return &g.program
}

func (g *generator) signature(name string) *function {
	f := &function{name: name, linkage: pick(g, "", "noinline", "export"), result: g.anyClass(), env: g.oneIn(6)}
	if f.env {
		f.params = append(f.params, operand{class: 'p'})
	}
	for range pick(g, 1, 2, 3, 6, 24) {
		f.params = append(f.params, operand{class: g.anyClass()})
	}
	if f.fixed = len(f.params); !f.env && g.oneIn(5) {
		for range 1 + g.IntN(14) {
			f.params = append(f.params, operand{class: pick[class](g, 'w', 'l', 'd')})
		}
	}
	return f
}

func (g *generator) newTemp(c class) operand {
	g.fn.temps++
	return operand{class: c, temp: g.fn.temps}
}

func (g *generator) assign(result operand, op string, args ...operand) operand {
	g.block.instrs = append(g.block.instrs, instr{result: result, op: op, args: args})
	return result
}

func (g *generator) emit(c class, op string, args ...operand) operand {
	return g.assign(g.newTemp(c), op, args...)
}

func (g *generator) do(op string, args ...operand) { g.assign(operand{}, op, args...) }

func (g *generator) variable(c class) operand { return pick(g, g.variables[c]...) }

// onEntry returns a new variable that starts with the given value.
func (g *generator) onEntry(value operand) operand {
	entry, v := g.fn.blocks[0], g.newTemp(value.class)
	entry.instrs = append(entry.instrs, instr{result: v, op: "copy", args: []operand{value}})
	return v
}

func (g *generator) start(b *block) {
	b.id, g.block, g.recent = len(g.fn.blocks), b, map[class][]operand{}
	g.fn.blocks = append(g.fn.blocks, b)
}

// jump ends the block, and returns it.
func (g *generator) jump(to *block) *block {
	g.block.succs = []*block{to}
	return g.block
}

// branch ends the block, and starts the one for when the test holds.
func (g *generator) branch(test operand, otherwise *block) {
	g.block.value, g.block.succs = test, []*block{{}, otherwise}
	g.start(g.block.succs[0])
}

func (g *generator) function(f *function, isRoot bool) {
	g.fn, g.variables, g.regions, g.labels, g.calls = f, map[class][]operand{}, slices.Clone(g.globals), nil, 4
	g.start(&block{})
	g.parameters()
	for _, c := range []class{'w', 'l', 's', 'd'} {
		for range 1 + g.IntN(pick(g, 2, 2, 6, 24)) {
			g.variables[c] = append(g.variables[c], g.emit(c, "load"+string(c), g.at(pick(g, g.globals...), 8*g.Int64N(regionSize/8))))
		}
	}
	for range g.IntN(3) {
		r := region{offset: pick[int64](g, 0, 0, 0, 0, 2000, 5000, 70000), size: regionSize}
		if g.oneIn(2) {
			r = region{size: smallSize}
		}
		r.base = g.emit('p', pick(g, "alloc4", "alloc8", "alloc16"), constant('p', r.offset+r.size))
		g.do("blit", g.at(g.globals[0], 0), g.at(r, 0), constant('l', r.size))
		g.regions = append(g.regions, r)
	}
	g.fuel = g.onEntry(constant('w', 4))
	exit := &block{}
	g.labels = append(g.labels, exit)
	g.statements(pick(g, 1, 4, 12), 3)
	g.jump(exit)
	g.start(exit)
	g.finish(isRoot)
	g.funcs = append(g.funcs, f)
}

func (g *generator) parameters() {
	var list operand
	for i := range g.fn.params {
		param := &g.fn.params[i]
		if i == g.fn.fixed {
			list = g.emit('p', "alloc8", constant('p', 32))
			g.do("vastart", list)
		}
		if *param = g.newTemp(param.class); i >= g.fn.fixed {
			g.assign(*param, "vaarg", list)
		}
		if param.class == 'p' {
			g.regions = append(g.regions, region{*param, 0, regionSize})
		} else {
			g.variables[param.class] = append(g.variables[param.class], *param)
		}
	}
}

// finish returns a digest of most variables and, in the root, of the data.
func (g *generator) finish(isRoot bool) {
	digest := g.emit('l', "copy", constant('l', 1))
	absorb := func(x operand) {
		if x = g.bitsOf(x); x.class == 'w' {
			x = g.emit('l', "extuw", x)
		}
		mixed := g.emit('l', "mul", g.emit('l', "xor", digest, x), constant('l', 0x2545f4914f6cdd1d))
		g.assign(digest, "xor", mixed, g.emit('l', "shr", mixed, constant('w', 32)))
	}
	for _, c := range []class{'w', 'l', 's', 'd'} {
		for _, v := range g.variables[c] {
			if !g.oneIn(6) {
				absorb(v)
			}
		}
	}
	if isRoot {
		g.count(regionSize/8, func(i operand) {
			for _, r := range g.regions {
				if r.size == regionSize {
					absorb(g.emit('l', "loadl", g.emit('p', "add", g.at(r, 0), g.emit('p', "mul", g.emit('p', "extsw", i), constant('p', 8)))))
				}
			}
		})
	}
	if g.block.value = digest; g.fn.result.isFloat() {
		g.block.value = g.emit(g.fn.result, "sltof", digest)
	}
	g.block.value.class = g.fn.result
}

func (g *generator) count(times int64, body func(i operand)) {
	i, head, exit := g.onEntry(constant('w', 0)), &block{}, &block{}
	g.assign(i, "copy", constant('w', 0))
	g.jump(head)
	g.start(head)
	g.branch(g.emit('w', "csltw", i, constant('w', times)), exit)
	body(i)
	g.assign(i, "add", i, constant('w', 1))
	g.jump(head)
	g.start(exit)
}

func (g *generator) statements(most, depth int) {
	for range 1 + g.IntN(most) {
		if depth > 0 && g.oneIn(3) {
			g.control(depth - 1)
		} else {
			g.simple()
		}
	}
}

func (g *generator) simple() {
	switch c := g.anyClass(); g.IntN(12) {
	case 0, 1:
		op, value := "store"+string(c), g.second(c, 2)
		if c.isFloat() {
			value = g.emit(c, "cast", g.bitsOf(value))
		} else if c == 'w' {
			op = pick(g, op, "storeb", "storeh")
		}
		g.do(op, value, g.address(widths[op[len(op)-1]]/8, 1))
	case 2, 3:
		g.call()
	case 4:
		g.blit()
	default:
		g.assign(g.variable(c), "copy", g.expr(c, g.IntN(5)))
	}
}

// blit copies between the two globals, sometimes by way of memory that it allocates.
func (g *generator) blit() {
	size, first := 1+g.Int64N(pick[int64](g, 16, 100, regionSize)), g.IntN(2)
	from := g.at(g.globals[first], g.Int64N(regionSize-size+1))
	if g.oneIn(4) {
		spare := g.emit('w', "and", g.leaf('w'), constant('w', pick[int64](g, 31, 16383)))
		buffer := g.emit('p', "alloc16", g.emit('p', "add", g.emit('p', "extuw", spare), constant('p', size)))
		g.do("blit", from, buffer, constant('l', size))
		g.call()
		v := g.variable('w')
		g.assign(v, "add", v, g.emit('w', "and", operand{class: 'w', temp: buffer.temp}, constant('w', 15)))
		from = buffer
	}
	g.do("blit", from, g.at(g.globals[1-first], g.Int64N(regionSize-size+1)), constant('l', size))
}

func (g *generator) call() {
	if len(g.funcs) == 0 || g.calls == 0 || g.loops > 1 {
		return
	}
	g.calls--
	callee := pick(g, g.funcs...)
	args := []operand{{fn: callee}, {fn: callee}}
	if g.oneIn(4) { // the optimiser cannot tell that no variable is a NaN and ordered
		x := g.variable('d')
		never := g.emit('w', "and", g.emit('w', "cod", x, x), g.emit('w', "cned", x, x))
		args[1] = g.emit('p', "add", args[1], g.emit('p', "extuw", never))
	}
	for _, param := range callee.params {
		if param.class == 'p' {
			args = append(args, g.at(pick(g, g.globals...), 0))
		} else {
			args = append(args, g.expr(param.class, g.IntN(2)))
		}
	}
	g.assign(g.variable(callee.result), "call", args...)
}

func (g *generator) test() operand {
	if g.oneIn(6) {
		return g.expr('w', 1)
	}
	return g.comparison('w', g.IntN(2))
}

func (g *generator) control(depth int) {
	next := &block{}
	switch kind := g.IntN(8); {
	case kind < 2 && g.loops < 2:
		g.loops++
		g.count(1+g.Int64N(5), func(i operand) {
			g.assign(g.variable('w'), "add", g.variable('w'), i)
			g.statements(5, depth)
		})
		g.loops--
		g.jump(next)
	case kind < 4:
		g.choice()
		g.jump(next)
	case kind == 4:
		g.cases(next, depth)
	case kind == 5:
		g.branch(g.test(), next)
		g.assign(g.fuel, "sub", g.fuel, constant('w', 1))
		g.branch(g.emit('w', "csgtw", g.fuel, constant('w', 0)), next)
		g.jump(pick(g, g.labels...))
	default:
		otherwise := &block{}
		g.branch(g.test(), otherwise)
		g.statements(3, depth)
		g.jump(next)
		if g.start(otherwise); g.oneIn(2) {
			g.statements(3, depth)
		}
		g.jump(next)
	}
	g.start(next)
	g.labels = append(g.labels, next)
}

// choice picks between two small expressions with a phi.
func (g *generator) choice() {
	c, otherwise, join := g.anyClass(), &block{}, &block{}
	arm := func() operand {
		if !c.isFloat() && g.oneIn(3) {
			return g.idiom(c, g.leaf(c))
		}
		return g.second(c, g.IntN(2))
	}
	phi := instr{result: g.newTemp(c), op: "phi"}
	g.branch(g.test(), otherwise)
	phi.args, phi.from = append(phi.args, arm()), append(phi.from, g.jump(join))
	g.start(otherwise)
	phi.args, phi.from = append(phi.args, arm()), append(phi.from, g.jump(join))
	g.start(join)
	join.instrs = append(join.instrs, phi)
	g.assign(g.variable(c), "copy", phi.result)
}

// cases tests one value against a run of constants, as a front end writes a switch.
func (g *generator) cases(next *block, depth int) {
	c, cases := pick[class](g, 'w', 'l'), 2+g.IntN(12)
	key := signed(c.width(), pick(g, 0, g.number(c).bits))
	tested := g.emit(c, "add", g.emit(c, "and", g.expr(c, 1), constant(c, 15)), constant(c, key-1))
	tested = g.assign(g.onEntry(constant(c, 0)), "copy", tested)
	for range cases {
		otherwise := &block{}
		g.branch(g.emit('w', "c"+pick(g, "eq", "eq", "eq", "eq", "eq", "slt", "ule")+string(c), tested, constant(c, key)), otherwise)
		g.statements(1, min(depth, 1))
		g.jump(next)
		g.start(otherwise)
		key += pick[int64](g, 1, 1, 1, 2)
	}
	g.jump(next)
}
