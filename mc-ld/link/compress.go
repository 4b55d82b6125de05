package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"hash/adler32"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"mc/lib/mem"
)

// compressedPart is one job's share of a compressed section. Parts are compressed apart, on all cores, and joined.
type compressedPart struct {
	job
	data     []byte
	checksum uint32
}

// compressDebugSections builds the debug sections now, since their sizes decide the offsets of what follows.
func (l *linker) compressDebugSections() {
	if l.cfg.Compress == "" {
		return
	}
	var all []*compressedPart
	parts := map[*fileSection][]*compressedPart{}
	for i := range l.sections {
		s := &l.sections[i]
		if strings.HasPrefix(s.name, ".debug") && elf.SectionFlag(s.Flags)&elf.SHF_ALLOC == 0 && s.Size > 0 && elf.SectionType(s.Type) != elf.SHT_NOBITS {
			for _, j := range batch(withZeros(s.chunks(0), s.Size), oneBlock) {
				parts[s] = append(parts[s], &compressedPart{job: j})
			}
			all = append(all, parts[s]...)
		}
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
		zstd.WithWindowSize(blockSize), zstd.WithLowerEncoderMem(true))
	if err != nil {
		l.log.fail(err)
		return
	}
	l.each(len(all), func(w *worker, i int) {
		if p := all[i]; l.cfg.Compress == "zstd" {
			w.packed = encoder.EncodeAll(p.build(w), w.packed[:0])
		} else {
			l.log.fail(p.deflate(w))
		}
		all[i].data = w.contents.Copy(w.packed)
	})
	for s, parts := range parts {
		l.replaceByCompressed(s, parts)
	}
}

// withZeros fills the gaps that the chunks of a section leave to the zeros of a new file.
func withZeros(chunks []chunk, size uint64) (all []chunk) {
	end := uint64(0)
	for _, c := range append(chunks, chunk{offset: size}) {
		for ; end < c.offset; end += chunkSize {
			all = append(all, chunk{end, min(c.offset-end, chunkSize), func(_ *worker, out []byte) { clear(out) }})
		}
		end = c.offset + c.size
		if c.size > 0 {
			all = append(all, c)
		}
	}
	return all
}

func (p *compressedPart) deflate(w *worker) (err error) {
	plain, packed := p.build(w), bytes.NewBuffer(w.packed[:0])
	if w.deflater == nil {
		if w.deflater, err = flate.NewWriter(nil, flate.BestSpeed); err != nil {
			return err
		}
	}
	w.deflater.Reset(packed)
	if _, err = w.deflater.Write(plain); err == nil {
		err = w.deflater.Flush() // ends on a byte boundary without ending the stream
	}
	w.packed, p.checksum = packed.Bytes(), adler32.Checksum(plain)
	return err
}

func (l *linker) replaceByCompressed(s *fileSection, parts []*compressedPart) {
	kind := elf.COMPRESS_ZLIB
	if l.cfg.Compress == "zstd" {
		kind = elf.COMPRESS_ZSTD
	}
	var header, trailer []byte
	switch {
	case l.cfg.Compress == "zlib-gnu":
		header = binary.BigEndian.AppendUint64([]byte("ZLIB"), s.Size)
		s.name, s.Addralign = ".z"+s.name[1:], 1
	case l.arch.Is64:
		header = mem.Bytes([]elf.Chdr64{{Type: uint32(kind), Size: s.Size, Addralign: s.Addralign}})
		s.Flags, s.Addralign = s.Flags|uint64(elf.SHF_COMPRESSED), 8
	default:
		header = mem.Bytes([]elf.Chdr32{{Type: uint32(kind), Size: uint32(s.Size), Addralign: uint32(s.Addralign)}})
		s.Flags, s.Addralign = s.Flags|uint64(elf.SHF_COMPRESSED), 4
	}
	if kind == elf.COMPRESS_ZLIB {
		const base = 65521
		a, b := uint64(1), uint64(0) // Adler-32 of the whole, from those of the parts
		for _, p := range parts {
			b = (b + uint64(p.checksum>>16) + p.size%base*(a+base-1)) % base
			a = (a + uint64(p.checksum&0xffff) + base - 1) % base
		}
		header = append(header, 0x78, 0x01)
		trailer = binary.BigEndian.AppendUint32([]byte{0x03, 0x00}, uint32(b<<16|a)) // after an empty final block
	}
	contents := [][]byte{header}
	for _, p := range parts {
		contents = append(contents, p.data)
	}
	contents, s.Size = append(contents, trailer), 0
	for _, data := range contents {
		s.Size += uint64(len(data))
	}
	s.chunks = func(offset uint64) (chunks []chunk) {
		for _, data := range contents {
			chunks = append(chunks, bytesAt(data)(offset)...)
			offset += uint64(len(data))
		}
		return chunks
	}
}
