package object

import (
	"debug/elf"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"mc/lib/mem"
	"mc/mc-readelf/names"
)

// NoteArea is a section or a segment that holds notes.
type NoteArea struct {
	Section      uint32 // 0 for a segment
	Offset, Size uint64

	align uint64
}

// NoteAreas returns the sections of notes, or the segments if there are none or the file is a core dump.
func (f *File) NoteAreas() []NoteArea {
	var areas []NoteArea
	sections := f.SectionsOf(elf.SHT_NOTE)
	if len(sections) > 0 && f.Type() != elf.ET_CORE {
		for _, index := range sections {
			if s := &f.Sections[index]; s.Size != 0 && !f.tangled[index] {
				areas = append(areas, NoteArea{index, s.Off, s.Size, s.Addralign})
			}
		}
		return areas
	}
	room := maxOverlap * len(f.Data)
	for _, p := range f.Segments {
		if p.Type != uint32(elf.PT_NOTE) || p.Filesz == 0 {
			continue
		}
		if room -= len(f.part("a note", p.Off, p.Filesz)); room < 0 {
			f.warnf("notes cover the file more than %d times, so some are not read", maxOverlap)
			break
		}
		areas = append(areas, NoteArea{0, p.Off, p.Filesz, p.Align})
	}
	return areas
}

// Note is one note, with its description decoded where its owner and type are known.
type Note struct {
	Owner    string
	Type     uint32
	TypeName string
	Data     []byte
	Decoded  bool
	Fields   []Field
	Files    []MappedFile    // of a core dump's NT_FILE
	Build    *BuildAttribute // of the notes that Red Hat's annobin leaves
}

// Field is one fact in a note.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// MappedFile is a file that a process had in memory.
type MappedFile struct {
	Start, End, Page uint64
	Name             string
}

// Notes returns the notes in an area.
func (f *File) Notes(area NoteArea) []Note {
	align := uint64(4)
	if area.align == 8 {
		align = 8
	}
	var notes []Note
	data := f.part("a note", area.Offset, area.Size)
	if f.Type() == elf.ET_REL && area.Section != 0 {
		data = f.relocate(area.Section, data)
	}
	for c := f.cursor(data, 0); c.more(); {
		nameSize, size, kind := uint64(c.uint32()), uint64(c.uint32()), c.uint32()
		name := c.bytes(nameSize)
		c.pad(12+nameSize, align)
		n := Note{Owner: mem.CString(name, 0), Type: kind, Data: c.bytes(size)}
		c.pad(size, align)
		if c.short {
			f.warnf("a note in the area at offset %#x is cut short", area.Offset)
			break
		}
		n.TypeName = names.NoteType(n.Owner, kind, f.Type() == elf.ET_CORE)
		if strings.HasPrefix(n.Owner, "GA") && kind&^1 == noteBuildOpen {
			n.Build = f.buildAttribute(name, n.Data)
		}
		f.decodeNote(&n)
		notes = append(notes, n)
	}
	return notes
}

func (f *File) decodeNote(n *Note) {
	const noteFile, notePackage = 0x46494c45, 0xcafe1a7e
	c := f.cursor(n.Data, 0)
	add := func(name, value string) { n.Fields = append(n.Fields, Field{name, value}) }
	address := func() string { return fmt.Sprintf("0x%0*x", 2*f.WordSize(), c.word()) }
	gnu := strings.HasPrefix(n.Owner, "GNU")
	n.Decoded = true
	switch {
	case gnu && n.Type == 1:
		systems := []string{"Linux", "Hurd", "Solaris", "FreeBSD", "NetBSD", "Syllable", "NaCl", "Unknown"}
		add("OS", systems[min(int(c.uint32()), len(systems)-1)])
		add("ABI", fmt.Sprintf("%d.%d.%d", c.uint32(), c.uint32(), c.uint32()))
	case gnu && n.Type == 2:
		add("Hardware Capabilities", fmt.Sprintf("num entries: %d, enabled mask: %x", c.uint32(), c.uint32()))
	case gnu && n.Type == 3:
		add("Build ID", hex.EncodeToString(n.Data))
	case gnu && n.Type == 4:
		add("Version", mem.CString(n.Data, 0))
	case gnu && n.Type == 5:
		for c.more() {
			kind, size := c.uint32(), uint64(c.uint32())
			if data := c.bytes(size); !c.short {
				add("Properties", f.property(kind, data))
			}
			c.pad(size, uint64(f.WordSize()))
		}
	case n.Owner == "stapsdt" && n.Type == 3:
		location, base, semaphore := address(), address(), address()
		n.Fields = []Field{{"Provider", c.string()}, {"Name", c.string()}, {"Location", location}, {"Base", base},
			{"Semaphore", semaphore}, {"Arguments", c.string()}}
	case n.Owner == "FDO" && n.Type == notePackage:
		add("Packaging Metadata", mem.CString(n.Data, 0))
	case n.Owner == "CORE" && n.Type == noteFile:
		count := c.word()
		add("Page size", strconv.FormatUint(c.word(), 10))
		for ; count > 0 && !c.short; count-- {
			n.Files = append(n.Files, MappedFile{Start: c.word(), End: c.word(), Page: c.word()})
		}
		for i := range n.Files {
			n.Files[i].Name = c.string()
		}
	default:
		n.Decoded = n.Owner == "CORE" || n.Build != nil
	}
	if c.short {
		f.warnf("a note of type %s is cut short", n.TypeName)
		n.Decoded, n.Fields, n.Files = false, nil, nil
	}
}

func (f *File) property(kind uint32, data []byte) string {
	c := f.cursor(data, 0)
	switch {
	case kind == 1 && len(data) == f.WordSize():
		return "stack size: " + names.Hex(c.word())
	case kind == 2 && len(data) == 0:
		return "no copy on protected "
	case len(data) == 4:
		if text := f.Property(kind, c.uint32()); text != "" {
			return text
		}
	}
	scope := "unknown"
	if kind >= 0xe0000000 {
		scope = "application-specific"
	} else if kind >= 0xc0000000 {
		scope = "processor-specific"
	}
	return fmt.Sprintf("<%s type %s data: %s>", scope, names.Hex(uint64(kind)), Spaced(data))
}

// Spaced returns data in hexadecimal, with a space after each byte.
func Spaced(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	return fmt.Sprintf("% x ", data)
}

const noteBuildOpen = 0x100 // and 0x101 for a single function

// BuildAttribute is a compiler setting that holds for some addresses. The note's name carries it.
type BuildAttribute struct {
	Kind       byte   // '*' for a number, '$' for a string, '+' for true or '!' for false
	Name       string // in angle brackets for a well-known one, or with a colon after it
	Text       string // the value, unless it is a number without a name
	Number     uint64
	HasRange   bool // if not, the previous note's holds
	Start, End uint64
}

func (f *File) buildAttribute(name, data []byte) *BuildAttribute {
	if len(name) < 5 || !strings.ContainsRune("*$+!", rune(name[2])) {
		return nil
	}
	a := &BuildAttribute{Kind: name[2], HasRange: len(data) > 0}
	c, id := f.cursor(name[:len(name)-1], 3), name[3]
	known := []string{"version", "stack prot", "relro", "stack size", "tool", "ABI", "PIC", "short enum"}
	if id >= 1 && int(id) <= len(known) {
		a.Name, c.rest = "<"+known[id-1]+">", c.rest[1:]
	} else {
		a.Name = c.string() + ":"
	}
	switch a.Kind {
	case '$':
		a.Text = c.string()
	case '+', '!':
		a.Text = strconv.FormatBool(a.Kind == '+')
	default:
		for i, b := range c.rest {
			a.Number |= uint64(b) << (8 * i)
		}
		values := map[byte][]string{2: {"off", "on", "all", "strong", "explicit"}, 7: {"static", "pic", "PIC", "pie", "PIE"}}[id]
		if a.Number < uint64(len(values)) {
			a.Text = values[a.Number]
		}
	}
	c = f.cursor(data, 0)
	size := max(4, min(8, len(data)/2))
	a.Start, a.End = c.number(size), c.number(size)
	return a
}
