package link

// Linking into a running process is a position-dependent static link whose address is chosen late. Once sizes are
// known the host reserves memory, addresses are assigned again from there, and the sections are written in place.
// A symbol that the host supplies is an absolute symbol, so the image needs no loader and no dynamic relocations.
//
// The host's symbols may lie anywhere. A call reaches one through an entry in .iplt. Any other reference is applied as
// it stands, and limits where the image may go: see window.go.

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mc/lib/mem"
	"mc/mc-ld/config"
	"mc/mc-ld/layout"
)

// Host is the process that InMemory links into.
type Host interface {
	// Open loads a shared object that is among the inputs.
	Open(path string) error
	// Resolve returns the address of a symbol that no object defines, or 0.
	Resolve(Import) uint64
	// Reserve returns zeroed, writable memory inside a window, and its address.
	Reserve(size, align uint64, within Window) ([]byte, uint64, error)
	// ReserveTLS gives every thread a block that starts as template, and returns its distance from the thread pointer.
	ReserveTLS(template []byte, size, align uint64) (int64, error)
}

// Import is a symbol that the host is asked for.
type Import struct {
	Name, Version string
	Library       string // the path of the shared object that defines it, if one among the inputs does
}

// Image describes a program that has been written into the host's memory. Nothing in it has run.
type Image struct {
	Segments []elf.Prog64
	Symbols  []Definition
	Indirect []IndirectSlot
	// Constructors and Destructors are the tables of functions. An ifunc's entry is its PLT entry.
	Constructors, Destructors []uint64
	Frames                    uint64 // the address of .eh_frame, or 0
	Handle                    uint64 // __dso_handle, under which atexit functions are registered
}

// Definition is a global symbol of an object.
type Definition struct {
	Name     string
	Addr     uint64 // 0 if it is thread-local
	Indirect bool   // Addr is that of an ifunc's resolver
	// Overrides says that in an executable it would replace a shared object's symbol of the same name.
	Overrides bool
	InShared  bool // a shared object among the inputs defines it or refers to it
}

// IndirectSlot is a word that must be set to what an ifunc's resolver returns.
type IndirectSlot struct{ Slot, Resolver uint64 }

// ErrNeedsProcess is in the chain of an error about code that would work in an executable of its own.
var ErrNeedsProcess = errors.New("cannot run inside this process")

// NeedsProcess returns an ErrNeedsProcess with its reason.
func NeedsProcess(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrNeedsProcess, fmt.Errorf(format, args...))
}

// memoryLink is a link into a host.
type memoryLink struct {
	*linker
	host    Host
	err     error // the host's, or a refusal, which the caller gets as it is
	handle  secID
	imports map[symID]bool
	base    uint64
	memory  []byte
	image   Image
}

// InMemory links an executable into the host, and releases its inputs. It reports errors as Link does.
// It takes from cfg the inputs and what concerns symbols and sections; the form of the output is its own choice.
func InMemory(cfg config.Config, host Host) (*Image, error) {
	page := uint64(os.Getpagesize())
	cfg.Kind, cfg.Entry, cfg.StripAll, cfg.BindNow = config.Executable, "0", true, true
	cfg.MaxPageSize, cfg.CommonPageSize, cfg.SeparateCode = page, page, config.Yes
	cfg.SegmentStarts = map[string]uint64{"text-segment": 0}
	cfg.NoRelax = true // a GOT load may otherwise become a 32-bit address
	m := &memoryLink{linker: newLinker(&cfg), host: host, imports: map[symID]bool{}}
	defer m.closeInputs()

	phases := slices.Clone(placing)
	after := func(earlier, name string, run func() error) {
		at := slices.IndexFunc(phases, func(p phase) bool { return p.name == earlier })
		phases = slices.Insert(phases, at+1, phase{name, func(*linker) { m.err = run(); m.log.fail(m.err) }})
	}
	after("sections", "libraries", m.openLibraries)
	after("bind", "import", m.importSymbols)
	after("layout", "reserve", m.reserveImage) // now no address moves again
	after("reserve", "write", m.writeInPlace)
	if err := m.run(phases); m.err != nil {
		return nil, m.err
	} else if err != nil {
		return nil, err
	}
	image := m.image // a copy, so that the linker can be collected
	return &image, nil
}

// openLibraries hands the shared objects to the host. They have served to settle which archive members are needed,
// and which library each symbol comes from; from here on the link is static.
func (m *memoryLink) openLibraries() error {
	for _, f := range m.files {
		if f.execStack {
			return NeedsProcess("%s needs an executable stack", f)
		}
	}
	for _, f := range m.needed {
		if err := m.host.Open(f.path); err != nil {
			return err
		}
	}
	m.needed, m.dynamic = nil, false
	return nil
}

func (m *memoryLink) importSymbols() error {
	m.defineHandle()
	for _, id := range m.collectSymbols(func(id symID) bool {
		s := m.states[id]
		return s.rank <= sharedDef && s.flags&(mentioned|hidden|lostDef) == mentioned
	}) {
		var wanted Import
		wanted.Name, wanted.Version, _ = splitVersion(strings.Clone(m.names.Text[id]))
		if ref := m.defs[id]; m.states[id].rank == sharedDef {
			f := m.files[ref.file]
			wanted.Library, wanted.Version = f.path, strings.Clone(f.shared.versionName(ref.index))
		}
		addr := m.host.Resolve(wanted)
		if addr == 0 && wanted.Library != "" {
			return NeedsProcess("the loader does not find `%s' in %s", m.nameOf(id), wanted.Library)
		} else if addr == 0 {
			continue
		}
		m.define(id, 0, true, func() layout.Value { return layout.Value{Addr: addr} })
		m.elfSymbol(m.defs[id]).Value = addr // which is what its PLT entry's slot gets
		m.syms[id] = symbol{addr: addr, attrs: absolute | needsPLT}
		m.needy, m.imports[id] = append(m.needy, id), true
	}
	return nil
}

// defineHandle makes __dso_handle a word that holds its own address, as a shared object's start files do.
// C passes its value to __cxa_atexit, and C++ its address.
func (m *memoryLink) defineHandle() {
	m.handle = m.make(".data.rel.ro", elf.SHT_PROGBITS, elf.SHF_ALLOC|elf.SHF_WRITE, m.word(), 0)
	m.fill(m.handle, m.word(), func(out []byte) { m.enc.PutWord(out, m.addr(m.handle)) })
	if id := m.names.Find("__dso_handle"); m.valueOf(id) != nil {
		m.values[m.defs[id].index] = func() layout.Value { return layout.Value{Addr: m.addr(m.handle), Out: m.secs[m.handle].Out} }
	}
}

// extent returns the addresses that the loaded segments span, and the alignment that they need.
func (m *memoryLink) extent() (start, end, align uint64) {
	start, align = ^uint64(0), m.cfg.MaxPageSize
	for _, p := range m.layout.Segments {
		if elf.ProgType(p.Type) == elf.PT_LOAD {
			start, end = min(start, p.Vaddr), max(end, p.Vaddr+p.Memsz)
		}
	}
	for _, out := range m.layout.Outputs {
		align = max(align, out.Align)
	}
	return start, mem.AlignUp(end, m.cfg.MaxPageSize), align
}

func (m *memoryLink) reserveImage() error {
	if m.usesLD || slices.ContainsFunc(m.slots, func(s *slots) bool { return s.needs&(needsGDSlots|needsDesc) != 0 }) {
		return NeedsProcess("it asks the loader for the address of a thread-local variable")
	}
	within, err := m.window()
	if err != nil {
		return err
	}
	_, size, align := m.extent()
	if m.memory, m.base, err = m.host.Reserve(size, align, within); err != nil {
		return err
	}
	m.cfg.SegmentStarts["text-segment"] = m.base
	m.assignAddresses()
	if start, end, _ := m.extent(); start < m.base || end > m.base+size {
		return NeedsProcess("a linker script fixes its addresses")
	}
	return nil
}

// bytesAt returns the image's memory at an address.
func (m *memoryLink) bytesAt(addr, size uint64) []byte { return m.memory[addr-m.base:][:size:size] }

// writeInPlace writes the thread-local data first, since code cannot be relocated until the host has placed that.
func (m *memoryLink) writeInPlace() error {
	m.planFile()
	var threadLocal, rest []chunk
	for _, c := range m.chunks {
		for _, p := range m.layout.Segments {
			if elf.ProgType(p.Type) != elf.PT_LOAD || c.offset-p.Off >= p.Filesz {
				continue
			}
			if c.offset += p.Vaddr - p.Off; c.offset-m.tls.Vaddr < m.tls.Filesz {
				threadLocal = append(threadLocal, c)
			} else {
				rest = append(rest, c)
			}
			break
		}
	}
	write := func(chunks []chunk) {
		jobs := batch(chunks, oneBlock)
		m.each(len(jobs), func(w *worker, i int) {
			for _, c := range jobs[i].chunks {
				c.write(w, m.bytesAt(c.offset, c.size))
			}
		})
	}
	write(threadLocal)
	if m.tls.Memsz > 0 {
		distance, err := m.host.ReserveTLS(m.bytesAt(m.tls.Vaddr, m.tls.Filesz), m.tls.Memsz, m.tls.Align)
		if err != nil {
			return err
		}
		m.tp = m.tls.Vaddr - uint64(distance)
	}
	write(rest)
	m.describeImage()
	return nil
}

func (m *memoryLink) describeImage() {
	image := &m.image
	image.Segments, image.Handle = m.layout.Segments, m.addr(m.handle)
	for _, out := range m.layout.Outputs {
		switch {
		case out.Type == elf.SHT_PREINIT_ARRAY || out.Type == elf.SHT_INIT_ARRAY: // which lie in that order
			image.Constructors = append(image.Constructors, mem.View[uint64](m.bytesAt(out.Addr, out.Size))...)
		case out.Type == elf.SHT_FINI_ARRAY:
			image.Destructors = append(image.Destructors, mem.View[uint64](m.bytesAt(out.Addr, out.Size))...)
		case out.Name == ".eh_frame" && m.fdeCount > 0:
			image.Frames = out.Addr
		}
	}
	m.eachGOTWord(func(slot uint32, value uint64, typ uint32, _ symID) {
		if typ == m.arch.Dynamic.IRelative {
			image.Indirect = append(image.Indirect, IndirectSlot{m.gotAddress(slot), value})
		}
	})
	for _, s := range m.iplt {
		if to := m.refer(m.files[s.of.file], s.of.index); to.attrs&ifunc != 0 {
			image.Indirect = append(image.Indirect, IndirectSlot{m.pltSlot(s), m.resolverOf(to)})
		}
	}
	ids := m.collectSymbols(func(id symID) bool {
		return m.states[id].rank > sharedDef && m.defs[id].file != m.own.id && m.syms[id].attrs&discarded == 0
	})
	image.Symbols = make([]Definition, len(ids))
	for i, id := range ids {
		s, state, name := &m.syms[id], m.states[id], strings.Clone(m.names.Text[id])
		// Any copy of a C++ inline function is as good as another.
		inline := state.rank == weakDef && s.attrs&isFunc != 0 && strings.HasPrefix(name, "_Z")
		d := Definition{
			Name: name, Indirect: s.attrs&(ifunc|needsAddress) == ifunc, Overrides: state.flags&hidden == 0 && !inline, InShared: state.flags&inShared != 0,
		}
		if s.attrs&isTLS == 0 {
			d.Addr = s.addr
		}
		image.Symbols[i] = d
	}
}
