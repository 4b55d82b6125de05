package link

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"

	"mc/lib/elffile"
	"mc/lib/version"
	"mc/mc-ld/layout"
)

// maxMadeSections is how many of the first section numbers are set aside for the linker's own sections.
const maxMadeSections = 48

// madeSection is a section that the linker makes. Scripts place it like any other.
type madeSection struct {
	name    string
	entsize uint64
	link    secID // sh_link, as a section that the linked output section holds
	info    uint32
	write   func(out []byte)
	parts   func(offset uint64) []chunk // if set, writes the same in pieces, for a place in the file
}

// madeSections names the linker's own sections. Each is live only once it has been given contents.
type madeSections struct {
	all []madeSection // by secID

	interp, buildID, comment                 secID
	hash, gnuHash, dynsym, dynstr            secID
	versym, verdef, verneed                  secID
	relDyn, relPLT, relIPLT, relr            secID
	plt, iplt, got, gotPLT, igotPLT          secID
	dynamic, ehFrameHdr, copies, relroCopies secID
}

// make adds an empty section of the linker's own.
func (l *linker) make(name string, kind elf.SectionType, flags elf.SectionFlag, align, entsize uint64) secID {
	id := secID(len(l.made.all))
	l.made.all = append(l.made.all, madeSection{name: name, entsize: entsize})
	rule := l.layout.MatchOwn(name, flags)
	l.secs[id] = layout.Section{Type: kind, Flags: flags, Align: uint8(bits.Len64(align) - 1), Rule: rule}
	l.inputs[id].kind = generated
	l.own.endSec = id + 1
	return id
}

// fill gives a made section its size, and the function that writes it once addresses are known.
// It stays out of the output if the size is 0.
func (l *linker) fill(id secID, size uint64, write func(out []byte)) {
	l.secs[id].Size, l.made.all[id].write = size, write
	l.secs[id].Live = size > 0 && !l.layout.Discards(l.secs[id].Rule)
}

// fillInParts is fill for a section that may be large. parts returns its chunks, from an offset.
func (l *linker) fillInParts(id secID, size uint64, parts func(offset uint64) []chunk) {
	l.made.all[id].parts = parts
	l.fill(id, size, func(out []byte) {
		for _, c := range parts(0) {
			c.write(nil, out[c.offset:][:c.size])
		}
	})
}

// fillWith gives a made section contents that are known already.
func (l *linker) fillWith(id secID, data []byte) {
	l.fill(id, uint64(len(data)), func(out []byte) { copy(out, data) })
}

func (l *linker) has(id secID) bool { return l.secs[id].Out != 0 }

func (l *linker) addr(id secID) uint64 { return l.secs[id].Addr }

// relocSection returns the name, type and entry size of a section of relocations for the section with the given name.
func (l *linker) relocSection(name string, rela bool) (string, elf.SectionType, uint64) {
	if rela {
		return ".rela" + name, elf.SHT_RELA, uint64(l.enc.RelocSize(true))
	}
	return ".rel" + name, elf.SHT_REL, uint64(l.enc.RelocSize(false))
}

func (l *linker) makeSections() {
	const a, ax, aw = elf.SHF_ALLOC, elf.SHF_ALLOC | elf.SHF_EXECINSTR, elf.SHF_ALLOC | elf.SHF_WRITE
	m, word := &l.made, l.word()
	m.all, l.own.firstSec = make([]madeSection, 1, maxMadeSections), 1
	m.interp = l.make(".interp", elf.SHT_PROGBITS, a, 1, 0)
	m.buildID = l.make(".note.gnu.build-id", elf.SHT_NOTE, a, 4, 0)
	m.hash = l.make(".hash", elf.SHT_HASH, a, word, 4)
	m.gnuHash = l.make(".gnu.hash", elf.SHT_GNU_HASH, a, word, 0)
	m.dynsym = l.make(".dynsym", elf.SHT_DYNSYM, a, word, uint64(l.enc.SymbolSize()))
	m.dynstr = l.make(".dynstr", elf.SHT_STRTAB, a, 1, 0)
	m.versym = l.make(".gnu.version", elf.SHT_GNU_VERSYM, a, 2, 2)
	m.verdef = l.make(".gnu.version_d", elf.SHT_GNU_VERDEF, a, word, 0)
	m.verneed = l.make(".gnu.version_r", elf.SHT_GNU_VERNEED, a, word, 0)
	relocs := func(name string) secID {
		name, kind, size := l.relocSection(name, l.arch.Rela)
		return l.make(name, kind, a, word, size)
	}
	m.relDyn, m.relPLT, m.relIPLT = relocs(".dyn"), relocs(".plt"), relocs(".iplt")
	m.relr = l.make(".relr.dyn", elffile.SectionRELR, a, word, word)
	m.plt = l.make(".plt", elf.SHT_PROGBITS, ax, 16, 0)
	m.iplt = l.make(".iplt", elf.SHT_PROGBITS, ax, 16, 0)
	m.got = l.make(".got", elf.SHT_PROGBITS, aw, word, word)
	m.gotPLT = l.make(".got.plt", elf.SHT_PROGBITS, aw, word, word)
	m.igotPLT = l.make(".igot.plt", elf.SHT_PROGBITS, aw, word, word)
	m.dynamic = l.make(".dynamic", elf.SHT_DYNAMIC, aw, word, 2*word)
	m.ehFrameHdr = l.make(".eh_frame_hdr", elf.SHT_PROGBITS, a, 4, 0)
	m.copies = l.make(".dynbss", elf.SHT_NOBITS, aw, 1, 0)
	m.relroCopies = l.make(".bss.rel.ro", elf.SHT_NOBITS, aw, 1, 0)
	for _, id := range []secID{m.hash, m.gnuHash, m.versym, m.relDyn, m.relPLT} {
		m.all[id].link = m.dynsym
	}
	for _, id := range []secID{m.dynsym, m.verdef, m.verneed, m.dynamic} {
		m.all[id].link = m.dynstr
	}
	if l.cfg.Metadata != "" {
		const packageMetadata = 0xcafe1a7e
		l.fillWith(l.make(".note.package", elf.SHT_NOTE, a, 4, 0), note("FDO", packageMetadata, []byte(l.cfg.Metadata+"\x00")))
	}
	l.sizeBuildID()
	if l.relocatable() {
		return
	}
	m.comment = l.make(".comment", elf.SHT_PROGBITS, elf.SHF_MERGE|elf.SHF_STRINGS, 1, 1)
	l.inputs[m.comment] = input{kind: merged, data: []byte("mc-ld " + version.Number + "\x00")}
	l.fill(m.comment, uint64(len(l.inputs[m.comment].data)), nil)
	l.own.mergeable = []secID{m.comment}
}

// note returns an ELF note whose owner's name has three letters.
func note(owner string, kind uint32, description []byte) []byte {
	b := binary.LittleEndian.AppendUint32(nil, uint32(len(owner)+1))
	b = binary.LittleEndian.AppendUint32(b, uint32(len(description)))
	b = binary.LittleEndian.AppendUint32(b, kind)
	b = append(append(b, owner+"\x00"...), description...)
	return append(b, make([]byte, -len(b)&3)...)
}
