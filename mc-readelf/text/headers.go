package text

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"

	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
)

func described(name, description string) string {
	if description == "" {
		return name
	}
	return name + " (" + description + ")"
}

func (p *Printer) fileType() string { return described(names.FileType(p.file.Type(), p.file.IsPIE())) }

func (p *Printer) header() {
	f := p.file
	h := &f.Header
	field := func(label, value string) { p.write(p.line().str("  ").left(label+":", 35).str(value).str("\n")) }
	number := func(n uint16) string { return strconv.Itoa(int(n)) }
	order, version := "little", number(uint16(h.Ident[elf.EI_VERSION]))
	if f.Big {
		order = "big"
	}
	if current := h.Ident[elf.EI_VERSION]; current == byte(elf.EV_CURRENT) {
		version += " (current)"
	} else if current != 0 {
		version += " <unknown>"
	}
	// Counts too large for the header are in section 0.
	segments, sections, namesIndex := number(h.Phnum), number(h.Shnum), number(h.Shstrndx)
	index := uint32(h.Shstrndx)
	if len(f.Sections) > 0 {
		first := &f.Sections[0]
		if h.Phnum == 0xffff && first.Info != 0 {
			segments += fmt.Sprintf(" (%d)", first.Info)
		}
		if h.Shnum == 0 {
			sections += fmt.Sprintf(" (%d)", first.Size)
		}
		if h.Shstrndx == uint16(elf.SHN_XINDEX) {
			index, namesIndex = first.Link, fmt.Sprintf("%s (%d)", namesIndex, first.Link)
		}
	}
	if index != 0 && int(index) >= max(len(f.Sections), int(h.Shnum)) {
		namesIndex += " <corrupt: out of range>"
	}

	p.printf("ELF Header:\n  Magic:   %s\n", object.Spaced(h.Ident[:]))
	field("Class", "ELF"+strconv.Itoa(8*f.WordSize()))
	field("Data", "2's complement, "+order+" endian")
	field("Version", version)
	field("OS/ABI", f.ABI())
	field("ABI Version", described(number(uint16(h.Ident[elf.EI_ABIVERSION])), f.ABIVersion(h.Ident[elf.EI_ABIVERSION])))
	field("Type", p.fileType())
	field("Machine", names.Machine(f.Machine))
	field("Version", fmt.Sprintf("%#x", h.Version))
	field("Entry point address", fmt.Sprintf("%#x", h.Entry))
	field("Start of program headers", fmt.Sprintf("%d (bytes into file)", h.Phoff))
	field("Start of section headers", fmt.Sprintf("%d (bytes into file)", h.Shoff))
	field("Flags", strings.Join(append([]string{fmt.Sprintf("%#x", h.Flags)}, f.MachineFlags(h.Flags)...), ", "))
	field("Size of this header", number(h.Ehsize)+" (bytes)")
	field("Size of program headers", number(h.Phentsize)+" (bytes)")
	field("Number of program headers", segments)
	field("Size of section headers", number(h.Shentsize)+" (bytes)")
	field("Number of section headers", sections)
	field("Section header string table index", namesIndex)
}

func thereAre(n int, thing string) string {
	if n == 1 {
		return "There is 1 " + thing
	}
	return fmt.Sprintf("There are %d %ss", n, thing)
}

func (p *Printer) sections() {
	f := p.file
	if len(f.Sections) == 0 {
		if f.Header.Shoff == 0 {
			p.print("\nThere are no sections in this file.\n")
		}
		return
	}
	if !p.options.Header {
		p.printf("%s, starting at offset %#x:\n", thereAre(len(f.Sections), "section header"), f.Header.Shoff)
	}
	if len(f.Sections) == 1 {
		p.print("\nSection Header:\n")
	} else {
		p.print("\nSection Headers:\n")
	}
	if p.options.Details {
		p.printf("  [Nr] Name\n       %s\n       Flags\n", p.layout(
			"Type            Addr     Off    Size   ES   Lk Inf Al",
			"Type            Address          Off    Size   ES   Lk Inf Al",
			"Type              Address          Offset            Link\n       Size              EntSize          Info              Align"))
		p.rows(len(f.Sections), p.section)
		return
	}
	p.print(p.layout(
		"  [Nr] Name              Type            Addr     Off    Size   ES Flg Lk Inf Al\n",
		"  [Nr] Name              Type            Address          Off    Size   ES Flg Lk Inf Al\n",
		"  [Nr] Name              Type             Address           Offset\n       Size              EntSize          Flags  Link  Info  Align\n"))
	p.rows(len(f.Sections), p.section)
	p.printf(`Key to Flags:
  W (write), A (alloc), X (execute), M (merge), S (strings), I (info),
  L (link order), O (extra OS processing required), G (group), T (TLS),
  C (compressed), x (unknown), o (OS specific), E (exclude),
  %s
`, f.SectionFlagKey())
}

func (p *Printer) section(b line, i int) line {
	f, details := p.file, p.options.Details
	s := &f.Sections[i]
	b = b.str("  [").dec(uint64(i), 2).str("] ")
	if details {
		b = b.str(p.sectionName(uint32(i))).str("\n      ")
	} else {
		b = p.name(b, f.SectionName(uint32(i)), -17)
	}
	kind := f.SectionType(elf.SectionType(s.Type))
	if !p.options.Wide {
		kind = cut(kind, 15)
	}
	b = b.str(" ").left(kind, 15).str(" ")
	var letters [64]byte
	flags, link, info := string(f.AppendSectionFlags(letters[:0], s.Flags)), uint64(s.Link), uint64(s.Info)
	switch {
	case !f.Is64 || p.options.Wide:
		b = b.hex(s.Addr, p.digits()).str(" ").hex(s.Off, 6).str(" ").hex(s.Size, 6).str(" ").hex(s.Entsize, 2).str(" ")
		if !details {
			b = b.right(flags, 3)
		}
		b = b.str(" ").dec(link, 2).str(" ").dec(info, 3).str(" ").dec(s.Addralign, 2).str("\n")
	case details:
		b = fmt.Appendf(b, " %016x  %016x  %d\n       %016x %016x  %-16d  %d\n", s.Addr, s.Off, link, s.Size, s.Entsize, info, s.Addralign)
	default:
		b = b.str(" ").hex(s.Addr, 16).str("  ").hex(s.Off, 8).str("\n       ").hex(s.Size, 16).str("  ").hex(s.Entsize, 16)
		b = b.str(" ").right(flags, 3).str("      ").dec(link, 2).str("   ").dec(info, 3).str("     ").dec(s.Addralign, 0).str("\n")
	}
	if !details {
		return b
	}
	b = fmt.Appendf(b, "       [%0*x]: %s\n", p.digits(), s.Flags, strings.Join(f.SectionFlagWords(s.Flags, p.digits()), ", "))
	if c, ok := f.Compression(uint32(i)); ok {
		b = fmt.Appendf(b, "       %s, %0*x, %d\n", names.Compression(c.Type), p.digits(), c.Size, c.Align)
	}
	return b
}

func (p *Printer) groups() {
	f := p.file
	groups := f.SectionsOf(elf.SHT_GROUP)
	if len(groups) == 0 {
		p.print("\nThere are no section groups in this file.\n")
	}
	for _, index := range groups {
		g, b := f.Group(index), p.line().str("\n")
		if g.Flags == elffile.GroupCOMDAT {
			b = b.str("COMDAT ")
		} else if g.Flags != 0 {
			b = fmt.Appendf(b, "[%#x: <unknown>]", g.Flags)
		}
		b = b.str("group section [").dec(uint64(index), 5).str("] `").str(p.sectionName(index)).str("' [").str(safe(g.Signature))
		p.write(b.str("] contains ").dec(uint64(len(g.Members)), 0).str(" sections:\n   [Index]    Name\n"))
		for _, member := range g.Members {
			p.write(p.line().str("   [").dec(uint64(member), 5).str("]   ").str(p.sectionName(member)).str("\n"))
		}
	}
}

func (p *Printer) segments() {
	f := p.file
	if f.Header.Phnum == 0 {
		p.print("\nThere are no program headers in this file.\n")
	}
	if len(f.Segments) == 0 {
		return
	}
	if !p.options.Header {
		p.printf("\nElf file type is %s\nEntry point %#x\n%s, starting at offset %d\n",
			p.fileType(), f.Header.Entry, thereAre(len(f.Segments), "program header"), f.Header.Phoff)
	}
	p.print("\nProgram Headers:\n" + p.layout(
		"  Type           Offset   VirtAddr   PhysAddr   FileSiz MemSiz  Flg Align\n",
		"  Type           Offset   VirtAddr           PhysAddr           FileSiz  MemSiz   Flg Align\n",
		"  Type           Offset             VirtAddr           PhysAddr\n                 FileSiz            MemSiz              Flags  Align\n"))
	format := p.layout(
		"  %-14.14s 0x%06x 0x%08x 0x%08x 0x%05x 0x%05x %s %s\n",
		"  %-14.14s 0x%06x 0x%016x 0x%016x 0x%06x 0x%06x %s %s\n",
		"  %-14.14s 0x%016x 0x%016x 0x%016x\n                 0x%016x 0x%016x  %s    %s\n")
	for i := range f.Segments {
		s := &f.Segments[i]
		kind, align := elf.ProgType(s.Type), names.Hex(s.Align)
		if s.Align == 0 {
			align = p.layout("0", "0", "0x0")
		}
		p.printf(format, f.SegmentType(kind), s.Off, s.Vaddr, s.Paddr, s.Filesz, s.Memsz, names.SegmentFlags(s.Flags), align)
		switch {
		case kind == elf.PT_INTERP && s.Filesz != 0:
			p.printf("      [Requesting program interpreter: %s]\n", safe(f.Interpreter(s)))
		case f.OSABI == melf.OSABI && kind == melf.ProgStack:
			p.printf("      [Stack size: %d bytes]\n", s.Memsz)
		case f.OSABI == melf.OSABI && kind == melf.ProgHeap:
			p.printf("      [Heap size: %d bytes, limit: %d bytes]\n", s.Memsz, s.Paddr)
		}
	}
	if f.Names == nil {
		return
	}
	p.print("\n Section to Segment mapping:\n  Segment Sections...\n")
	for i := range f.Segments {
		p.printf("   %02d     ", i)
		for _, index := range f.SectionsIn(&f.Segments[i]) {
			p.print(p.sectionName(index) + " ")
		}
		p.print("\n")
	}
}
