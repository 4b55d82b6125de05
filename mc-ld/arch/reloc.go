package arch

import (
	"encoding/binary"
	"fmt"
	"strings"
)

var le = binary.LittleEndian

// number describes a relocation whose place is a plain number of size bytes.
func number(of Operand, from Origin, size uint8) Reloc { return Reloc{Of: of, From: from, Size: size} }

// field describes a relocation whose place is part of a 32-bit instruction.
func field(of Operand, from Origin, put func([]byte, uint64)) Reloc {
	return Reloc{Of: of, From: from, Size: 4, Put: put}
}

// inField is field for a place that a Field can describe.
func inField(of Operand, from Origin, f *Field) Reloc {
	return Reloc{Of: of, From: from, Size: 4, Field: f}
}

func (r Reloc) of(of Operand, from Origin) Reloc {
	r.Of, r.From = of, from
	return r
}

func (r Reloc) reads(addend func([]byte) int64) Reloc {
	r.Addend = addend
	return r
}

func (r Reloc) writes(addend func([]byte, uint64)) Reloc {
	r.PutAddend = addend
	return r
}

func (r Reloc) aligned(bytes uint8) Reloc {
	r.Align = bytes - 1
	return r
}

// signed limits the value to a signed number of the given bits.
func (r Reloc) signed(bits uint) Reloc {
	r.Min, r.Max = -1<<(bits-1), 1<<(bits-1)-1
	return r
}

// unsigned limits the value to an unsigned number of the given bits.
func (r Reloc) unsigned(bits uint) Reloc {
	r.Min, r.Max = 0, 1<<bits-1
	return r
}

// eitherSign admits both, for data whose sign only its reader knows.
func (r Reloc) eitherSign(bits uint) Reloc {
	r.Min, r.Max = -1<<(bits-1), 1<<bits-1
	return r
}

func (r Reloc) rewrite(f func(*Site, Goal) bool) Reloc {
	r.Rewrite = f
	return r
}

// nothing is what a Rewrite leaves when the new code needs no relocation.
var nothing = Reloc{Of: Nothing}

// code returns n bytes of the input, starting at a distance from the place, or nil if the section does not hold them.
func (s *Site) code(at, n int) []byte {
	start := int64(s.Offset) + int64(at)
	if start < 0 || start+int64(n) > int64(len(s.In)) {
		return nil
	}
	return s.In[start : start+int64(n)]
}

// has reports whether the input holds these bytes at a distance from the place.
func (s *Site) has(at int, want string) bool { return string(s.code(at, len(want))) == want }

// nextAt reports whether the next relocation patches the given distance from the place.
func (s *Site) nextAt(at int) bool { return s.ToNext == uint64(at) }

// patch overwrites code at a distance from the place, unless the linker is only asking.
func (s *Site) patch(at int, code ...byte) {
	if s.Out != nil {
		copy(s.Out[int64(s.Offset)+int64(at):], code)
	}
}

// become ends a Rewrite: the new code needs r at a distance from the old place.
func (s *Site) become(r *Reloc, at int) bool {
	s.Reloc = r
	s.Offset += uint64(at)
	return true
}

// fail ends a Rewrite that cannot leave the code alone and does not know it.
func (s *Site) fail(want string) bool {
	s.Fault = "the instruction is not " + want
	return true
}

// relocName returns debug/elf's name for a type, or its number where debug/elf would count on from the nearest name.
func relocName(named fmt.Stringer, typ uint32) string {
	if name := named.String(); strings.HasPrefix(name, "R_") && !strings.Contains(name, "+") {
		return name
	}
	return fmt.Sprintf("type %d", typ)
}
