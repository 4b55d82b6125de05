package link

import (
	"cmp"
	"debug/elf"
	"slices"

	"mc/lib/melf"
	"mc/lib/mem"
	"mc/mc-ld/config"
	"mc/mc-ld/layout"
)

// fileLayout is the plan of the output file.
type fileLayout struct {
	sections []fileSection // by section index; sections[0] is the null section
	shndx    []uint32      // by the ID of an output section
	symtab   symbolTable
	xindex   []byte // .symtab_shndx, if there are too many sections to do without
	header   elf.Header64
	chunks   []chunk
	late     []chunk // written after all the others, which fill them in
	fileSize uint64

	shortcuts *shortcuts
	forms     []form // by type of relocation; nil if none has one
	twins     twins
}

// fileSection is a section of the output file.
type fileSection struct {
	elf.Section64
	name string // for relocations that are written out, only ".rel" or ".rela"
	// chunks returns what writes the section at an offset in the file.
	chunks func(offset uint64) []chunk
	placed bool   // the layout has given it its offset
	relocs uint32 // the index of the section that holds its relocations
	symbol uint32 // the index of its section symbol, where relocations are written out
}

// sectionsPerSpan is how many output sections a worker takes at a time. Only -r makes so many.
const sectionsPerSpan = 2048

// bytesAt returns the chunks of a section whose contents are known.
func bytesAt(data []byte) func(uint64) []chunk {
	return func(offset uint64) []chunk {
		chunks := make([]chunk, (len(data)+chunkSize-1)/chunkSize)
		for i := range chunks {
			part := data[i*chunkSize : min(len(data), (i+1)*chunkSize)]
			chunks[i] = chunk{offset + uint64(i*chunkSize), uint64(len(part)), func(_ *worker, out []byte) { copy(out, part) }}
		}
		return chunks
	}
}

func (l *linker) addSection(name string, h elf.Section64, chunks func(uint64) []chunk) uint32 {
	l.sections = append(l.sections, fileSection{Section64: h, name: name, chunks: chunks})
	return uint32(len(l.sections) - 1)
}

// planFile numbers the sections, sizes the symbol table, and gives everything its offset in the file.
func (l *linker) planFile() {
	l.chooseShortcuts()
	groups := l.keptGroups()
	l.addOutputs(1 + len(groups)) // groups must come before their members
	l.adoptOrphanedSymbols()
	l.readRetained()
	l.each(len(l.files), func(w *worker, i int) { // together, since both look at all of a file's symbols
		if f := l.files[i]; f.shared == nil && !l.relocatable() {
			l.findTargets(w, f)
		}
		if l.hasSymtab() {
			l.chooseSymbols(w, l.files[i])
		}
	})
	if l.hasSymtab() {
		l.addSymtab()
	}
	l.fillGroups(groups)
	l.compressDebugSections()
	namesIndex := l.addSectionNames()
	l.assignOffsets()
	l.planHeaders(namesIndex)
}

// addOutputs numbers the output sections from first, each followed by that of its relocations, and describes them.
func (l *linker) addOutputs(first int) {
	outputs := l.layout.Outputs
	relocCounts := make([]uint64, len(outputs))
	each := func(body func(i int, out *layout.Output)) {
		l.eachSpan(len(outputs), sectionsPerSpan, func(_ *worker, from, to int) {
			for i := from; i < to; i++ {
				body(i, outputs[i])
			}
		})
	}
	if l.writesRelocs() {
		each(func(i int, out *layout.Output) { relocCounts[i] = l.countRelocs(out) })
	}
	next := uint32(first)
	l.shndx = make([]uint32, len(l.layout.ByID))
	for i, out := range outputs {
		l.shndx[out.ID], next = next, next+1+uint32(min(relocCounts[i], 1))
	}
	const tables = 4 // of symbols and of names
	l.sections = mem.Large[fileSection](int(next) + tables)[:next]
	each(func(i int, out *layout.Output) {
		index := l.shndx[out.ID]
		s := &l.sections[index]
		s.Section64 = elf.Section64{Type: uint32(out.Type), Flags: uint64(out.Flags), Addr: out.Addr, Off: out.Offset, Size: out.Size, Addralign: out.Align}
		s.name, s.placed, s.symbol = out.Name, out.Flags&elf.SHF_ALLOC != 0 && !l.relocatable(), uint32(1+i)
		s.chunks = func(offset uint64) []chunk { return l.outputChunks(out, offset) }
		l.describeOutput(out, s)
		if relocCounts[i] > 0 {
			s.relocs, l.sections[index+1] = index+1, l.relocSectionOf(out, relocCounts[i])
		}
	})
}

// addSectionNames adds .shstrtab, and returns its index. The name of a section is the tail of that of its relocations.
func (l *linker) addSectionNames() uint32 {
	index := l.addSection(".shstrtab", elf.Section64{Type: uint32(elf.SHT_STRTAB), Addralign: 1}, nil)
	size := 1
	for i := 1; i < len(l.sections); i++ {
		switch s, before := &l.sections[i], &l.sections[i-1]; {
		case s.Name != 0:
		case elf.SectionType(s.Type) == elf.SHT_GROUP && s.Type == before.Type:
			s.Name, s.name = before.Name, ""
		default:
			if relocs := &l.sections[s.relocs]; s.relocs != 0 {
				relocs.Name, size = uint32(size), size+len(relocs.name)
			}
			s.Name, size = uint32(size), size+len(s.name)+1
		}
	}
	names := mem.Large[byte](size)
	l.eachSpan(len(l.sections), sectionsPerSpan, func(_ *worker, from, to int) {
		for i := from; i < to; i++ {
			copy(names[l.sections[i].Name:], l.sections[i].name)
		}
	})
	l.sections[index].Size, l.sections[index].chunks = uint64(size), bytesAt(names)
	return index
}

// describeOutput sets the fields of a section header that come from the section's members.
func (l *linker) describeOutput(out *layout.Output, h *fileSection) {
	if len(out.Members) == 0 {
		return
	}
	first := out.Members[0]
	h.Entsize = l.entsize(first)
	const mergeFlags = elf.SHF_MERGE | elf.SHF_STRINGS
	merge := l.secs[first].Flags & mergeFlags
	for i := 1; i < len(out.Members) && (h.Entsize != 0 || merge != 0); i++ {
		if id := out.Members[i]; l.entsize(id) != h.Entsize || l.secs[id].Flags&mergeFlags != merge {
			h.Entsize, merge = 0, 0
		}
	}
	if len(out.Data) > 0 {
		merge = 0
	}
	h.Flags = h.Flags&^uint64(mergeFlags) | uint64(merge)
	if to := l.linkedTo(first); to != 0 {
		h.Link = l.shndx[l.secs[to].Out]
	}
	for _, id := range out.Members[:min(len(out.Members), maxMadeSections)] {
		if id >= l.own.endSec {
			continue
		}
		made := &l.made.all[id]
		h.Link, h.Info = cmp.Or(l.shndx[l.secs[made.link].Out], h.Link), cmp.Or(made.info, h.Info)
		if id == l.made.relPLT && l.has(l.made.gotPLT) {
			h.Info, h.Flags = l.shndx[l.secs[l.made.gotPLT].Out], h.Flags|uint64(elf.SHF_INFO_LINK)
		}
	}
	if h.Link == 0 {
		h.Flags &^= uint64(elf.SHF_LINK_ORDER)
	}
}

// adoptOrphanedSymbols lets the symbols of an output section that was dropped as empty belong to its nearest neighbour.
func (l *linker) adoptOrphanedSymbols() {
	for id, dropped := range l.layout.ByID {
		if id == 0 || dropped == nil || l.shndx[id] != 0 {
			continue
		}
		for _, out := range l.layout.Outputs {
			if out.Flags&elf.SHF_ALLOC != 0 && out.Flags&elf.SHF_TLS == dropped.Flags&elf.SHF_TLS && (out.Addr <= dropped.Addr || l.shndx[id] == 0) {
				l.shndx[id] = l.shndx[out.ID]
			}
		}
	}
}

func (l *linker) addSymtab() {
	l.planSymtab()
	t, size := &l.symtab, uint64(l.enc.SymbolSize())
	index := uint32(len(l.sections))
	t.index = index
	for i := range l.sections {
		s := &l.sections[i]
		if kind := elf.SectionType(s.Type); (kind == elf.SHT_RELA || kind == elf.SHT_REL) && s.Link == 0 {
			s.Link = index
		}
	}
	l.addSection(".symtab", elf.Section64{
		Type: uint32(elf.SHT_SYMTAB), Size: uint64(t.count) * size, Link: index + 1, Info: t.locals, Addralign: l.word(), Entsize: size,
	}, func(offset uint64) []chunk { return l.symtabChunks(offset, l.sections[index+1].Off) })
	l.addSection(".strtab", elf.Section64{Type: uint32(elf.SHT_STRTAB), Size: t.nameSize, Addralign: 1}, nil)
	if index >= uint32(elf.SHN_LORESERVE) {
		l.xindex = make([]byte, 4*t.count)
		l.addSection(".symtab_shndx", elf.Section64{
			Type: uint32(elf.SHT_SYMTAB_SHNDX), Size: uint64(len(l.xindex)), Link: index, Addralign: 4, Entsize: 4,
		}, func(offset uint64) []chunk {
			l.late = bytesAt(l.xindex)(offset)
			return nil
		})
	}
}

// assignOffsets places the sections that are not loaded, and lists the chunks of all.
func (l *linker) assignOffsets() {
	end := max(l.layout.FileEnd, uint64(l.enc.HeaderSize()+len(l.layout.Segments)*l.enc.SegmentSize()))
	if l.relocatable() {
		end = uint64(l.enc.HeaderSize())
	}
	for i := 1; i < len(l.sections); i++ {
		s := &l.sections[i]
		if s.placed {
			continue
		}
		s.Off = mem.AlignUp(end, min(max(s.Addralign, 1), l.arch.MaxPageSize))
		if elf.SectionType(s.Type) != elf.SHT_NOBITS {
			end = s.Off + s.Size
		}
	}
	l.header.Shoff = mem.AlignUp(end, l.word())
	l.fileSize = l.header.Shoff + uint64(len(l.sections)*l.enc.SectionSize())
	if !l.arch.Is64 && l.fileSize >= 1<<32 {
		l.log.errorf("the output would take %d bytes, more than a 32-bit ELF file can", l.fileSize)
	}
	spans := make([][]chunk, len(l.sections)/sectionsPerSpan+1)
	l.eachSpan(len(l.sections), sectionsPerSpan, func(_ *worker, from, to int) {
		chunks := make([]chunk, 0, to-from)
		for i := from; i < to; i++ {
			if s := &l.sections[i]; s.chunks != nil && elf.SectionType(s.Type) != elf.SHT_NOBITS {
				chunks = append(chunks, s.chunks(s.Off)...)
			}
		}
		spans[from/sectionsPerSpan] = chunks
	})
	l.chunks = slices.Concat(spans...)
}

func (l *linker) planHeaders(namesIndex uint32) {
	h, segments := &l.header, l.layout.Segments
	h.Type, h.Machine, h.Flags = uint16(l.fileType()), uint16(l.archID.Machine()), l.flags
	h.Ident[elf.EI_OSABI], h.Ident[elf.EI_ABIVERSION] = l.abi()
	if l.relocatable() {
		segments = nil
	} else {
		h.Entry, h.Phoff, h.Phnum = l.entryAddress(), uint64(l.enc.HeaderSize()), uint16(len(segments))
	}
	h.Shnum, h.Shstrndx = uint16(len(l.sections)), uint16(namesIndex)
	if len(l.sections) >= int(elf.SHN_LORESERVE) {
		h.Shnum, h.Shstrndx = 0, uint16(elf.SHN_XINDEX)
		l.sections[0].Size, l.sections[0].Link = uint64(len(l.sections)), namesIndex
	}
	l.chunks = append(l.chunks, chunk{0, uint64(l.enc.HeaderSize() + len(segments)*l.enc.SegmentSize()), func(_ *worker, out []byte) {
		l.enc.PutHeader(out, *h)
		for i := range segments {
			l.enc.PutSegment(out[l.enc.HeaderSize()+i*l.enc.SegmentSize():], &segments[i])
		}
	}})
	offset, size := h.Shoff, l.enc.SectionSize()
	for some := range slices.Chunk(l.sections, sectionsPerSpan) {
		l.chunks = append(l.chunks, chunk{offset, uint64(len(some) * size), func(_ *worker, out []byte) {
			for i := range some {
				l.enc.PutSection(out[i*size:], &some[i].Section64)
			}
		}})
		offset += uint64(len(some) * size)
	}
}

func (l *linker) fileType() elf.Type {
	if l.cfg.Kind == config.PIE && l.cfg.SegmentStarts["text-segment"] != 0 {
		return elf.ET_EXEC // or the kernel would choose another address
	}
	return [...]elf.Type{config.Executable: elf.ET_EXEC, config.PIE: elf.ET_DYN, config.Shared: elf.ET_DYN, config.Relocatable: elf.ET_REL}[l.cfg.Kind]
}

// abi returns the OS ABI and its version. An output that may use GNU extensions says so, as its inputs do.
func (l *linker) abi() (osABI, version byte) {
	switch {
	case l.cfg.MELF != nil && l.dynamic:
		return byte(melf.OSABI), melf.ABIDynamic
	case l.cfg.MELF != nil:
		return byte(melf.OSABI), melf.ABIStatic
	}
	for _, f := range l.files {
		if abi := f.elf.Header.Ident[elf.EI_OSABI]; f.shared == nil && elf.OSABI(abi) == elf.ELFOSABI_LINUX {
			return abi, 0
		}
	}
	return 0, 0
}
