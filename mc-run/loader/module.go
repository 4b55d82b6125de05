package loader

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"sort"

	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/lib/mem"
	"mc/lib/target"
)

// module is an executable or a shared object. Its addresses are those that it was linked for.
type module struct {
	name     string
	file     elffile.File
	enc      elffile.Encoder
	arch     target.Arch
	headers  []elf.Prog64
	segments []segment // rising, and apart
	base     uint64    // what placing it adds to an address

	tags    map[elf.DynTag]uint64
	needed  []string
	symbols []elf.Sym64 // the dynamic ones
	names   []byte
}

// segment is a PT_LOAD.
type segment struct {
	elf.Prog64
	data  []byte // zeros follow it
	owned bool   // data is a copy, which relocation may change
}

func (s *segment) end() uint64 { return s.Vaddr + s.Memsz }

const (
	maxSegments = 16      // they become the image's own, of which Linux takes only about 70
	maxAddress  = 1 << 46 // sums of addresses and sizes stay far from wrapping round
)

func readModule(data []byte) (m *module, err error) {
	m = &module{}
	if err := m.file.ParseHeader(data); err != nil {
		return nil, err
	}
	var known bool
	m.enc = elffile.Encoder{Is64: m.file.Is64}
	if m.arch, known = target.ArchOf(elf.Machine(m.file.Header.Machine)); !known || m.file.Big || m.enc.WordSize() != m.arch.PtrSize() {
		return nil, errors.New("is for none of the four architectures")
	}
	if m.headers, err = m.file.Segments(); err != nil {
		return nil, err
	}
	for _, p := range m.headers {
		if elf.ProgType(p.Type) != elf.PT_LOAD || p.Memsz == 0 {
			continue
		}
		contents, whole := m.file.Range(p.Off, p.Filesz)
		switch {
		case !whole && p.Filesz > 0:
			return nil, errors.New("is cut short")
		case p.Filesz > p.Memsz || p.Vaddr > maxAddress || p.Memsz > maxAddress || p.Align > maxAddress:
			return nil, fmt.Errorf("has a segment of an impossible size at %#x", p.Vaddr)
		case len(m.segments) > 0 && p.Vaddr < m.end():
			return nil, fmt.Errorf("has segments that overlap or are out of order at %#x", p.Vaddr)
		}
		m.segments = append(m.segments, segment{Prog64: p, data: contents})
	}
	if len(m.segments) == 0 || len(m.segments) > maxSegments {
		return nil, fmt.Errorf("has %d loadable segments, and must have from 1 to %d", len(m.segments), maxSegments)
	}
	return m, nil
}

func (m *module) end() uint64 { return m.segments[len(m.segments)-1].end() }

func (m *module) header(kind elf.ProgType) (elf.Prog64, bool) {
	if i := slices.IndexFunc(m.headers, func(p elf.Prog64) bool { return elf.ProgType(p.Type) == kind }); i >= 0 {
		return m.headers[i], true
	}
	return elf.Prog64{}, false
}

// readMELF reads a MELF file of the given type.
func readMELF(data []byte, kind elf.Type) (*module, error) {
	var f elffile.File
	if err := f.ParseHeader(data); err != nil {
		return nil, err
	}
	version := f.Header.Ident[elf.EI_ABIVERSION]
	switch {
	case elf.OSABI(f.Header.Ident[elf.EI_OSABI]) != melf.OSABI:
		return nil, errors.New("is plain ELF, not MELF")
	case elf.Type(f.Header.Type) != kind && kind == elf.ET_EXEC:
		return nil, fmt.Errorf("is not an executable: it has type %s", elf.Type(f.Header.Type))
	case elf.Type(f.Header.Type) != kind:
		return nil, fmt.Errorf("is not a shared object: it has type %s", elf.Type(f.Header.Type))
	case version != melf.ABIDynamic && (version != melf.ABIStatic || kind != elf.ET_EXEC):
		return nil, fmt.Errorf("has MELF ABI version %d, which this loader does not know", version)
	}
	m, err := readModule(data)
	if err != nil {
		return nil, err
	}
	if _, found := m.header(elf.PT_TLS); found {
		return nil, errors.New("has thread-local data, which MELF does not allow")
	}
	if kind == elf.ET_EXEC && !m.hasCodeAt(f.Header.Entry) {
		return nil, fmt.Errorf("has its entry point at %#x, where there is no code", f.Header.Entry)
	}
	if version == melf.ABIDynamic {
		err = m.readDynamic()
	}
	return m, err
}

// segmentAt returns the segment that holds a whole range, or nil.
func (m *module) segmentAt(address, size uint64) *segment {
	i := sort.Search(len(m.segments), func(i int) bool { return m.segments[i].end() > address })
	if i == len(m.segments) || address < m.segments[i].Vaddr || size > m.segments[i].end()-address {
		return nil
	}
	return &m.segments[i]
}

func (m *module) hasCodeAt(address uint64) bool {
	s := m.segmentAt(address, 1)
	return s != nil && elf.ProgFlag(s.Flags)&elf.PF_X != 0
}

// table returns the bytes that the file has for an address.
func (m *module) table(what string, address, size uint64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if s := m.segmentAt(address, size); s != nil && address+size <= s.Vaddr+s.Filesz {
		data, _ := m.file.Range(s.Off+address-s.Vaddr, size) // the segment is whole
		return data, nil
	}
	return nil, fmt.Errorf("has its %s outside its segments", what)
}

// maxGrowth bounds how far into a segment's zeros relocation may write.
const maxGrowth = 1 << 30

// writable returns a range of a writable segment, to be changed.
func (m *module) writable(address, size uint64) ([]byte, error) {
	s := m.segmentAt(address, size)
	if s == nil || elf.ProgFlag(s.Flags)&elf.PF_W == 0 {
		return nil, fmt.Errorf("has a relocation at %#x, outside its writable segments", address)
	}
	if !s.owned {
		s.data, s.owned = slices.Clone(s.data), true
	}
	end := address - s.Vaddr + size
	if end > s.Filesz+maxGrowth {
		return nil, fmt.Errorf("has a relocation at %#x, more than %d bytes into its zeros", address, maxGrowth)
	}
	if end > uint64(len(s.data)) {
		s.data = append(s.data, make([]byte, end-uint64(len(s.data)))...)
	}
	return s.data[end-size : end], nil
}

func (m *module) readDynamic() error {
	p, found := m.header(elf.PT_DYNAMIC)
	if !found {
		return errors.New("has ABI version 3, but no dynamic segment")
	}
	raw, err := m.table("dynamic segment", p.Vaddr, p.Filesz)
	if err != nil {
		return err
	}
	var needed []uint64
	m.tags = map[elf.DynTag]uint64{}
	for _, entry := range m.file.Dynamic(raw) {
		tag := elf.DynTag(entry.Tag)
		if tag == elf.DT_NULL {
			break
		}
		m.tags[tag] = entry.Val
		if tag == elf.DT_NEEDED {
			needed = append(needed, entry.Val)
		}
	}
	if m.tags[elf.DT_RELSZ] != 0 {
		return errors.New("has REL relocations, and MELF has only RELA")
	}
	if m.names, err = m.table("string table", m.tags[elf.DT_STRTAB], m.tags[elf.DT_STRSZ]); err != nil {
		return err
	}
	for _, offset := range needed {
		m.needed = append(m.needed, mem.CString(m.names, uint32(offset)))
	}
	if _, found := m.tags[elf.DT_HASH]; !found {
		return errors.New("has no DT_HASH")
	}
	if raw, err = m.table("hash table", m.tags[elf.DT_HASH], 8); err != nil {
		return err
	}
	count := uint64(mem.View[uint32](raw)[1]) // there is a chain for each symbol
	raw, err = m.table("symbol table", m.tags[elf.DT_SYMTAB], count*uint64(m.enc.SymbolSize()))
	m.symbols = m.file.Symbols(raw)
	return err
}

func isExported(s *elf.Sym64) bool {
	return elf.SectionIndex(s.Shndx) != elf.SHN_UNDEF && elf.ST_BIND(s.Info) != elf.STB_LOCAL
}
