package mach

// Selection goes backwards through the function, so each value's users are seen before it is. A user either asks
// for the value's register, or takes the value's instruction into its own, as a load does with an addition.
// A value whose register nobody asked for is never computed.

import (
	"encoding/binary"
	"slices"

	"mc/lib/mem"
	"mc/lib/stackinfo"
	"mc/mc-as/abi"
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// valueInfo is what the selector knows about a value.
type valueInfo struct {
	reg         Reg // 0 until asked for
	uses        int32
	addressUses int32 // as the address of a load or store
	displaced   bool  // one of those adds an offset
	epoch       int32 // how many effects come before it in its block
}

// hoisted is a constant that is made once, outside the loop that uses it.
type hoisted struct {
	block ssa.BlockID
	value ssa.Value
}

// made is a constant and the register that it was last made in.
type made struct {
	value ssa.Value
	reg   Reg
}

// Selector turns SSA form into machine instructions. It can be used for one function after another.
type Selector struct {
	*ssa.Func
	Out Func
	// SymbolAlign returns the alignment that a symbol is sure to have.
	SymbolAlign func(symbol int64) int64

	target   Target
	volatile RegSet
	profile  ssa.Profile
	values   []valueInfo
	block    ssa.BlockID
	epoch    int32
	line     int32
	chunk    int // where the instructions for the current value start
	constant map[hoisted]Reg
	pending  map[ssa.BlockID][]ssa.Value
	pooled   map[int64]int32
	recent   [16]made // in the current block and before its next call, by value
	shuffler Shuffler
}

// NewSelector returns a selector for a target.
func NewSelector(target Target, symbolAlign func(int64) int64) *Selector {
	return &Selector{SymbolAlign: symbolAlign, target: target, volatile: target.Registers().volatile()}
}

// afterParams stands for a block in the keys of constants that are made at the start of the function.
const afterParams ssa.BlockID = -1

// Select selects instructions for a function that package opt has lowered. The result lasts until the next call.
func (s *Selector) Select(f *ssa.Func) *Func {
	s.Func, s.profile, s.constant, s.pending, s.pooled = f, f.Profile(), nil, nil, nil
	g, out := f.Graph(), &s.Out
	*out = Func{
		Source: f, Arena: f.Arena, Insts: out.Insts, Blocks: arena.Resize(out.Blocks, len(g.Order)),
		Banks: arena.Resize(out.Banks, int(FirstVirtual)),
	}
	for r := Float0; r < FirstVirtual; r++ {
		out.Banks[r] = Floats
	}
	for _, cases := range f.Tables {
		out.tables, out.Pool = append(out.tables, int32(len(out.Pool))), append(out.Pool, make([]byte, 4*len(cases))...)
	}
	s.countUses()
	for rank, id := range slices.Backward(g.Order) {
		from, block := &f.Blocks[id], &out.Blocks[rank]
		*block = Block{
			End: int32(len(out.Insts)), Kind: from.Kind, Table: from.Table, Freq: s.profile.Freq[id], Loop: g.Rank[s.profile.Loop[id]],
			Doomed: s.profile.IsDoomed(id),
			Succs:  arena.Make[int32](f.Arena, len(from.Succs)), Preds: arena.Make[int32](f.Arena, len(g.Preds(id))),
		}
		for i, edge := range from.Succs {
			block.Succs[i] = g.Rank[edge.To]
		}
		for i, pred := range g.Preds(id) {
			block.Preds[i] = g.Rank[pred.From]
		}
		s.selectBlock(id)
		block.First = int32(len(out.Insts))
	}
	slices.Reverse(out.Insts)
	for i := range out.Blocks {
		block := &out.Blocks[i]
		block.First, block.End = int32(len(out.Insts))-block.First, int32(len(out.Insts))-block.End
	}
	return out
}

func (s *Selector) countUses() {
	s.values = arena.Make[valueInfo](s.Arena, len(s.Insts))
	s.EachUse(func(v ssa.Value, _ ssa.BlockID) { s.values[v].uses++ })
	calls, size := int32(0), 0
	for _, id := range s.Graph().Order {
		epoch := int32(0)
		size += 2 + len(s.Blocks[id].Insts)
		for _, v := range s.Blocks[id].Insts {
			in := s.At(v)
			s.values[v].epoch = epoch
			if in.Op.HasEffect() {
				epoch++
			}
			switch in.Op {
			case ssa.Load, ssa.Store:
				s.values[in.A].addressUses++
				s.values[in.A].displaced = s.values[in.A].displaced || in.Offset() != 0
			case ssa.Call:
				calls, size = calls+1, size+len(s.Sites[in.Imm].Args)
				if align := s.Sites[in.Imm].Align; align > 16 {
					s.Out.Frame.CallAlign = max(s.Out.Frame.CallAlign, align)
				}
			case ssa.Alloca:
				s.Out.Uncertain |= stackinfo.Allocates
			case ssa.Raw:
				s.Out.Uncertain |= stackinfo.HasRawCode
			}
		}
	}
	s.Out.Callees, s.Out.Insts = make([]int32, 0, calls), mem.Room(s.Out.Insts, size+size/4)
	s.Out.Frame.Dynamic = s.Out.Uncertain&stackinfo.Allocates != 0 || s.Out.Frame.CallAlign != 0
	s.Out.Frame.HasPointer = s.Out.Uncertain != 0 || s.Out.Frame.Dynamic
}

// endChunk reverses the latest instructions, so that reversing them all at the end restores their order.
func (s *Selector) endChunk() {
	slices.Reverse(s.Out.Insts[s.chunk:])
	s.chunk = len(s.Out.Insts)
}

func (s *Selector) selectBlock(id ssa.BlockID) {
	block := &s.Blocks[id]
	s.block, s.line, s.chunk, s.epoch = id, block.Line, len(s.Out.Insts), 0
	if n := len(block.Insts); n > 0 {
		s.epoch = s.values[block.Insts[n-1]].epoch
		if s.At(block.Insts[n-1]).Op.HasEffect() {
			s.epoch++
		}
	}
	clear(s.recent[:])
	s.makePending(id)
	switch block.Kind {
	case ssa.Trap:
		s.Emit(Inst{Op: Trap})
	case ssa.Jump:
		s.passParams(block.Succs[0])
		s.Emit(Inst{Op: Jump})
	case ssa.Branch:
		s.target.SelectBranch(s, s.Test(block.Control))
	case ssa.Switch:
		s.target.SelectSwitch(s, block.Control)
	}
	s.endChunk()
	for _, v := range slices.Backward(block.Insts) {
		in := s.At(v)
		if in.Op == ssa.Param {
			s.makePending(afterParams)
			s.endChunk()
		}
		if info := &s.values[v]; info.reg != 0 || in.Op.HasEffect() {
			s.line, s.epoch = in.Line, info.epoch
			s.instruction(info.reg, in)
			s.endChunk()
		}
	}
	if id == 0 {
		s.makePending(afterParams)
		s.endChunk()
	}
}

func (s *Selector) instruction(dst Reg, in *ssa.Inst) {
	switch in.Op {
	case ssa.Param, ssa.Result:
		if abi.Reg(in.Aux) != abi.OnStack {
			s.Move(dst, Reg(in.Aux))
			return
		}
		s.repeatable(dst, &ssa.Inst{Op: ssa.Load, Class: in.Class, Aux: uint8(in.Class.Size()), A: s.Address(ssa.ArgArea, in.Imm, 0)})
	case ssa.Call:
		s.call(in)
	case ssa.Return:
		s.Emit(Inst{Op: Return, Imm: in.Imm, Uses: s.PassArgs(&s.Sites[in.Imm])})
	case ssa.Raw:
		s.Emit(Inst{Op: Raw, Imm: in.Imm, Clobbers: s.volatile})
		s.Out.Frame.Calls = true
	default:
		s.target.Select(s, dst, in)
	}
}

// repeatable selects an instruction whose result never changes.
func (s *Selector) repeatable(dst Reg, in *ssa.Inst) {
	first := len(s.Out.Insts)
	s.target.Select(s, dst, in)
	only := &s.Out.Insts[first]
	only.Remat = len(s.Out.Insts) == first+1 && !slices.ContainsFunc(only.Ops[A:], func(o Operand) bool { return o.Mode != 0 })
}

func (s *Selector) call(in *ssa.Inst) {
	site, callee := &s.Sites[in.Imm], s.At(in.A)
	call := Inst{Op: Call, Imm: in.Imm, Place: Place{Kind: AtSymbol, ID: int32(callee.Imm)}}
	clear(s.recent[:])
	s.storeArgs(site)
	if reg, indirect := s.target.CalleeReg(callee, site); indirect {
		call.Place, call.Uses = Place{Disp: int32(reg)}, SetOf(reg)
		s.Put(reg, in.A)
	}
	call.Uses |= s.loadArgs(site)
	s.EmitCall(call)
	if callee.Op == ssa.Symbol {
		s.Out.Callees = append(s.Out.Callees, int32(callee.Imm))
	} else {
		s.Out.Uncertain |= stackinfo.CallsIndirectly
	}
}

// EmitCall emits an instruction that calls a function.
func (s *Selector) EmitCall(in Inst) {
	in.Clobbers |= s.volatile
	s.Out.Frame.Calls = true
	s.Emit(in)
}

// PassArgs puts a site's arguments in their places, and returns the registers that then hold some.
func (s *Selector) PassArgs(site *ssa.Site) RegSet {
	s.storeArgs(site)
	return s.loadArgs(site)
}

func (s *Selector) storeArgs(site *ssa.Site) {
	s.Out.Frame.CallArgs = max(s.Out.Frame.CallArgs, site.Stack)
	if site.X87 != ssa.Void { // the result goes through that memory on its way between the banks
		s.Out.Frame.CallArgs = max(s.Out.Frame.CallArgs, 8)
	}
	s.epoch = -1 // a load must not be put off until after these stores
	for i, loc := range site.Locs {
		if loc.Reg != abi.OnStack {
			continue
		}
		store := ssa.Inst{Op: ssa.Blit, A: s.Address(ssa.CallArea, loc.Offset, 0), B: site.Args[i], Imm: loc.Bytes}
		if loc.Bytes == 0 {
			store.Op, store.Aux = ssa.Store, uint8(s.At(store.B).Class.Size())
		}
		s.target.Select(s, 0, &store)
	}
}

func (s *Selector) loadArgs(site *ssa.Site) (used RegSet) {
	var early [8]Reg
	for i, arg := range site.Args {
		// Making an address takes a register on i386, and a system call leaves none by its last argument.
		if s.Pointer == ssa.W && s.At(arg).Op == ssa.Symbol && i < len(early) && site.Locs[i].Reg != abi.OnStack {
			early[i] = s.Reg(arg)
		}
	}
	for i, loc := range site.Locs {
		if loc.Reg == abi.OnStack {
			continue
		}
		used |= SetOf(Reg(loc.Reg))
		if i < len(early) && early[i] != 0 {
			s.Move(Reg(loc.Reg), early[i])
		} else {
			s.Put(Reg(loc.Reg), site.Args[i])
		}
	}
	return used
}

// passParams gives a block's parameters their arguments, as if all at once.
func (s *Selector) passParams(edge ssa.Edge) {
	params := s.Blocks[edge.To].Params
	for i, arg := range edge.Args {
		if arg = s.alias(arg); !s.At(arg).Op.IsUnplaced() {
			s.shuffler.Add(s.Reg(params[i]), s.Reg(arg))
		}
	}
	s.shuffler.Run(s.Move, func(like Reg) Reg { return s.NewReg(s.Out.Banks[like]) })
	for i, arg := range edge.Args {
		if s.At(s.alias(arg)).Op.IsUnplaced() {
			s.Put(s.Reg(params[i]), arg)
		}
	}
}

// Emit adds an instruction.
func (s *Selector) Emit(in Inst) {
	in.Line = s.line
	s.Out.Insts = mem.Append(s.Out.Insts, in)
}

// Move copies a register.
func (s *Selector) Move(dst, src Reg) {
	s.Emit(s.Out.NewMove(s.Out.Banks[dst], dst, src))
}

// NewMove returns the instruction that copies a value of the bank.
func (f *Func) NewMove(bank Bank, dst, src Reg) Inst {
	in := Inst{Op: Move, Size: uint8(f.Source.Pointer.Size())}
	if bank == Floats {
		in.Size = 8
	}
	in.Ops[Dst], in.Ops[A] = Out(dst).OrMemory(), In(src).OrMemory()
	return in
}

// Put puts a value in the given register.
func (s *Selector) Put(dst Reg, v ssa.Value) {
	if in := s.At(s.alias(v)); in.Op.IsUnplaced() {
		s.target.Select(s, dst, in)
	} else {
		s.Move(dst, s.Reg(v))
	}
}

// NewReg returns a new virtual register.
func (s *Selector) NewReg(bank Bank) Reg {
	s.Out.Banks = mem.Append(s.Out.Banks, bank)
	return Reg(len(s.Out.Banks) - 1)
}

// Temp returns an operand that an instruction can use as it likes.
func (s *Selector) Temp(bank Bank) Operand { return Operand{Reg: s.NewReg(bank), Mode: Temp} }

// alias looks through the conversions that leave a register as it is.
func (s *Selector) alias(v ssa.Value) ssa.Value {
	for {
		in := s.At(v)
		if in.Op != ssa.Truncate && (in.Op != ssa.ZeroExtend || !s.target.ClearsUpperHalf(s.At(in.A).Op)) {
			return v
		}
		v = in.A
	}
}

// Use returns the operand that reads a value.
func (s *Selector) Use(v ssa.Value) Operand { return In(s.Reg(v)) }

// Reg returns the register that holds a value.
func (s *Selector) Reg(v ssa.Value) Reg {
	v = s.alias(v)
	in := s.At(v)
	if !in.Op.IsUnplaced() {
		if s.values[v].reg == 0 {
			s.values[v].reg = s.NewReg(BankOf(in.Class))
		}
		return s.values[v].reg
	}
	if in.Op == ssa.CallArea { // it moves with each alloc, so it cannot be kept from earlier
		reg := s.NewReg(Ints)
		s.repeatable(reg, in)
		return reg
	}
	if s.HoistsConstants() {
		return s.hoist(s.Dominators().Parent[s.profile.Loop[s.block]], v)
	}
	recent := &s.recent[int(v)%len(s.recent)]
	if recent.value != v || !s.makeEarlier(recent.reg) {
		*recent = made{v, s.NewReg(BankOf(in.Class))}
		s.repeatable(recent.reg, in)
	}
	return recent.reg
}

// maxShared is how many instructions a constant stays in its register for, to save making it again.
const maxShared = 24

// makeEarlier moves the making of a constant up to the current instruction, if it follows soon and no call intervenes.
func (s *Selector) makeEarlier(reg Reg) bool {
	insts := s.Out.Insts
	for i := len(insts) - 1; i >= max(len(insts)-maxShared, 0) && insts[i].Clobbers == 0; i-- {
		if in := insts[i]; in.Remat && in.Ops[Dst].Reg == reg {
			if i < s.chunk {
				insts[i] = Inst{}
				s.Emit(in)
			}
			return true
		}
	}
	return false
}

// HoistsConstants reports whether the current block is so busy in its loop that its constants are made before that.
func (s *Selector) HoistsConstants() bool {
	loop := s.profile.Loop[s.block]
	return loop != 0 && 4*s.profile.Freq[s.block] >= s.profile.Freq[loop]
}

// Shared returns one register that holds a constant for the whole function.
func (s *Selector) Shared(v ssa.Value) Reg { return s.hoist(afterParams, v) }

func (s *Selector) hoist(to ssa.BlockID, v ssa.Value) Reg {
	if s.constant == nil {
		s.constant, s.pending = map[hoisted]Reg{}, map[ssa.BlockID][]ssa.Value{}
	}
	reg, known := s.constant[hoisted{to, v}]
	if !known {
		reg = s.NewReg(BankOf(s.At(v).Class))
		s.constant[hoisted{to, v}], s.pending[to] = reg, append(s.pending[to], v)
	}
	return reg
}

func (s *Selector) makePending(block ssa.BlockID) {
	for _, v := range s.pending[block] {
		in := s.At(v)
		s.repeatable(s.constant[hoisted{block, v}], in)
	}
	delete(s.pending, block)
}

// Test returns a comparison that the current instruction is to make for itself.
func (s *Selector) Test(v ssa.Value) *ssa.Inst {
	if !s.IsOwn(v) {
		s.epoch = -1 // others need its operands too
	}
	return s.At(v)
}

// IsOwn reports whether v has no user but the one at hand, which may then compute it on the way.
func (s *Selector) IsOwn(v ssa.Value) bool {
	in := s.At(v)
	return !in.Op.IsUnplaced() && s.values[v].uses == 1 && in.Block == s.block && (in.Op != ssa.Load || s.values[v].epoch == s.epoch)
}

// Own returns v's instruction if it has the given operation and IsOwn, and nil if not.
func (s *Selector) Own(v ssa.Value, op ssa.Op) *ssa.Inst {
	if s.At(v).Op == op && s.IsOwn(v) {
		return s.At(v)
	}
	return nil
}

// IsOnlyAddress reports whether v serves only loads and stores of this loop, which can each compute it for nothing.
func (s *Selector) IsOnlyAddress(v ssa.Value) bool {
	return !s.At(v).Op.IsUnplaced() && s.values[v].addressUses == s.values[v].uses && s.IsNear(v)
}

// IsDisplaced reports whether some load or store adds an offset to the address v.
func (s *Selector) IsDisplaced(v ssa.Value) bool { return s.values[v].displaced }

// IsNear reports whether v is computed in the current loop, and was not taken out of it on purpose.
func (s *Selector) IsNear(v ssa.Value) bool {
	return s.profile.Loop[s.At(v).Block] == s.profile.Loop[s.block]
}

// IsLiveLater reports whether code after the current instruction has asked for v's register.
func (s *Selector) IsLiveLater(v ssa.Value) bool {
	return !s.At(v).Op.IsUnplaced() && s.values[v].reg != 0
}

// PlaceOf returns the place that a constant address names. Symbols that go through the offset table have none.
func (s *Selector) PlaceOf(in *ssa.Inst) (Place, bool) {
	switch in.Op {
	case ssa.Symbol:
		return Place{Kind: AtSymbol, ID: int32(in.Imm)}, ssa.Access(in.Aux) == ssa.Direct
	case ssa.Table:
		return Place{Kind: AtSymbol, ID: PoolSymbol, Disp: s.Out.tables[in.Imm]}, true
	case ssa.Slot:
		return Place{Kind: AtSlot, ID: int32(in.Imm)}, true
	case ssa.ArgArea:
		return Place{Kind: AtArgs, Disp: int32(in.Imm)}, true
	case ssa.CallArea:
		return Place{Kind: AtCallArgs, Disp: int32(in.Imm)}, true
	}
	return Place{}, false
}

// Pooled returns the place of eight read-only bytes.
func (s *Selector) Pooled(bits int64) Place {
	at, known := s.pooled[bits]
	if !known {
		if s.pooled == nil {
			s.pooled = map[int64]int32{}
		}
		pool := append(s.Out.Pool, make([]byte, len(s.Out.Pool)&4)...)
		at, s.Out.Pool = int32(len(pool)), binary.LittleEndian.AppendUint64(pool, uint64(bits))
		s.pooled[bits] = at
	}
	return Place{Kind: AtSymbol, ID: PoolSymbol, Disp: at}
}
