package mach

import (
	"encoding/binary"
	"errors"
	"slices"

	"mc/lib/ir"
	"mc/lib/stackinfo"
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// Code is a compiled function.
type Code struct {
	Text   []byte
	Relocs []Reloc
	Lines  []LineAt
	Data   []int32 // where in Text each literal word is

	Pool  []byte
	Cases []Case

	CFI    []CFIAt
	Unwind []byte // the unwinding instructions of arm's exception ABI

	Stack     int64 // the most that it takes, return address included
	Callees   []int32
	Uncertain stackinfo.Doubts
}

// Reloc is an ELF relocation in a function.
type Reloc struct {
	Offset int32
	Type   uint32
	Symbol int32
	Addend int64
}

// LineAt says where in the source the code from Offset on comes from.
type LineAt struct {
	Offset int32
	ssa.Line
}

// Case is an entry of a jump table. It is to hold the distance from the table to the target.
type Case struct{ Table, Entry, Target int32 }

// CFIKind is a step in the making or unmaking of a frame, for DWARF's call frame information.
type CFIKind uint8

// The steps. The CFA is the stack pointer's value before the call.
const (
	CFAIs    CFIKind = iota // the CFA is register Reg plus Value
	SavedAt                 // Reg is kept Value bytes below the CFA
	Restored                // Reg has its first value again
	Remember                // an epilogue starts
	Recall                  // and ends
)

// CFIAt is a step that holds from Offset on. Reg is a DWARF register number.
type CFIAt struct {
	Offset int32
	Kind   CFIKind
	Reg    uint8
	Value  int32
}

// Emitter encodes a function whose registers have been allocated. It can be used for one function after another.
type Emitter struct {
	*Func
	assembler
	Code *Code
	PIC  bool // the code may join a shared object

	target   Target
	shortcut []int32
	line     int32
}

// NewEmitter returns an emitter for a target.
func NewEmitter(target Target) *Emitter { return &Emitter{target: target} }

// Emit returns a function's code.
func (e *Emitter) Emit(f *Func) (*Code, error) {
	e.Func, e.Code, e.line = f, &Code{Pool: f.Pool, Callees: f.Callees, Uncertain: f.Uncertain}, 0
	e.reset(len(f.Blocks))
	f.layOut()
	if f.Frame.Locals > ir.MaxSize {
		return nil, errors.New("its frame is larger than 1 GiB")
	}
	e.shortcut = f.shortcuts()
	order := f.order(e.shortcut)
	if len(f.Source.Lines) > 0 {
		e.setLine(1)
	}
	if !f.Source.Naked {
		e.target.Prologue(e)
	}
	e.line = 0 // a second row, even for the same line, shows debuggers where the prologue ends
	e.blocks(order)
	e.Code.Stack = f.Frame.Size + f.Frame.Extra
	if err := e.finish(e.target, e.Code); err != nil {
		return nil, err
	}
	e.listCases()
	return e.Code, nil
}

func (e *Emitter) listCases() {
	for b := range e.Blocks {
		if block := &e.Blocks[b]; block.Kind == ssa.Switch {
			table := e.tables[block.Table]
			for i, succ := range e.Source.Tables[block.Table] {
				e.Code.Cases = append(e.Code.Cases, Case{table, table + 4*int32(i), e.offsetOf(Label(e.shortcut[block.Succs[succ]]))})
			}
		}
	}
}

func (e *Emitter) setLine(line int32) {
	if line != 0 && line != e.line {
		e.line, e.lines = line, append(e.lines, marked[LineAt]{e.here(), LineAt{Line: e.Source.Lines[line]}})
	}
}

func (e *Emitter) blocks(order []int32) {
	// Going round a loop lands on its header or, if the header is small enough to be repeated at the end, just past it.
	landing := arena.Make[bool](e.Arena, len(e.Blocks))
	for i, b := range order {
		if block := &e.Blocks[b]; block.Loop != 0 && e.shortcut[block.Loop] == b && !e.isCold(b) {
			if e.copyCost(b) <= maxCopied && block.Kind == ssa.Branch && !e.reaches(b, b) && i+1 < len(order) {
				b = order[i+1]
			}
			landing[b] = true
		}
	}
	for i, b := range order {
		next := int32(-1)
		if i+1 < len(order) {
			next = order[i+1]
		}
		if landing[b] {
			e.alignLoop()
		}
		e.Bind(Label(b))
		e.block(b, next)
	}
}

// reaches reports whether a block can jump straight to another.
func (e *Emitter) reaches(from, to int32) bool {
	return slices.ContainsFunc(e.Blocks[from].Succs, func(succ int32) bool { return e.shortcut[succ] == to })
}

// How many instructions are copied to save a jump, and to give a jump table's jump a place of its own,
// which helps the processor predict it.
const (
	maxCopied         = 5
	maxCopiedToSwitch = 14
)

// copyCost returns the length of a block, or a large number if it must not be copied.
func (e *Emitter) copyCost(b int32) int {
	insts := e.Insts[e.Blocks[b].First:e.Blocks[b].End]
	if len(insts) > maxCopiedToSwitch || slices.ContainsFunc(insts, func(in Inst) bool { return in.Op == Raw || in.Op == Call }) {
		return 1 << 20
	}
	if e.Blocks[b].Kind == ssa.Exit && e.Frame.Size > 16 {
		return len(insts) + 4
	}
	return len(insts)
}

// likely returns which successor of a branch is taken more often.
func (e *Emitter) likely(block *Block) (side int) {
	if e.Blocks[block.Succs[1]].Freq > e.Blocks[block.Succs[0]].Freq {
		return 1
	}
	return 0
}

// leadsToSwitch reports whether a few likely instructions from b on end in a jump through a table.
func (e *Emitter) leadsToSwitch(b int32) bool {
	for cost := e.copyCost(b); cost <= maxCopiedToSwitch; cost += e.copyCost(b) {
		switch block := &e.Blocks[b]; block.Kind {
		case ssa.Switch:
			return true
		case ssa.Jump:
			b = e.shortcut[block.Succs[0]]
		case ssa.Branch:
			b = e.shortcut[block.Succs[e.likely(block)]]
		default:
			return false
		}
	}
	return false
}

// block writes a block. Instead of jumping to a short block, it goes on with a copy of that.
func (e *Emitter) block(b, next int32) {
	budget, toSwitch := maxCopied, false
	if e.isCold(b) {
		budget = 0
	}
	for {
		block := &e.Blocks[b]
		for i := block.First; i < block.End-1; i++ {
			e.instruction(&e.Insts[i])
		}
		last := &e.Insts[block.End-1]
		switch block.Kind {
		case ssa.Jump:
			if b = e.shortcut[block.Succs[0]]; b == next {
				return
			}
			toSwitch = toSwitch || budget > 0 && e.leadsToSwitch(b)
			if budget -= e.copyCost(b); budget >= 0 || toSwitch {
				continue
			}
		case ssa.Branch:
			// The conditional jump takes the likely side, so that no second jump follows it, unless that side comes next.
			taken := e.likely(block)
			if toSwitch || e.shortcut[block.Succs[taken]] == next {
				taken ^= 1
			}
			e.setLine(last.Line)
			e.target.EncodeBranch(e, last, last.Cond^ssa.Cond(taken), Label(e.shortcut[block.Succs[taken]]))
			if b = e.shortcut[block.Succs[taken^1]]; b == next {
				return
			} else if toSwitch {
				continue
			}
		default:
			e.instruction(last)
			return
		}
		e.JumpIf(Always, Label(b))
		return
	}
}

func (e *Emitter) instruction(in *Inst) {
	e.setLine(in.Line)
	if in.Op != Raw {
		e.target.Encode(e, in)
		return
	}
	raw := e.Source.Raws[in.Imm]
	if raw.Reloc != 0 {
		e.Reloc(raw.Reloc, raw.Symbol, raw.Addend)
	}
	e.Text = binary.LittleEndian.AppendUint64(e.Text, uint64(raw.Bits))[:len(e.Text)+raw.Size]
}
