package opt

// A variable is assigned in several places, but an SSA value in only one. Where two assignments can both reach a
// block, the block needs a parameter that says which did:
//
//	@1: x = 1; jump @3          @1: jump @3(1)
//	@2: x = 2; jump @3    =>    @2: jump @3(2)
//	@3: use x                   @3(p): use p
//
// Those blocks are the iterated dominance frontier of the assignments (Cytron and others, 1991). Most such
// parameters would never be read, and filling them in on every edge is what makes the usual method slow on a large
// interpreter loop. So they start as mere placeholders. The walk that renames uses keeps each variable's history,
// and only a placeholder that was read becomes a parameter, with arguments looked up in that history.
//
// Thousands of variables in thousands of nested blocks can still need a quadratic number of placeholders. There is a
// budget for them, and the variables that it does not cover live in stack slots.

import (
	"sort"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// change records that a variable took a value.
type change struct {
	variable int32
	value    ssa.Value
	time     int32
}

type promoter struct {
	*ssa.Builder
	cells     []cell
	variables []ssa.Value   // each Var's Imm is its place here, plus one
	assigned  lists         // the blocks that assign each variable
	scopes    []ssa.BlockID // for each variable, a block that assigns it first and dominates its every use, or 0
	homes     []ssa.Value   // the slots of the last variables, which the budget did not cover
	merges    lists         // the variables that may need a parameter of each block

	current []ssa.Value
	history []change
	undo    []change // what to restore on leaving the blocks that dominate this one
	endTime []int32  // the length of the history at the end of each block
	needed  []ssa.Value
}

// placeholder is in the Aux of a Phi that is not yet a parameter. Its Imm is its variable.
const placeholder = 1

// readAnywhere is in the Aux of a Var that is an operand of other instructions than Copy.
const readAnywhere = 1

// mergeBudgetPerInst bounds the work of finding where variables merge.
const mergeBudgetPerInst = 8

// promote turns variables, and stack slots that can be variables, into values.
func promote(f *ssa.Func) bool {
	p := promoter{Builder: ssa.NewBuilder(f), cells: findCells(f)}
	p.findVariables()
	if len(p.variables) == 0 {
		return false
	}
	p.placeMerges()
	f.KeepsSlots = f.KeepsSlots || len(p.homes) > 0
	p.rename()
	p.fillParams()
	return true
}

// variableOf returns the Var that an instruction assigns or, as a load from a cell or a copy, reads.
func (p *promoter) variableOf(v ssa.Value) ssa.Value {
	switch in := p.At(v); {
	case in.Op == ssa.Set:
		return in.B
	case in.Op == ssa.Copy && p.At(in.A).Op == ssa.Var:
		return in.A
	case int(v) < len(p.cells):
		return p.cells[v].variable
	}
	return 0
}

func (p *promoter) findVariables() {
	p.assigned, p.scopes = newLists(p.Arena, len(p.Insts), len(p.Insts)/4), arena.List[ssa.BlockID](p.Arena, 64)
	for _, id := range p.Graph().Order {
		for _, v := range p.Blocks[id].Insts {
			variable, in := p.variableOf(v), p.At(v)
			if variable == 0 {
				continue
			}
			if p.At(variable).Imm == 0 {
				p.variables, p.scopes = append(p.variables, variable), append(p.scopes, 0)
				p.At(variable).Imm = int64(len(p.variables))
				if in.Op == ssa.Set && p.At(variable).Aux != readAnywhere || in.Op == ssa.Store && p.cells[v].covers(in) {
					p.scopes[p.number(variable)] = id
				}
			}
			n := p.number(variable)
			if p.scopes[n] != 0 && !p.Dominators().Dominates(p.scopes[n], id) {
				p.scopes[n] = 0
			}
			if in.Op.HasEffect() {
				p.assigned.push(n, int32(id))
			}
		}
	}
}

func (p *promoter) number(variable ssa.Value) int32 { return int32(p.At(variable).Imm - 1) }

func (p *promoter) placeMerges() {
	g, dom, n := p.Graph(), p.Dominators(), len(p.Blocks)
	frontier, budget := newLists(p.Arena, n, 2*n), 100_000+mergeBudgetPerInst*len(p.Insts)
	for _, id := range g.Order {
		for _, pred := range g.Preds(id) {
			for b := pred.From; b != dom.Parent[id] && budget > 0 && frontier.push(int32(b), int32(id)); b = dom.Parent[b] {
				budget--
			}
		}
	}
	p.merges = newLists(p.Arena, n, 4*len(p.variables))
	work := arena.List[int32](p.Arena, 2*n)
	for variable := range int32(len(p.variables)) {
		if budget <= 0 {
			p.homes = append(p.homes, p.NewSlot(8, 8))
			continue
		}
		for b := range p.assigned.all(variable) {
			work = append(work, b)
		}
		for scope := p.scopes[variable]; len(work) > 0; {
			from := work[len(work)-1]
			work = work[:len(work)-1]
			for b := range frontier.all(from) {
				budget--
				if b != int32(scope) && dom.Dominates(scope, ssa.BlockID(b)) && p.merges.push(b, variable) {
					work, budget = append(work, b), budget-2*len(g.Preds(ssa.BlockID(b)))
				}
			}
		}
	}
}

// home returns the slot of a variable that stays in memory, or 0.
func (p *promoter) home(variable int32) ssa.Value {
	if i := int(variable) - len(p.variables) + len(p.homes); i >= 0 {
		return p.homes[i]
	}
	return 0
}

func (p *promoter) record(variable int32, value ssa.Value) {
	p.current[variable] = value
	p.history = append(p.history, change{variable, value, int32(len(p.history))})
}

func (p *promoter) set(variable int32, value ssa.Value) {
	if home := p.home(variable); home != 0 {
		p.Store(home, 0, value)
		return
	}
	p.undo = append(p.undo, change{variable: variable, value: p.current[variable]})
	p.record(variable, value)
}

// use returns the value that a variable's entry stands for. Where nothing was assigned, any value will do.
func (p *promoter) use(variable int32, value ssa.Value) ssa.Value {
	if value == 0 {
		return p.Const(p.At(p.variables[variable]).Class, 0)
	}
	if in := p.At(value); in.Op == ssa.Phi && in.Aux == placeholder {
		in.Aux, p.needed = 0, append(p.needed, value)
	}
	return value
}

func (p *promoter) get(variable int32) ssa.Value {
	if home := p.home(variable); home != 0 {
		return p.Load(p.At(p.variables[variable]).Class, home, 0)
	}
	return p.use(variable, p.current[variable])
}

// resolved returns an operand with variables and copies looked through.
func (p *promoter) resolved(v ssa.Value) ssa.Value {
	if v = p.Resolve(v); p.At(v).Op == ssa.Var {
		return p.get(p.number(v))
	}
	return v
}

func (p *promoter) rename() {
	dom := p.Dominators()
	p.current, p.endTime = arena.Make[ssa.Value](p.Arena, len(p.variables)), arena.Make[int32](p.Arena, len(p.Blocks))
	room := len(p.assigned.links) + len(p.merges.links)
	p.history, p.undo = arena.List[change](p.Arena, 3*room), arena.List[change](p.Arena, room)
	undoLength := arena.Make[int32](p.Arena, len(p.Blocks))
	resolve := func(v *ssa.Value) { *v = p.resolved(*v) }
	for _, id := range dom.Walk {
		for ; len(p.undo) > int(undoLength[dom.Parent[id]]); p.undo = p.undo[:len(p.undo)-1] {
			old := p.undo[len(p.undo)-1]
			p.record(old.variable, old.value)
		}
		for variable := range p.merges.all(int32(id)) {
			class := p.At(p.variables[variable]).Class
			p.set(variable, p.NewValue(ssa.Inst{Op: ssa.Phi, Class: class, Aux: placeholder, Block: id, Imm: int64(variable)}))
		}
		p.Start(id)
		for _, v := range p.Blocks[id].Insts {
			in, variable := *p.At(v), p.variableOf(v)
			p.Line = in.Line
			if variable != 0 {
				p.access(v, &in, variable)
				continue
			}
			p.Operands(&in, resolve)
			*p.At(v) = in
			p.Keep(v)
		}
		p.Blocks[id].Operands(resolve)
		p.Finish()
		undoLength[id], p.endTime[id] = int32(len(p.undo)), int32(len(p.history))
	}
}

// access carries out an instruction that reads or writes a variable.
func (p *promoter) access(v ssa.Value, in *ssa.Inst, variable ssa.Value) {
	n := p.number(variable)
	switch in.Op {
	case ssa.Copy:
		p.Replace(v, p.get(n))
	case ssa.Set:
		p.set(n, p.resolved(in.A))
	case ssa.Load:
		p.Replace(v, p.cells[v].extract(p.Builder, in, p.get(n)))
	case ssa.Store:
		in.B = p.resolved(in.B)
		if !p.cells[v].covers(in) {
			in.B = p.cells[v].insert(p.Builder, in, p.get(n))
		}
		p.set(n, p.As(in.B, p.At(variable).Class))
	}
}

// fillParams makes parameters of the placeholders that were read, which may in turn read others.
func (p *promoter) fillParams() {
	start := arena.Make[int32](p.Arena, len(p.variables)+2)
	for _, c := range p.history {
		start[c.variable+2]++
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	byVariable := arena.Make[change](p.Arena, len(p.history))
	for _, c := range p.history {
		byVariable[start[c.variable+1]] = c
		start[c.variable+1]++
	}
	for i := 0; i < len(p.needed); i++ {
		phi := p.At(p.needed[i])
		id, variable := phi.Block, int32(phi.Imm)
		block, history := &p.Blocks[id], byVariable[start[variable]:start[variable+1]]
		phi.Imm, block.Params = int64(len(block.Params)), p.Values.Append(block.Params, p.needed[i])
		for _, pred := range p.Graph().Preds(id) {
			var value ssa.Value
			if n := sort.Search(len(history), func(i int) bool { return history[i].time >= p.endTime[pred.From] }); n > 0 {
				value = history[n-1].value
			}
			edge := p.Edge(pred)
			edge.Args = p.Values.Append(edge.Args, p.use(variable, value))
		}
	}
}
