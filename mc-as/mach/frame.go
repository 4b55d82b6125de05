package mach

import (
	"cmp"
	"slices"

	"mc/lib/mem"
	"mc/mc-as/arena"
)

// Frame is a function's part of the stack. The stack pointer stays put between the prologue and the epilogue,
// unless the frame is Dynamic. From high addresses to low:
//
//	the function's stack arguments
//	the return address and saved registers    the target's affair
//	stack slots, the largest first
//	spill slots
//	(what alloc takes at run time)
//	the stack arguments of its calls
type Frame struct {
	Calls      bool // the stack must be aligned for calls
	Dynamic    bool
	HasPointer bool
	Used       RegSet // the physical registers that are written
	Spills     int32  // how many spill slots, of 8 bytes each
	CallArgs   int64
	CallAlign  int64 // what they need, if that is more than the stack has; only x86-64 asks for it

	Locals int64 // all that lies below the saved registers
	Align  int64 // that the locals need
	Size   int64 // from the function's stack arguments down to the stack pointer
	Extra  int64 // what code pushes for a moment below that

	slots []int64
}

// A frame above MaxUnprobed bytes is touched a page at a time as it is taken. Two smaller ones, one of them a leaf's,
// cannot span a guard page between the accesses that calls make anyway.
const (
	PageSize    = 4096
	MaxUnprobed = PageSize/2 - 256
)

// layOut gives offsets to the slots that instructions still use. Small ones get short offsets.
func (f *Func) layOut() {
	frame, slots := &f.Frame, f.Source.Slots
	frame.slots = arena.Make[int64](f.Arena, len(slots))
	used := arena.List[int32](f.Arena, len(slots))
	for i := range f.Insts {
		if place := f.Insts[i].Place; place.Kind == AtSlot && frame.slots[place.ID] == 0 {
			frame.slots[place.ID], used = 1, append(used, place.ID)
		}
	}
	slices.SortFunc(used, func(a, b int32) int { return cmp.Or(cmp.Compare(slots[a].Size, slots[b].Size), int(a-b)) })
	frame.CallArgs = mem.AlignUp(frame.CallArgs, 8)
	if frame.Dynamic {
		frame.CallArgs = mem.AlignUp(frame.CallArgs, 16)
	}
	frame.Locals, frame.Align = frame.CallArgs+8*int64(frame.Spills), 8
	for _, id := range used {
		frame.slots[id] = mem.AlignUp(frame.Locals, slots[id].Align)
		frame.Locals, frame.Align = frame.slots[id]+slots[id].Size, max(frame.Align, slots[id].Align)
	}
}

// Offset returns how far above the stack pointer a place in the frame is, before any dynamic allocation.
func (f *Frame) Offset(p Place) int64 {
	offset := int64(p.Disp)
	switch p.Kind {
	case AtSlot:
		return offset + f.slots[p.ID]
	case AtSpill:
		return offset + f.CallArgs + 8*int64(p.ID)
	case AtArgs:
		return offset + f.Size
	}
	return offset
}
