package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"mc/lib/elffile"
	"mc/lib/mem"
)

// maxRatio bounds what a compressed section may claim to hold. zlib cannot do better; zstd seldom comes near.
const maxRatio = 4096

// plainName returns the name of a section that was compressed in the old GNU way, as .zdebug_*.
func plainName(name string) string {
	if rest, ok := strings.CutPrefix(name, ".zdebug"); ok {
		return ".debug" + rest
	}
	return name
}

var (
	zlibReaders sync.Pool
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
	})
)

// decompress returns the contents and the alignment of a compressed section.
func decompress(w *worker, f *elffile.File, h *elf.Section64, data []byte) ([]byte, uint64, error) {
	header := elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Addralign: h.Addralign}
	switch compressed := elf.SectionFlag(h.Flags)&elf.SHF_COMPRESSED != 0; {
	case !compressed && len(data) >= 12 && bytes.HasPrefix(data, []byte("ZLIB")):
		header.Size, data = binary.BigEndian.Uint64(data[4:]), data[12:]
	case compressed && f.Is64 && len(data) >= 24:
		header, data = mem.View[elf.Chdr64](data)[0], data[24:]
	case compressed && !f.Is64 && len(data) >= 12:
		narrow := mem.View[elf.Chdr32](data)[0]
		header, data = elf.Chdr64{Type: narrow.Type, Size: uint64(narrow.Size), Addralign: uint64(narrow.Addralign)}, data[12:]
	default:
		return nil, 0, errors.New("the compression header is damaged")
	}
	if header.Size > uint64(len(data))*maxRatio+1<<20 {
		return nil, 0, fmt.Errorf("%d compressed bytes cannot hold %d", len(data), header.Size)
	}
	plain := w.contents.Make(int(header.Size))
	var err error
	switch elf.CompressionType(header.Type) {
	case elf.COMPRESS_ZLIB:
		err = inflate(plain, data)
	case elf.COMPRESS_ZSTD:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			plain, err = decoder.DecodeAll(data, plain[:0])
		}
	default:
		err = fmt.Errorf("unknown compression type %d", header.Type)
	}
	return plain, header.Addralign, err
}

func inflate(plain, data []byte) error {
	var err error
	reader, reused := zlibReaders.Get().(io.ReadCloser)
	if resetter, ok := reader.(zlib.Resetter); reused && ok {
		err = resetter.Reset(bytes.NewReader(data), nil)
	} else {
		reader, err = zlib.NewReader(bytes.NewReader(data))
	}
	if err != nil {
		return err
	}
	defer zlibReaders.Put(reader)
	if _, err = io.ReadFull(reader, plain); err != nil {
		return err
	}
	extra, err := io.CopyN(io.Discard, reader, 1) // the checksum is judged at the end
	if extra > 0 {
		return errors.New("it holds more than its header says")
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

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
