package macho

// A Mach-O relocation has no addend of its own. That lies in the patched bytes or, for an arm64 instruction, in an
// ADDEND record just before. Its target is a symbol, or else only a section, and then the bytes hold the target's
// address in the object. A SUBTRACTOR record just before makes the value a difference of two targets.
// Apple's <mach-o/x86_64/reloc.h> and <mach-o/arm64/reloc.h> describe the types.

import (
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"

	"mc/lib/target"
)

// record is a struct relocation_info.
type record struct{ offset, info uint32 }

func (r record) index() uint32  { return r.info & 0xffffff } // of a symbol, or of a section counted from 1
func (r record) relative() bool { return r.info>>24&1 != 0 }
func (r record) size() uint64   { return 1 << (r.info >> 25 & 3) }
func (r record) bySymbol() bool { return r.info>>27&1 != 0 }
func (r record) kind() int      { return int(r.info >> 28) }

// operand is what a relocation refers to: a symbol, a place in this object, or both.
type operand struct {
	symbol int // -1 for none
	point
}

// fixup is a relocation in ELF's terms, but for a difference, which waits until atoms are known.
type fixup struct {
	offset     uint64
	kind       uint32
	addend     int64
	to         operand
	difference uint8 // the size of the field, if the value is to - from + addend
	from       point
}

var errThreadLocal = errors.New("refers to a Darwin thread-local variable, which cannot be carried over to ELF")

var errShape = errors.New("has a size or a form that its type does not allow")

func (f *file) kindName(r record) string {
	if f.arch == target.X86_64 {
		return macho.RelocTypeX86_64(r.kind()).String()
	}
	return macho.RelocTypeARM64(r.kind()).String()
}

// isPrefix reports whether a record only modifies the next.
func (f *file) isPrefix(r record) bool {
	return f.isSubtractor(r) || f.arch == target.AArch64 && macho.RelocTypeARM64(r.kind()) == macho.ARM64_RELOC_ADDEND
}

func (f *file) isSubtractor(r record) bool {
	if f.arch == target.X86_64 {
		return macho.RelocTypeX86_64(r.kind()) == macho.X86_64_RELOC_SUBTRACTOR
	}
	return macho.RelocTypeARM64(r.kind()) == macho.ARM64_RELOC_SUBTRACTOR
}

func (f *file) readFixups(s *section) error {
	s.fixups = make([]fixup, 0, len(s.relocs))
	for rest := s.relocs; len(rest) > 0; {
		n := 1
		if f.isPrefix(rest[0]) {
			n = min(2, len(rest))
		}
		x, err := f.readFixup(s, rest[:n])
		if err != nil {
			return fmt.Errorf("(%s+%#x): relocation %s %w", s, rest[0].offset, f.kindName(rest[0]), err)
		}
		s.fixups, rest = append(s.fixups, x), rest[n:]
	}
	return nil
}

// readFixup reads one record, or a prefix and the record after it.
func (f *file) readFixup(s *section, records []record) (x fixup, err error) {
	first, r := records[0], records[len(records)-1]
	x.offset = uint64(r.offset)
	switch {
	case f.isPrefix(r) || first.offset != r.offset:
		return x, errors.New("lacks the relocation that must follow it")
	case x.offset+r.size() > uint64(len(s.data)):
		return x, errors.New("lies outside its section")
	case r.size() == 4:
		x.addend = int64(int32(le.Uint32(s.data[x.offset:])))
	case r.size() == 8:
		x.addend = int64(le.Uint64(s.data[x.offset:]))
	default:
		return x, errShape
	}
	if x.to, err = f.operand(r); err != nil {
		return x, err
	}
	switch {
	case f.isSubtractor(first):
		err = f.readDifference(s, &x, first, r)
	case r.kind() == 0 && len(records) == 1: // UNSIGNED on both architectures
		err = f.readAddress(&x, r)
	case f.arch == target.X86_64:
		err = readAMD64(s, &x, r)
	default:
		err = readARM64(&x, records)
	}
	return x, err
}

// operand returns a record's symbol, or the start of its section.
func (f *file) operand(r record) (operand, error) {
	to, index := operand{symbol: -1}, int(r.index())
	switch {
	case r.bySymbol() && index < len(f.symbols) && f.symbols[index].Type&typeDebug == 0:
		to = operand{index, f.symbols[index].at}
	case !r.bySymbol() && index >= 1 && index <= len(f.sections):
		to.section = f.sections[index-1]
	default:
		return to, fmt.Errorf("refers to symbol or section %d, which does not exist", index)
	}
	if to.section != nil && to.section.dropped() {
		return to, fmt.Errorf("refers to section %s, which is left out", to.section)
	}
	return to, nil
}

// aim turns a fixup that names only a section into one that names the place at an address.
func (x *fixup) aim(addr uint64) {
	offset := int64(addr - x.to.section.Addr)
	x.to.offset = uint64(min(max(offset, 0), int64(x.to.section.Size)))
	x.addend = offset - int64(x.to.offset)
}

func (f *file) readAddress(x *fixup, r record) error {
	if r.relative() {
		return errShape
	}
	if !r.bySymbol() {
		x.aim(uint64(x.addend))
	}
	x.kind = f.numberKind(r.size(), false)
	return nil
}

// numberKind returns the type of relocation that stores a plain number.
func (f *file) numberKind(size uint64, relative bool) uint32 {
	kinds := [...]uint32{uint32(elf.R_X86_64_32), uint32(elf.R_X86_64_64), uint32(elf.R_X86_64_PC32), uint32(elf.R_X86_64_PC64)}
	if f.arch == target.AArch64 {
		kinds = [...]uint32{uint32(elf.R_AARCH64_ABS32), uint32(elf.R_AARCH64_ABS64), uint32(elf.R_AARCH64_PREL32), uint32(elf.R_AARCH64_PREL64)}
	}
	if relative {
		return kinds[2+size/8]
	}
	return kinds[size/8]
}

// readDifference handles to - from. ELF can express that only as a distance from the patched place, or as a constant,
// so from must stay beside one of the other two.
func (f *file) readDifference(s *section, x *fixup, subtractor, r record) error {
	if r.kind() != 0 || r.relative() || subtractor.size() != r.size() {
		return errShape
	}
	from, err := f.operand(subtractor)
	if err != nil {
		return err
	}
	// With only a section named, its address is mixed into the addend, and the place within it cannot be told.
	if x.to.symbol < 0 {
		x.addend -= int64(x.to.section.Addr)
		x.to.section.weld(0, x.to.section.Size)
	}
	if from.symbol < 0 {
		x.addend += int64(from.section.Addr)
		from.section.weld(0, from.section.Size)
	}
	x.difference, x.from = uint8(r.size()), from.point
	switch from.section {
	case s:
		s.weld(from.offset, x.offset)
	case nil:
		return errors.New("subtracts a symbol that another file defines, which ELF cannot express")
	case x.to.section:
		from.section.weld(from.offset, x.to.offset)
	default:
		return fmt.Errorf("subtracts a place in a third section, %s, which ELF cannot express", from.section)
	}
	return nil
}

func readAMD64(s *section, x *fixup, r record) error {
	var after int64 // how many bytes of the instruction follow the field
	kind := elf.R_X86_64_PC32
	switch macho.RelocTypeX86_64(r.kind()) {
	case macho.X86_64_RELOC_SIGNED:
	case macho.X86_64_RELOC_SIGNED_1:
		after = 1
	case macho.X86_64_RELOC_SIGNED_2:
		after = 2
	case macho.X86_64_RELOC_SIGNED_4:
		after = 4
	case macho.X86_64_RELOC_BRANCH:
		kind = elf.R_X86_64_PLT32
	case macho.X86_64_RELOC_GOT_LOAD:
		kind = elf.R_X86_64_REX_GOTPCRELX
	case macho.X86_64_RELOC_GOT:
		kind = elf.R_X86_64_GOTPCREL
	case macho.X86_64_RELOC_TLV:
		return errThreadLocal
	default:
		return errors.New("is not supported")
	}
	if !r.relative() || r.size() != 4 || !r.bySymbol() && kind != elf.R_X86_64_PC32 && kind != elf.R_X86_64_PLT32 {
		return errShape
	}
	if !r.bySymbol() {
		x.aim(s.Addr + x.offset + uint64(4+after+x.addend))
		x.addend -= after // which a field that goes with a symbol has had taken off already
	}
	x.kind, x.addend = uint32(kind), x.addend-4
	return nil
}

// arm64GOTPCRel32 is R_AARCH64_GOTPCREL32, which debug/elf lacks.
const arm64GOTPCRel32 elf.R_AARCH64 = 315

func readARM64(x *fixup, records []record) error {
	r, instruction := records[len(records)-1], uint32(x.addend)
	x.addend = 0
	if len(records) == 2 {
		x.addend = int64(int32(records[0].index()<<8) >> 8)
	}
	var kind elf.R_AARCH64
	relative := true
	switch macho.RelocTypeARM64(r.kind()) {
	case macho.ARM64_RELOC_BRANCH26:
		kind = elf.R_AARCH64_CALL26
	case macho.ARM64_RELOC_PAGE21:
		kind = elf.R_AARCH64_ADR_PREL_PG_HI21
	case macho.ARM64_RELOC_PAGEOFF12:
		kind, relative = low12Kind(instruction), false
		if kind == elf.R_AARCH64_NONE {
			return fmt.Errorf("is on instruction %#08x, which is not an add, a load or a store", instruction)
		}
	case macho.ARM64_RELOC_GOT_LOAD_PAGE21:
		kind = elf.R_AARCH64_ADR_GOT_PAGE
	case macho.ARM64_RELOC_GOT_LOAD_PAGEOFF12:
		kind, relative = elf.R_AARCH64_LD64_GOT_LO12_NC, false
		if low12Kind(instruction) != elf.R_AARCH64_LDST64_ABS_LO12_NC {
			return fmt.Errorf("is on instruction %#08x, which is not a 64-bit load", instruction)
		}
	case macho.ARM64_RELOC_POINTER_TO_GOT:
		kind = arm64GOTPCRel32
		if !r.relative() {
			return errors.New("asks for the address of a GOT slot, which ELF cannot express")
		}
	case macho.ARM64_RELOC_TLVP_LOAD_PAGE21, macho.ARM64_RELOC_TLVP_LOAD_PAGEOFF12:
		return errThreadLocal
	default:
		return errors.New("is not supported")
	}
	x.kind = uint32(kind)
	if r.relative() != relative || r.size() != 4 || !r.bySymbol() {
		return errShape
	}
	return nil
}

// low12Kind returns the relocation for an offset in a page. Mach-O has one for all instructions; ELF has one for
// each width, since a load or store scales its offset by the bytes that it moves.
func low12Kind(instruction uint32) elf.R_AARCH64 {
	const vector128 = 0x04800000
	switch {
	case instruction&0x5fc00000 == 0x11000000:
		return elf.R_AARCH64_ADD_ABS_LO12_NC
	case instruction&0x3b000000 != 0x39000000:
		return elf.R_AARCH64_NONE
	case instruction&vector128 == vector128:
		return elf.R_AARCH64_LDST128_ABS_LO12_NC
	}
	return [...]elf.R_AARCH64{
		elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC, elf.R_AARCH64_LDST64_ABS_LO12_NC,
	}[instruction>>30]
}
