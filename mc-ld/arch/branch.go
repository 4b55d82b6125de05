package arch

// A branch on ARM or AArch64 holds a short offset: 128 MiB at most, and 16 MiB in Thumb code. A compiler assumes that
// it is enough. Where it is not, the linker aims the branch at a thunk, a few nearby instructions that can jump anywhere:
//
//	bl far        becomes        bl thunk  ...  thunk: adrp x16, far; add x16, x16, :lo12:far; br x16
//
// The calling conventions leave the linker a register for this (ip, or x16 and x17).
//
// ARM has a second use for thunks. Its code is in one of two states, ARM or Thumb, and the address of a Thumb function
// is odd. A call changes state by being BLX instead of BL, which the linker chooses. A jump cannot, nor can a call on
// ARMv4T, so those go through a thunk that ends in BX. In this file a destination is an address with that odd bit.
//
// See "Call and Jump relocations" in Arm's ELF specifications, AAELF32 and AAELF64.

// Branch describes a kind of jump or call.
type Branch struct {
	Thumb bool // the instruction runs in Thumb state
	// Extensible says that the ABI lets a thunk stand in for the destination.
	Extensible bool
	// Via, if set, is where the branch always goes, whatever its symbol.
	Via *Thunk
	// Bits is the width of the signed offset, in bytes, that the instruction can hold.
	Bits uint8
	// Field holds the offset of a branch that has one state, and counts from its own address. The others have put.
	Field *Field

	bias uint8 // how far the program counter is ahead of the instruction
	nop  string
	put  func(code []byte, offset uint64, exchange bool)
	// call reports whether an instruction is BL or BLX, and whether it is BLX. It is nil if it can be neither.
	call func(code []byte) (isCall, exchanges bool)
	blx  bool // the core has BLX
}

// Destination returns where a branch is meant to go, given its symbol's value plus the addend.
// Only a function's value tells its state. For any other symbol the instruction is trusted.
func (b *Branch) Destination(code []byte, value uint64, isFunction bool) uint64 {
	if b.bias == 0 {
		return value
	}
	to := uint64(uint32(value) + uint32(b.bias))
	if isFunction {
		return to
	}
	if b.Thumb != b.exchanges(code) {
		return to | 1
	}
	return to &^ 1
}

// exchanges reports whether the instruction in code is BLX.
func (b *Branch) exchanges(code []byte) bool {
	if b.call == nil {
		return false
	}
	_, exchanges := b.call(code)
	return exchanges
}

// Changes reports whether the destination is in the other state.
func (b *Branch) Changes(to uint64) bool { return b.bias != 0 && b.Thumb != (to&1 != 0) }

// Offset returns what the instruction at place must hold to arrive at a destination.
func (b *Branch) Offset(place, to uint64) int64 {
	if b.bias == 0 {
		return int64(to - place)
	}
	from := place + uint64(b.bias)
	if b.Changes(to) {
		from &^= 3
	}
	return int64(int32(to&^1 - from))
}

// Aligned reports whether there can be an instruction at a destination.
func (b *Branch) Aligned(to uint64) bool { return to&3 == 0 || b.bias != 0 && to&1 != 0 }

// Reaches reports whether the instruction in code, once at place, can go straight to a destination.
func (b *Branch) Reaches(code []byte, place, to uint64) bool {
	return (!b.Changes(to) || b.canChange(code)) && fitsSigned(b.Offset(place, to), b.Bits)
}

// ReachesAll reports whether the instruction in code can go straight to anything within a distance, in either state.
func (b *Branch) ReachesAll(code []byte, distance uint64) bool {
	return distance < 1<<(b.Bits-1) && b.Via == nil && (b.bias == 0 || b.canChange(code))
}

func (b *Branch) canChange(code []byte) bool {
	if !b.blx || b.call == nil {
		return false
	}
	isCall, _ := b.call(code)
	return isCall
}

// Aim makes the instruction go to a destination that it Reaches.
func (b *Branch) Aim(code []byte, place, to uint64) {
	b.store(code, uint64(b.Offset(place, to)), b.Changes(to))
}

func (b *Branch) store(code []byte, offset uint64, exchange bool) {
	if b.Field != nil {
		b.Field.Put(code, offset)
	} else {
		b.put(code, offset, exchange)
	}
}

// IsStraight reports whether a branch is of the usual kind, which stays in its state and within reach by a margin,
// given its symbol's value plus the addend. If not, it may yet be right, once more is known of the symbol.
func (b *Branch) IsStraight(code []byte, place, value, margin uint64) bool {
	inState := value&3 == 0
	if b.Thumb {
		inState = value&1 != 0
	}
	reach := 1<<(b.Bits-1) - margin
	return inState && value-place+reach < 2*reach && !b.exchanges(code)
}

// TryStraight aims a branch if it IsStraight.
func (b *Branch) TryStraight(code []byte, place, value uint64) bool {
	if !b.IsStraight(code, place, value, 0) {
		return false
	}
	b.store(code, value-place, false)
	return true
}

// Cancel makes the instruction do nothing, as a branch to an undefined weak symbol must.
func (b *Branch) Cancel(code []byte) { copy(code, b.nop) }

func fitsSigned(value int64, bits uint8) bool { return value>>(bits-1) == value>>63 }

// Thunk describes code that the linker adds for a branch. It is entered in the branch's state, at a multiple of 4.
type Thunk struct {
	Size  int    // a multiple of 4
	Name  string // what its symbol adds to the destination's
	Thumb bool
	Marks []Mark
	Write func(b []byte, addr, to uint64)
}

// Mark is a mapping symbol, which tells a disassembler what starts at an offset: "$a" for ARM code, "$t" for Thumb,
// "$x" for AArch64 and "$d" for data.
type Mark struct {
	Offset int
	Name   string
}

// Route is what decides the form of a thunk.
type Route struct {
	Thumb    bool  // the branch's state
	Distance int64 // from the branch to its destination
	Relative bool  // the thunk must hold no absolute address
	PureCode bool  // the section cannot be read as data
}

// words writes 32-bit instructions.
func words(b []byte, code ...uint32) {
	for i, word := range code {
		le.PutUint32(b[4*i:], word)
	}
}

// halves writes Thumb code.
func halves(b []byte, code ...uint16) {
	for i, half := range code {
		le.PutUint16(b[2*i:], half)
	}
}

// setBits replaces the bits of a 32-bit instruction that are in mask.
func setBits(b []byte, mask, bits uint32) { le.PutUint32(b, le.Uint32(b)&^mask|bits&mask) }

// signExtend takes the low bits of a value as a signed number.
func signExtend(value uint32, bits uint) int64 { return int64(int32(value<<(32-bits)) >> (32 - bits)) }
