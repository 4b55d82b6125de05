package layout

import (
	"debug/elf"
	"io"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
	"mc/mc-ld/script"
)

// input is a section of an imaginary object.
type input struct {
	file, name string
	size       uint64
	align      uint8
}

// testHost stands in for the linker. A section's type and flags follow from its name.
type testHost struct {
	inputs   []input // beside sections
	sections []Section
	warnings []error
}

func (h *testHost) SectionName(id SectionID) string { return h.inputs[id].name }
func (h *testHost) LinkedTo(SectionID) SectionID    { return 0 }
func (h *testHost) Lookup(string) (Value, bool)     { return Value{}, false }
func (h *testHost) Warn(err error)                  { h.warnings = append(h.warnings, err) }

func (h *testHost) SectionFile(id SectionID) (path, member string) {
	path, member, _ = strings.Cut(h.inputs[id].file, ":")
	return path, member
}

func natureOf(name string) (elf.SectionType, elf.SectionFlag) {
	switch family, _, _ := strings.Cut(strings.TrimPrefix(name, "."), "."); family {
	case "text", "init", "fini", "plt":
		return elf.SHT_PROGBITS, elf.SHF_ALLOC | elf.SHF_EXECINSTR
	case "data", "got", "init_array":
		return elf.SHT_PROGBITS, elf.SHF_ALLOC | elf.SHF_WRITE
	case "dynamic":
		return elf.SHT_DYNAMIC, elf.SHF_ALLOC | elf.SHF_WRITE
	case "bss":
		return elf.SHT_NOBITS, elf.SHF_ALLOC | elf.SHF_WRITE
	case "note":
		return elf.SHT_NOTE, elf.SHF_ALLOC
	case "comment", "debug_info":
		return elf.SHT_PROGBITS, 0
	}
	return elf.SHT_PROGBITS, elf.SHF_ALLOC
}

func newHost(inputs []input) *testHost {
	h := &testHost{inputs: append([]input{{}}, inputs...), sections: make([]Section, len(inputs)+1)}
	for i, in := range inputs {
		typ, flags := natureOf(in.name)
		h.sections[i+1] = Section{Size: in.size, Align: in.align, Type: typ, Flags: flags, Live: true}
	}
	return h
}

// start reads the script, or takes the default one if text is empty, and matches the sections.
func (h *testHost) start(cfg *config.Config, text string) (*Layout, error) {
	cfg.Stdout = io.Discard
	opts := Options{Config: cfg, Arch: arch.For(target.X86_64, arch.Options{}), Host: h}
	if text != "" {
		s, err := script.Parse(diag.NewSource("test.ld", text), nil)
		if err != nil {
			return nil, err
		}
		s.Explicit, opts.Scripts = true, []*script.Script{s}
	}
	l, err := New(opts)
	if err != nil {
		return nil, err
	}
	for i := range l.Symbols {
		l.Symbols[i].Enabled = true
	}
	h.match(l)
	return l, nil
}

func (h *testHost) match(l *Layout) {
	var m FileMatcher
	var recent Recent
	for id := 1; id < len(h.inputs); id++ {
		if id == 1 || h.inputs[id].file != h.inputs[id-1].file {
			m = l.File(h.SectionFile(SectionID(id)))
		}
		h.sections[id].Rule = m.Match(h.inputs[id].name, h.sections[id].Flags, &recent)
	}
}

func (h *testHost) layOut(cfg *config.Config, text string) (*Layout, error) {
	l, err := h.start(cfg, text)
	if err == nil {
		err = l.Place(h.sections)
	}
	if err == nil {
		err = l.Assign()
	}
	if err == nil {
		err = l.Check()
	}
	return l, err
}

func mustLayOut(t testing.TB, text string, inputs ...input) (*Layout, *testHost) {
	t.Helper()
	h := newHost(inputs)
	l, err := h.layOut(&config.Config{}, text)
	if err != nil {
		t.Fatal(err)
	}
	return l, h
}
