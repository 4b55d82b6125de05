package opt

import (
	"slices"

	"mc/lib/mem"
	"mc/mc-as/abi"
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// Sizes are counted in instructions, after optimisation.
const (
	alwaysInline = 14   // about what the call would cost
	inlineInLoop = 80   // worth it where the call runs often
	maxInlined   = 128  // with all allowances
	inlineOnce   = 400  // worth it when the only call takes the place of the function
	minBudget    = 1000 // a function may grow by this much, or to three times its size
	maxSlotBytes = 128  // callees with larger frames stay apart, so that recursion does not multiply them
)

// Callee is what callers may know about an optimised function.
type Callee struct {
	Body     *ssa.Frozen // nil if it cannot be inlined
	size     int
	frame    int64 // of its slots
	usedOnce bool
	noReturn bool
}

// Describe summarises an optimised function. usedOnce says that only one place refers to the function.
func Describe(f *ssa.Func, mayInline, usedOnce bool) *Callee {
	c := &Callee{usedOnce: usedOnce, noReturn: !f.Naked}
	for _, id := range f.Graph().Order {
		block := &f.Blocks[id]
		c.size += len(block.Insts) + 1
		c.noReturn = c.noReturn && block.Kind != ssa.Exit
		mayInline = mayInline && !slices.ContainsFunc(block.Insts, func(v ssa.Value) bool { return f.At(v).Op == ssa.Alloca })
	}
	if !mayInline || c.size > inlineOnce || !usedOnce && c.size > maxInlined || c.noReturn || f.Naked || f.ReturnsTwice || len(f.Raws) > 0 || len(f.Lines) > 0 {
		return c
	}
	seen := arena.Make[bool](f.Arena, len(f.Slots))
	f.EachUse(func(v ssa.Value, _ ssa.BlockID) {
		if in := f.At(v); in.Op == ssa.Slot && !seen[in.Imm] {
			seen[in.Imm], c.frame = true, c.frame+f.Slots[in.Imm].Size
		}
	})
	if c.frame <= maxSlotBytes {
		c.Body = f.Freeze()
	}
	return c
}

// inline replaces calls of small functions by their bodies. Those have had their own calls inlined already.
func inline(f *ssa.Func, callee func(symbol int64) *Callee) (changed bool) {
	defer f.Arena.Reset()
	var profile ssa.Profile
	order, budget := append(arena.List[ssa.BlockID](f.Arena, len(f.Blocks)), f.Graph().Order...), minBudget+2*len(f.Insts)
	for _, id := range order {
		// Going backwards, each split moves only the instructions up to the next call.
		for i := len(f.Blocks[id].Insts) - 1; i >= 0; i-- {
			call := f.At(f.Blocks[id].Insts[i])
			if call.Op != ssa.Call || f.At(call.A).Op != ssa.Symbol {
				continue
			}
			c, site := callee(f.At(call.A).Imm), &f.Sites[call.Imm]
			if c == nil {
				continue
			}
			site.NoReturn = c.noReturn
			if c.Body == nil || c.size > budget || f.ReturnsTwice {
				continue
			}
			if profile.Freq == nil {
				profile = f.Profile()
			}
			if c.isWorthwhile(f, site, profile.Freq[id]) && inlineCall(f, id, i, c) {
				budget, changed = budget-c.size, true
			}
		}
	}
	return changed
}

// inlineSelf copies a small function into its own calls, once. That spares the calls that end the recursion at once,
// which are half of all.
func inlineSelf(f *ssa.Func, self int64) bool {
	calls := 0
	for _, id := range f.Graph().Order {
		for _, v := range f.Blocks[id].Insts {
			if in := f.At(v); in.Op == ssa.Call && f.At(in.A).Op == ssa.Symbol && f.At(in.A).Imm == self {
				calls++
			}
		}
	}
	if calls == 0 {
		return false
	}
	c := Describe(f, true, true)
	return c.Body != nil && calls*c.size <= maxInlined && c.frame == 0 && inline(f, func(symbol int64) *Callee {
		if symbol == self {
			return c
		}
		return nil
	})
}

func (c *Callee) isWorthwhile(f *ssa.Func, site *ssa.Site, freq float32) bool {
	limit := alwaysInline + len(site.Args)
	for _, arg := range site.Args {
		// A constant folds, and the address of a slot may let the slot become a variable.
		if op := f.At(arg).Op; op == ssa.Const || op == ssa.Slot {
			limit += 4
		}
	}
	switch {
	case freq < 0.001:
		limit = 2 + len(site.Args)
	case c.usedOnce && (freq >= 0.1 || c.size <= inlineInLoop):
		limit = inlineOnce
	case freq > 1:
		limit += inlineInLoop
	}
	return c.size <= limit
}

// inliner copies one callee into one call.
type inliner struct {
	f, callee *ssa.Func
	site      ssa.Site
	results   []ssa.Value
	values    []ssa.Value   // the caller's counterpart of each of the callee's values
	blocks    []ssa.BlockID // and blocks
	prelude   *ssa.Builder  // in the block that had the call
}

func inlineCall(f *ssa.Func, id ssa.BlockID, index int, c *Callee) bool {
	insts := f.Blocks[id].Insts
	call, rest := *f.At(insts[index]), index+1
	for rest < len(insts) && f.At(insts[rest]).Op == ssa.Result {
		rest++
	}
	in := inliner{f: f, callee: &c.Body.Func, site: f.Sites[call.Imm], results: insts[index+1 : rest]}
	if !in.matches() {
		return false
	}
	in.values, in.blocks = arena.Make[ssa.Value](f.Arena, len(c.Body.Insts)), arena.Make[ssa.BlockID](f.Arena, len(c.Body.Blocks))

	tail := f.Blocks[id]
	tail.Params, tail.Insts = nil, insts[rest:]
	after := f.NewBlock(tail)
	for _, v := range tail.Insts {
		f.At(v).Block = after
	}
	start := f.NewBlock(ssa.Block{Kind: ssa.Jump})
	f.Blocks[id] = ssa.Block{Kind: ssa.Jump, Params: f.Blocks[id].Params, Insts: insts[:index:index], Succs: f.JumpTo(start, nil)}
	in.prelude = ssa.NewBuilder(f)
	in.prelude.Start(start)
	in.copyBody(after, call.Line)
	in.prelude.Finish()
	f.Blocks[start].Succs = f.JumpTo(in.blocks[0], nil)
	for _, result := range in.results {
		f.Replace(result, f.NewParam(after, f.At(result).Class))
	}
	return true
}

// argument returns the index of the call's argument that a Param or ArgArea reads, or -1.
func (in *inliner) argument(reader *ssa.Inst) int {
	return slices.IndexFunc(in.site.Locs, func(loc abi.Loc) bool {
		if reader.Op == ssa.ArgArea {
			return loc.Bytes > 0 && loc.Bytes <= maxSlotBytes && loc.Offset == reader.Imm
		}
		return loc == abi.Loc{Reg: abi.Reg(reader.Aux), Offset: reader.Imm}
	})
}

// returned returns the callee's value that a Return leaves where a Result looks, or 0.
func (in *inliner) returned(ret *ssa.Inst, result ssa.Value) ssa.Value {
	site := &in.callee.Sites[ret.Imm]
	if i := slices.Index(site.Locs, abi.Loc{Reg: abi.Reg(in.f.At(result).Aux)}); i >= 0 {
		return site.Args[i]
	}
	return 0
}

// matches reports whether the call gives and takes what the callee expects. The IR does not promise that.
func (in *inliner) matches() bool {
	ok := true
	check := func(v *ssa.Value) {
		if x := in.callee.At(*v); x.Op == ssa.Param || x.Op == ssa.ArgArea {
			i := in.argument(x)
			ok = ok && i >= 0 && in.f.At(in.site.Args[i]).Class == x.Class
		}
	}
	for id := range in.callee.Blocks {
		block := &in.callee.Blocks[id]
		block.Operands(check)
		for _, v := range block.Insts {
			x := in.callee.At(v)
			in.callee.Operands(x, check)
			if x.Op == ssa.Return {
				for _, result := range in.results {
					value := in.returned(x, result)
					ok = ok && (value == 0 || in.callee.At(value).Class == in.f.At(result).Class)
				}
			}
		}
	}
	return ok
}

// value returns the caller's counterpart of a value. One that stands in a block has been copied already.
func (in *inliner) value(v ssa.Value) ssa.Value {
	if v == 0 || in.values[v] != 0 {
		return in.values[v]
	}
	switch x := in.callee.At(v); x.Op {
	case ssa.Slot:
		in.values[v] = in.f.NewSlot(in.callee.Slots[x.Imm].Size, in.callee.Slots[x.Imm].Align)
	case ssa.ArgArea:
		i := in.argument(x)
		in.values[v] = in.f.NewSlot(mem.AlignUp(in.site.Locs[i].Bytes, 8), 16)
		in.prelude.Copy(in.values[v], in.site.Args[i], in.site.Locs[i].Bytes)
	case ssa.Param:
		in.values[v] = in.site.Args[in.argument(x)]
	default:
		in.values[v] = in.f.Unplaced(*x)
	}
	return in.values[v]
}

func (in *inliner) list(values []ssa.Value) []ssa.Value {
	copied := in.f.Values.Copy(values...)
	for i, v := range values {
		copied[i] = in.value(v)
	}
	return copied
}

func (in *inliner) copyBody(after ssa.BlockID, line int32) {
	f := in.f
	for id := range in.callee.Blocks {
		in.blocks[id] = f.NewBlock(ssa.Block{Kind: in.callee.Blocks[id].Kind, Line: line})
	}
	for id := range in.callee.Blocks {
		from, to := &in.callee.Blocks[id], &f.Blocks[in.blocks[id]]
		for _, param := range from.Params {
			in.values[param] = f.NewParam(in.blocks[id], in.callee.At(param).Class)
		}
		to.Insts, to.Succs = f.Values.List(len(from.Insts)), f.Edges.List(len(from.Succs))
		for _, v := range from.Insts {
			switch x := *in.callee.At(v); x.Op {
			case ssa.Param:
			case ssa.Return:
				to.Kind, to.Succs = ssa.Jump, f.JumpTo(after, in.resultArgs(&x))
			default:
				x.A, x.B, x.C, x.Block, x.Line = in.value(x.A), in.value(x.B), in.value(x.C), in.blocks[id], line
				if x.Op.HasSite() {
					site := in.callee.Sites[x.Imm]
					site.Args = in.list(site.Args)
					x.Imm = f.NewSite(site)
				}
				in.values[v] = f.NewValue(x)
				f.At(in.values[v]).Bits = x.Bits
				to.Insts = append(to.Insts, in.values[v])
			}
		}
		to.Control = in.value(from.Control)
		for _, edge := range from.Succs {
			to.Succs = append(to.Succs, ssa.Edge{To: in.blocks[edge.To], Args: in.list(edge.Args)})
		}
	}
}

func (in *inliner) resultArgs(ret *ssa.Inst) []ssa.Value {
	args := in.f.Values.Copy(in.results...)
	for i, result := range in.results {
		if args[i] = in.value(in.returned(ret, result)); args[i] == 0 {
			args[i] = in.f.Const(in.f.At(result).Class, 0)
		}
	}
	return args
}
