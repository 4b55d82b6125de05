package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"mc/lib/mem"
	"mc/mc-ld/layout"
)

// A compressed debug section stays so until its bytes are needed, and is then unpacked into a buffer that is in the
// cache: the output's, or one from which only new strings are kept.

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

// compression returns the header of a file's compressed section, and the bytes after it.
func (f *file) compression(shndx uint32, data []byte) (elf.Chdr64, []byte, error) {
	h := &f.elf.Sections[shndx]
	header := elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Addralign: h.Addralign}
	switch compressed := elf.SectionFlag(h.Flags)&elf.SHF_COMPRESSED != 0; {
	case !compressed && len(data) >= 12 && bytes.HasPrefix(data, []byte("ZLIB")):
		header.Size, data = binary.BigEndian.Uint64(data[4:]), data[12:]
	case compressed && f.elf.Is64 && len(data) >= 24:
		header, data = mem.View[elf.Chdr64](data)[0], data[24:]
	case compressed && !f.elf.Is64 && len(data) >= 12:
		narrow := mem.View[elf.Chdr32](data)[0]
		header, data = elf.Chdr64{Type: narrow.Type, Size: uint64(narrow.Size), Addralign: uint64(narrow.Addralign)}, data[12:]
	default:
		return header, nil, errors.New("the compression header is damaged")
	}
	if header.Size > uint64(len(data))*maxRatio+1<<20 {
		return header, nil, fmt.Errorf("%d compressed bytes cannot hold %d", len(data), header.Size)
	}
	return header, data, nil
}

// staysPacked reports whether nothing will read a compressed section before it is merged or written.
func (l *linker) staysPacked(name string, sec *layout.Section) bool {
	return isDebug(name) && sec.Type == elf.SHT_PROGBITS && sec.Flags&elf.SHF_ALLOC == 0 && sec.Size > 0 && !l.writesRelocs()
}

// unpack returns the contents of a packed section, in room if that is large enough. If it reports an error,
// they still have the right size.
func (l *linker) unpack(in *input, room []byte) []byte {
	f := l.files[in.file]
	header, data, _ := f.compression(in.shndx, in.data) // checked by readSection
	plain := slices.Grow(room[:0], int(header.Size))[:header.Size]
	var err error
	switch elf.CompressionType(header.Type) {
	case elf.COMPRESS_ZLIB:
		err = inflate(plain, data)
	case elf.COMPRESS_ZSTD:
		err = unzstd(plain, data)
	default:
		err = fmt.Errorf("unknown compression type %d", header.Type)
	}
	if err != nil {
		l.log.errorf("%s: section %s: %w", f, f.elf.Name(&f.elf.Sections[in.shndx]), err)
	}
	return plain
}

// unpackForGood makes a section an ordinary one, if it is packed.
func (l *linker) unpackForGood(w *worker, in *input, size uint64) {
	if in.packed {
		in.data, in.packed = l.unpack(in, w.contents.Make(int(size))), false
	}
}

func unzstd(plain, data []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	got, err := decoder.DecodeAll(data, plain[:0:len(plain)])
	if err == nil && len(got) < len(plain) {
		return io.ErrUnexpectedEOF
	}
	copy(plain, got) // in case the decoder wanted room to spare
	return err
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
