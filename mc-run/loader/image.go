package loader

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"

	"mc/lib/melf"
	"mc/lib/mem"
)

// Image is a bound program.
type Image struct {
	Options
	program, starter *module
	libraries        []*module
	context          context
	life             uint64
	librariesEnd     uint64
}

// The layout of the context page. lib/runtime's include/melf.mc and loader.mc are the other side of it.
const (
	contextAddress = melf.LoaderStart
	contextSize    = 4096
	ordersOffset   = 1024
)

// context is what the program is told. The starter fills in the addresses.
type context struct{ size, _, stackSize, _, heapSize, heapLimit, steps uint64 }

// orders is what the starter is told.
type orders struct{ start, life, descriptor, name, _, mappings, mappingCount uint64 }

// mapping is the arguments of a call to mmap.
type mapping struct{ address, size, protection, flags, offset uint64 }

// granule is a multiple of every page size. At least one, inaccessible, lies between any two modules.
const granule = 64 << 10

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }

// place gives the starter and the libraries their bases.
func (image *Image) place() error {
	const mappingsInLibrary = 2 * (maxSegments + 2) // RELRO can cut one segment in three, and each part can end in zeros
	room := len(image.Name) + 1 + len(mem.Bytes([]mapping{{}}))*(1+len(image.libraries)*mappingsInLibrary)
	image.starter.base = contextAddress + roundUp(uint64(contextSize+room), granule) + granule
	end := roundUp(image.starter.base+image.starter.end(), granule)
	for _, s := range image.program.segments {
		if s.Vaddr < end && s.end() > contextAddress {
			return fmt.Errorf("has a segment from %#x to %#x, but the loader needs %#x to %#x", s.Vaddr, s.end(), contextAddress, end)
		}
	}
	end = max(end, image.program.end())
	for _, library := range image.libraries {
		align := slices.MaxFunc(library.segments, func(a, b segment) int { return cmp.Compare(a.Align, b.Align) }).Align
		library.base = roundUp(end+granule, roundUp(max(align, 1), granule))
		end = library.base + library.end()
	}
	if image.librariesEnd = roundUp(end, granule); end > maxAddress || !image.program.enc.Is64 && image.librariesEnd >= 1<<32 {
		return errors.New("does not fit the address space with its libraries")
	}
	return nil
}

// area is whole pages with one kind of access.
type area struct {
	start, end uint64
	access     elf.ProgFlag
	filled     uint64 // how many of its bytes the image's file holds; the rest are zero
	offset     uint64 // where
}

// areas returns a module's pages. A page that two segments share gets the access of both.
func (m *module) areas(page uint64) (all []area) {
	add := func(start, end uint64, access elf.ProgFlag) {
		if start < end {
			all = append(all, area{start: start, end: end, access: access})
		}
	}
	// Nothing is written to relocated constants after this, so they need never be writable.
	relro, _ := m.header(elf.PT_GNU_RELRO)
	for _, s := range m.segments {
		start, end, access := s.Vaddr/page*page, roundUp(s.end(), page), elf.ProgFlag(s.Flags)
		if last := len(all) - 1; last >= 0 && start < all[last].end {
			all[last].end, all[last].access = end, all[last].access|access
			continue
		}
		if fixed := min((relro.Vaddr+relro.Memsz)/page*page, end); relro.Memsz > 0 && relro.Vaddr == s.Vaddr && fixed > start {
			add(start, fixed, access&^elf.PF_W)
			start = fixed
		}
		add(start, end, access)
	}
	return all
}

// imageWriter appends pages to the image's file.
type imageWriter struct {
	file io.WriterAt
	page uint64
	end  uint64
	err  error
}

func (w *imageWriter) put(data []byte, offset uint64) {
	if w.err == nil {
		_, w.err = w.file.WriteAt(data, int64(offset))
	}
}

// add writes a module's contents, and returns its areas at their final addresses.
func (w *imageWriter) add(m *module) []area {
	areas := m.areas(w.page)
	for i := range areas {
		a := &areas[i]
		a.offset = w.end
		for _, s := range m.segments {
			if from, to := max(s.Vaddr, a.start), min(s.Vaddr+uint64(len(s.data)), a.end); from < to {
				w.put(s.data[from-s.Vaddr:to-s.Vaddr], a.offset+from-a.start)
				a.filled = roundUp(to-a.start, w.page)
			}
		}
		a.start, a.end, w.end = a.start+m.base, a.end+m.base, w.end+a.filled
	}
	return areas
}

// Write writes the image to a new file, which must be open with the given descriptor when the image starts.
func (image *Image) Write(file io.WriterAt, descriptor int) error {
	w := imageWriter{file: file, page: image.PageSize, end: image.PageSize}
	areas := slices.Concat(w.add(image.program), w.add(image.starter))

	// Linux takes too few program headers for any number of libraries. So one keeps their room, and the starter maps them.
	var mappings []mapping
	if len(image.libraries) > 0 {
		room := area{start: image.libraries[0].base, end: image.librariesEnd, access: elf.PF_R | elf.PF_W}
		areas, mappings = append(areas, room), image.mappingsOf(area{start: room.start, end: room.end})
	}
	for _, library := range image.libraries {
		for _, a := range w.add(library) {
			mappings = append(mappings, image.mappingsOf(a)...)
		}
	}
	areas = append(areas, w.add(image.contextPages(descriptor, mappings))...)
	w.put([]byte{0}, w.end) // so that the last page is whole
	w.put(image.encodeHeaders(areas), 0)
	return w.err
}

func (image *Image) mappingsOf(a area) (all []mapping) {
	const private, fixed, anonymous = 0x02, 0x10, 0x20 // Linux's, on all four architectures
	var protection uint64
	for bit, flag := range []elf.ProgFlag{elf.PF_R, elf.PF_W, elf.PF_X} {
		if a.access&flag != 0 {
			protection |= 1 << bit
		}
	}
	if !image.program.enc.Is64 {
		a.offset /= 4096 // as mmap2 takes it
	}
	if a.filled > 0 {
		all = append(all, mapping{a.start, a.filled, protection, private | fixed, a.offset})
	}
	if zeros := a.start + a.filled; zeros < a.end {
		all = append(all, mapping{zeros, a.end - zeros, protection, private | fixed | anonymous, 0})
	}
	return all
}

// contextPages returns the context page, with the mappings and the program's name after it.
func (image *Image) contextPages(descriptor int, mappings []mapping) *module {
	data := slices.Concat(make([]byte, contextSize), mem.Bytes(mappings), []byte(image.Name), []byte{0})
	c := image.context
	c.size, c.steps = uint64(len(mem.Bytes([]context{c}))), image.Steps
	mem.View[context](data)[0] = c
	mem.View[orders](data[ordersOffset:])[0] = orders{
		start: image.program.file.Header.Entry, life: image.life, descriptor: uint64(descriptor),
		name: contextAddress + contextSize + uint64(len(mem.Bytes(mappings))), mappings: contextAddress + contextSize, mappingCount: uint64(len(mappings)),
	}
	p := elf.Prog64{Flags: uint32(elf.PF_R | elf.PF_W), Vaddr: contextAddress, Memsz: uint64(len(data))}
	return &module{segments: []segment{{Prog64: p, data: data}}}
}

func (image *Image) encodeHeaders(areas []area) []byte {
	slices.SortFunc(areas, func(a, b area) int { return cmp.Compare(a.start, b.start) })
	var headers []elf.Prog64
	for _, a := range areas {
		headers = append(headers, elf.Prog64{
			Type: uint32(elf.PT_LOAD), Flags: uint32(a.access), Off: a.offset, Vaddr: a.start, Paddr: a.start,
			Filesz: a.filled, Memsz: a.end - a.start, Align: image.PageSize,
		})
	}
	// Without this, all that a 32-bit program can read would be executable too.
	headers = append(headers, elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W)})
	enc, own := image.program.enc, &image.program.file.Header
	out := make([]byte, enc.HeaderSize()+len(headers)*enc.SegmentSize())
	enc.PutHeader(out, elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: own.Machine, Flags: own.Flags, Entry: image.starter.base + image.starter.file.Header.Entry,
		Phoff: uint64(enc.HeaderSize()), Phnum: uint16(len(headers)),
	})
	for i := range headers {
		enc.PutSegment(out[enc.HeaderSize()+i*enc.SegmentSize():], &headers[i])
	}
	return out
}
