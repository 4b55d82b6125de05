package compile

// A function is optimised after those that it mentions, so that it can take in their bodies. Most then go straight on
// to machine code. A small local one waits until all have had the chance to copy it, and may by then be unused.

import (
	"slices"
	"sync"

	"mc/lib/ir"
	"mc/lib/par"
	"mc/mc-as/abi"
	"mc/mc-as/arena"
	"mc/mc-as/mach"
	"mc/mc-as/object"
	"mc/mc-as/opt"
	"mc/mc-as/regalloc"
	"mc/mc-as/ssa"
	"mc/mc-as/translate"
)

// function is one function's way through the compiler.
type function struct {
	*ir.Func
	isHelper bool
	needed   bool    // in the object
	mentions []int32 // the functions that it refers to: in the IR, and after optimisation
	level    int32   // above that of each function that it mentions, unless that closes a cycle

	optimised sync.WaitGroup
	summary   *opt.Callee
	ssa       string // if asked for
	code      *mach.Code
	err       error

	section *object.Section
	offset  int64
	pool    object.SymbolID
}

// worker has the memory that one goroutine uses for one function after another.
type worker struct {
	arena     arena.Arena
	body      ssa.Func
	selector  *mach.Selector
	allocator *regalloc.Allocator
	emitter   *mach.Emitter
}

// pipeline compiles the functions of a module.
type pipeline struct {
	*compiler
	translator translate.Module
	machine    opt.Machine
	workers    []worker
}

func (c *compiler) compileFuncs() error {
	layouts, err := c.module.Layouts(c.file.Target.Arch)
	if err != nil {
		return err
	}
	p := pipeline{compiler: c, machine: c.set.Machine, workers: make([]worker, par.Workers())}
	p.translator = translate.Module{IR: c.module, ABI: &abi.Convention{Arch: c.file.Target.Arch, Layouts: layouts}, Symbols: c}
	p.machine.DivideLongs = func(b *ssa.Builder, x, y ssa.Value) ssa.Value {
		return p.translator.CallHelper(b, divideLongs, x, y)
	}

	for i := range p.workers {
		w := &p.workers[i]
		w.body.Arena = &w.arena
		w.selector = mach.NewSelector(p.set.Target, p.symbolAlign)
		w.allocator = regalloc.New(p.set.Target.Registers())
		w.emitter = mach.NewEmitter(p.set.Target)
		w.emitter.PIC = c.options.PIC
	}

	order := c.schedule()
	par.ForWorker(len(order), func(w, i int) { p.start(&p.workers[w], order[i]) })
	c.findNeeded()
	order = slices.DeleteFunc(order, func(n int32) bool {
		f := &c.funcs[n]
		return !f.needed || f.code != nil || f.err != nil
	})
	par.ForWorker(len(order), func(w, i int) {
		p.workers[w].body.Thaw(c.funcs[order[i]].summary.Body)
		p.finish(&p.workers[w], &c.funcs[order[i]])
	})
	for n := range c.funcs {
		if f := &c.funcs[n]; f.isHelper && c.isCalled(int32(n)) {
			f.needed = true
			f.optimised.Add(1)
			p.start(&p.workers[0], int32(n))
		} else if f.err != nil {
			return f.err
		}
	}
	return nil
}

func (c *compiler) isCalled(n int32) bool {
	for i := range c.funcs {
		if f := &c.funcs[i]; f.needed && f.code != nil && slices.Contains(f.code.Callees, n) {
			return true
		}
	}
	return c.all[n].uses > 0
}

// start optimises a function, and finishes it unless its callers may make it needless.
func (p *pipeline) start(w *worker, n int32) {
	if f := &p.funcs[n]; p.optimise(w, n) && (f.summary.Body == nil || f.Global()) {
		p.finish(w, f)
	}
}

func (p *pipeline) optimise(w *worker, n int32) bool {
	f := &p.funcs[n]
	defer f.optimised.Done()
	w.arena.Reset()
	body := &w.body
	if f.err = p.translator.Func(body, f.Func); f.err != nil {
		return false
	}
	mayInline := !f.NoInline && !p.isReplaceable(&f.Decl) && !f.Variadic && f.Section == ""
	self := int64(-1)
	if mayInline {
		self = int64(n)
	}
	opt.Optimize(body, self, func(symbol int64) *opt.Callee { return p.summaryFor(f, symbol) })
	uses := p.all[n].uses
	f.summary = opt.Describe(body, mayInline && uses > 0, uses == 1 && !f.Global())
	f.mentions = f.mentions[:0]
	body.EachUse(func(v ssa.Value, _ ssa.BlockID) {
		if in := body.At(v); in.Op == ssa.Symbol && in.Imm < int64(len(p.funcs)) {
			f.mentions = append(f.mentions, int32(in.Imm))
		}
	})
	return true
}

// summaryFor waits for what a caller may know about the function that a symbol names, or returns nil.
func (p *pipeline) summaryFor(caller *function, symbol int64) *opt.Callee {
	if symbol >= int64(len(p.module.Funcs)) {
		return nil
	}
	callee := &p.funcs[symbol]
	if callee.level >= caller.level || p.isReplaceable(&callee.Decl) || callee.isLarge() {
		return nil
	}
	callee.optimised.Wait()
	return callee.summary
}

// finish makes an optimised function's code.
func (p *pipeline) finish(w *worker, f *function) {
	w.arena.Reset()
	opt.Lower(&w.body, &p.machine)
	if p.keepsSSA {
		f.ssa = w.body.String()
	}
	selected := w.selector.Select(&w.body)
	w.allocator.Allocate(selected)
	var err error
	if f.code, err = w.emitter.Emit(selected); err != nil {
		f.err = p.module.Errorf(f.Pos, "$%s cannot be compiled: %v", f.Name, err)
	}
}

// findNeeded keeps every function but the local ones whose uses have all been optimised away.
func (c *compiler) findNeeded() {
	var work []int32
	for n := range int32(len(c.module.Funcs)) {
		f := &c.funcs[n]
		if f.needed = f.needed || f.Global() || f.Section != "" || c.all[n].uses == 0; f.needed {
			work = append(work, n)
		}
	}
	for len(work) > 0 {
		f := &c.funcs[work[len(work)-1]]
		work = work[:len(work)-1]
		for _, n := range f.mentions {
			if !c.funcs[n].needed {
				c.funcs[n].needed, work = true, append(work, n)
			}
		}
	}
}

// emitted yields the functions that are in the object, in the module's order.
func (c *compiler) emitted(yield func(int32, *function) bool) {
	for n := range c.funcs {
		if c.funcs[n].needed && !yield(int32(n), &c.funcs[n]) {
			return
		}
	}
}
