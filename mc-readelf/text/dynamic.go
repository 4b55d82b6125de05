package text

import (
	"debug/elf"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mc/lib/elffile"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
)

func (p *Printer) dynamic() {
	f := p.file
	d := f.Dynamic()
	if len(d.Entries) == 0 {
		p.print("\nThere is no dynamic section in this file.\n")
		return
	}
	p.printf("\nDynamic section at offset %s contains %s:\n", names.Hex(d.Offset), entries(len(d.Entries)))
	p.print("  Tag        Type                         Name/Value\n")
	var interpreter string
	if at := slices.IndexFunc(f.Segments, func(s elf.Prog64) bool { return s.Type == uint32(elf.PT_INTERP) }); at >= 0 {
		interpreter = f.Interpreter(&f.Segments[at])
	}
	for _, e := range d.Entries {
		tag, name := uint64(e.Tag), f.DynamicTag(elf.DynTag(e.Tag))
		if !f.Is64 {
			tag = uint64(uint32(tag))
		}
		gap := 35 - p.digits() - len(name)
		p.write(p.line().str(" 0x").hex(tag, p.digits()).str(" (").str(name).str(")").pad(max(gap, -gap, 1)).str(p.dynamicValue(d, e, interpreter)).str("\n"))
	}
}

var stringLabels = map[elf.DynTag]string{
	elf.DT_NEEDED: "Shared library", elf.DT_SONAME: "Library soname", elf.DT_RPATH: "Library rpath",
	elf.DT_RUNPATH: "Library runpath", elf.DT_AUXILIARY: "Auxiliary library", elf.DT_FILTER: "Filter library",
	elf.DT_CONFIG: "Configuration file", elf.DT_DEPAUDIT: "Dependency audit library", elf.DT_AUDIT: "Audit library",
}

func (p *Printer) dynamicValue(d *object.Dynamic, e elf.Dyn64, interpreter string) string {
	f, tag := p.file, elf.DynTag(e.Tag)
	if text, ok := d.String(e); ok {
		value := stringLabels[tag] + ": [" + safe(text) + "]"
		if tag == elf.DT_NEEDED && text != "" && text == interpreter {
			value += " program interpreter"
		}
		return value
	}
	if set, ok := names.DynamicFlags(tag, e.Val); ok {
		switch {
		case tag == elf.DT_FLAGS:
			return strings.Join(set, " ")
		case set == nil:
			return "Flags: None"
		}
		return "Flags: " + strings.Join(set, " ")
	}
	switch tag {
	case elf.DT_PLTRELSZ, elf.DT_RELASZ, elf.DT_STRSZ, elf.DT_RELSZ, elf.DT_RELAENT, elf.DT_SYMENT, elf.DT_RELENT,
		elffile.TagRELRSize, elffile.TagRELREntry, elf.DT_PLTPADSZ, elf.DT_MOVEENT, elf.DT_MOVESZ, elf.DT_INIT_ARRAYSZ,
		elf.DT_FINI_ARRAYSZ, elf.DT_PREINIT_ARRAYSZ, elf.DT_GNU_CONFLICTSZ, elf.DT_GNU_LIBLISTSZ:
		return strconv.FormatUint(e.Val, 10) + " (bytes)"
	case elf.DT_VERDEFNUM, elf.DT_VERNEEDNUM, elf.DT_RELACOUNT, elf.DT_RELCOUNT:
		return strconv.FormatUint(e.Val, 10)
	case elf.DT_PLTREL:
		return f.DynamicTag(elf.DynTag(e.Val))
	case elf.DT_BIND_NOW:
		return ""
	case elf.DT_GNU_PRELINKED:
		return time.Unix(int64(e.Val), 0).UTC().Format("2006-01-02T15:04:05")
	}
	if name := f.DynamicTag(tag); name == "AARCH64_BTI_PLT" || name == "AARCH64_PAC_PLT" {
		return ""
	}
	return fmt.Sprintf("%#x", e.Val)
}

func (p *Printer) histograms() {
	for _, t := range p.file.HashTables() {
		which, total, covered := "", 0, 0
		if t.GNU {
			which = "`.gnu.hash' "
		}
		for length, count := range t.Counts {
			total += length * count
		}
		p.printf("\nHistogram for %sbucket list length (total of %s):\n", which, plural(t.Buckets, "bucket", "buckets"))
		p.print(" Length  Number     % of total  Coverage\n")
		for length, count := range t.Counts {
			p.printf("%7d  %-10d (%5.1f%%)", length, count, float64(count)*100/float64(t.Buckets))
			covered += length * count
			if length > 0 {
				p.printf("    %5.1f%%", float64(covered)*100/float64(total))
			}
			p.print("\n")
		}
	}
}

func (p *Printer) versions() {
	f := p.file
	sections := f.SectionsOf(elf.SHT_GNU_VERDEF, elf.SHT_GNU_VERNEED, elf.SHT_GNU_VERSYM)
	if len(sections) == 0 {
		p.print("\nNo version information found in this file.\n")
	}
	flags := func(flags uint16) string {
		if flags == 0 {
			return "none"
		}
		return strings.Join(names.VersionFlags(flags), " | ")
	}
	offset := func(n uint64) string {
		if n == 0 {
			return "000000"
		}
		return fmt.Sprintf("0x%04x", n)
	}
	for _, index := range sections {
		s := &f.Sections[index]
		title := func(kind string, count int) {
			p.printf("\nVersion %s section '%s' contains %s:\n Addr: 0x%016x  Offset: 0x%08x  Link: %d (%s)\n",
				kind, p.sectionName(index), entries(count), s.Addr, s.Off, s.Link, p.sectionName(s.Link))
		}
		switch elf.SectionType(s.Type) {
		case elf.SHT_GNU_VERDEF:
			title("definition", int(s.Info))
			for _, d := range f.Definitions(index) {
				p.printf("  %s: Rev: %d  Flags: %s  Index: %d  Cnt: %d  Name: %s\n",
					offset(d.Offset), d.Revision, flags(d.Flags), d.Index, d.Count, safe(d.Names[0].Name))
				for i, parent := range d.Names[1:] {
					p.printf("  %s: Parent %d: %s\n", offset(parent.Offset), i+1, safe(parent.Name))
				}
			}
		case elf.SHT_GNU_VERNEED:
			title("needs", int(s.Info))
			for _, n := range f.Needs(index) {
				p.printf("  %s: Version: %d  File: %s  Cnt: %d\n", offset(n.Offset), n.Revision, safe(n.File), n.Count)
				for _, v := range n.Versions {
					p.printf("  %s:   Name: %s  Flags: %s  Version: %d\n", offset(v.Offset), safe(v.Name), flags(v.Flags), v.Index)
				}
			}
		default:
			versions := f.SymbolVersions(index)
			title("symbols", len(versions))
			p.rows((len(versions)+3)/4, func(b line, row int) line {
				b = b.str("  ").hex(uint64(4*row), 3).str(":")
				for _, v := range versions[4*row : min(4*row+4, len(versions))] {
					b = symbolVersion(b, v)
				}
				return b.str("\n")
			})
		}
	}
}

func symbolVersion(b line, v object.Version) line {
	start, name, mark := len(b), safe(v.Name), " "
	if v.Hidden {
		mark = "h"
	} else if v.Index <= 1 {
		name = [...]string{"*local*", "*global*"}[v.Index]
	}
	b = b.right(strconv.FormatUint(uint64(v.Index), 16), 4).str(mark)
	if name != "" {
		gap := 12 - len(name) // GNU readelf pads a long name by as much as it is too long
		b = b.str("(").str(name).left(")", min(max(gap, -gap), len(spaces)))
	}
	return b.pad(18 - (len(b) - start))
}
