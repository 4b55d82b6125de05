// Package armfamily holds what the aarch64 and arm instruction sets have in common.
package armfamily

import (
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// The condition codes. Flipping the low bit of one negates it.
const (
	EQ uint32 = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
	AL
)

// An unordered comparison of floats sets C and V, so "less" must be MI and "less or equal" LS.
var conditions = [...]uint32{
	ssa.Eq: EQ, ssa.Ne: NE, ssa.Lt: LT, ssa.Ge: GE, ssa.Le: LE, ssa.Gt: GT,
	ssa.Below: LO, ssa.AboveEq: HS, ssa.BelowEq: LS, ssa.Above: HI,
	ssa.FEq: EQ, ssa.FNe: NE, ssa.FLt: MI, ssa.FNotLt: PL, ssa.FLe: LS, ssa.FNotLe: HI, ssa.Ordered: VC, ssa.Unordered: VS,
}

// Condition returns the code that tests for cond after a comparison.
func Condition(cond ssa.Cond) uint32 { return conditions[cond] }

// FloatImmediate returns the eight bits that stand for a float, if it is ±(16 to 31)/16 × 2^(-3 to 4).
func FloatImmediate(class ssa.Class, bits int64) (uint32, bool) {
	fraction, bias := 52, uint64(1023)
	if class == ssa.S {
		fraction, bias = 23, 127
	}
	n := class.Unsigned(bits)
	exponent := n >> fraction & (2*bias + 1)
	ok := n&(1<<(fraction-4)-1) == 0 && exponent >= bias-3 && exponent <= bias+4
	return uint32(n>>(class.Width()-1)<<7 | n>>(fraction-4)&0x7f), ok
}

// Fits reports whether n is a signed number of so many bits.
func Fits(n int64, width int) bool { return n >= -1<<(width-1) && n < 1<<(width-1) }

// ShiftType returns the number by which instructions name Shl, Shr, Sar or Rotr.
func ShiftType(op ssa.Op) uint32 { return uint32(op - ssa.Shl) }

// ConstantShift takes apart a shift by a constant.
func ConstantShift(s *mach.Selector, v ssa.Value) (shift ssa.Inst, count uint32, ok bool) {
	shift = *s.At(v)
	n, fixed := s.Number(shift.B)
	return shift, uint32(n), fixed && shift.Op >= ssa.Shl && shift.Op <= ssa.Rotr
}

// Complemented returns x if v is the complement of x, and the instruction at hand may compute it.
func Complemented(s *mach.Selector, v ssa.Value) (ssa.Value, bool) {
	if not := s.Own(v, ssa.Xor); not != nil && s.IsNumber(not.B, -1) {
		return not.A, true
	}
	return v, false
}

// Product takes apart a sum or difference that can be one multiply-and-accumulate: addend ± product.
func Product(s *mach.Selector, in *ssa.Inst) (product *ssa.Inst, addend ssa.Value) {
	if product = s.Own(in.B, ssa.Mul); product != nil || in.Op == ssa.Sub {
		return product, in.A
	}
	return s.Own(in.A, ssa.Mul), in.B
}

// IndexedAddress returns the terms of a load's or a store's address, if it is best to leave their addition to it.
// An address cannot have both an index and an offset, so the sum is computed anyway if any of its users has one.
func IndexedAddress(s *mach.Selector, address ssa.Value) (x, y ssa.Value, ok bool) {
	sum := s.At(address)
	return sum.A, sum.B, sum.Op == ssa.Add && s.IsOnlyAddress(address) && !s.IsDisplaced(address)
}

// FramePlace returns the place that v names, if that is in the frame.
func FramePlace(s *mach.Selector, v ssa.Value, offset int64) (mach.Place, bool) {
	place, ok := s.PlaceOf(s.At(v))
	place.Disp += int32(offset)
	return place, ok && place.InFrame() && offset > -ssa.MaxOffset && offset < ssa.MaxOffset
}

// IsAlignedData reports whether a load or store goes to a symbol, at an address that is sure to be a multiple of align.
func IsAlignedData(s *mach.Selector, in *ssa.Inst, align int64) bool {
	base := s.At(in.A)
	return base.Op == ssa.Symbol && (s.SymbolAlign(base.Imm)|in.Offset())&(align-1) == 0
}

// Locate returns where a place in the frame is: above the stack pointer or, where that moves, from the frame pointer,
// which lies just above the given number of bytes of locals.
func Locate(frame *mach.Frame, place mach.Place, locals int64, sp, fp mach.Reg) (base mach.Reg, offset int64) {
	if frame.Dynamic && place.Kind != mach.AtCallArgs {
		return fp, frame.Offset(place) - locals
	}
	return sp, frame.Offset(place)
}
