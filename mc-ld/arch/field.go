package arch

import "math/bits"

// Field says where a value goes in a 32-bit instruction. Being data, it lets one loop fill in instructions of many kinds.
type Field struct {
	low, high run
	zeros     uint32 // what belongs to the field but holds none of the value
}

// run is some bits of an instruction, and how far the value moves to the left to meet them.
type run struct {
	mask  uint32
	shift int32
}

func (r run) of(value uint64) uint32 { return uint32(bits.RotateLeft64(value, int(r.shift))) & r.mask }

// Insert returns the instruction with the value in the field.
func (f *Field) Insert(instruction uint32, value uint64) uint32 {
	return instruction&^(f.low.mask|f.high.mask|f.zeros) | f.low.of(value) | f.high.of(value)
}

// Put stores the value in the instruction at the start of b.
func (f *Field) Put(b []byte, value uint64) { le.PutUint32(b, f.Insert(le.Uint32(b), value)) }
