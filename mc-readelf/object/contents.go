package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Select returns the sections that have one of some names or numbers, in order, and the requests that found none.
func (f *File) Select(requests []string) (sections []uint32, missing []string) {
	for _, request := range requests {
		before := len(sections)
		if number, err := strconv.ParseUint(request, 0, 32); err == nil {
			if number < uint64(len(f.Sections)) {
				sections = append(sections, uint32(number))
			}
		} else {
			for i := range f.Sections {
				if f.Name(&f.Sections[i]) == request {
					sections = append(sections, uint32(i))
				}
			}
		}
		if len(sections) == before {
			missing = append(missing, request)
		}
	}
	slices.Sort(sections)
	return slices.Compact(sections), missing
}

// Compression says how a section is compressed.
type Compression struct {
	Type        elf.CompressionType
	Size, Align uint64 // once it is unpacked

	packed []byte
}

// Compression returns the header of a compressed section, and reports whether the section is one.
func (f *File) Compression(index uint32) (Compression, bool) {
	if f.Sections[index].Flags&uint64(elf.SHF_COMPRESSED) == 0 {
		return Compression{}, false
	}
	c := f.cursor(f.Contents(index), 0)
	header := Compression{Type: elf.CompressionType(c.uint32())}
	c.bytes(uint64(f.WordSize() - 4))
	header.Size, header.Align, header.packed = c.word(), c.word(), c.rest
	if c.short {
		f.warnf("section %d (%s) is too short to be compressed", index, f.SectionName(index))
	}
	return header, !c.short
}

// A section may unpack to this many times its size, which is past what zlib can reach, or to anySize.
const (
	maxRatio = 2048
	anySize  = 64 << 20
)

// Dump returns the contents of a section, decompressed if asked. If that fails they come as they are.
func (f *File) Dump(index uint32, decompress bool) []byte {
	if !HasContents(&f.Sections[index]) {
		return nil
	}
	data := f.Contents(index)
	if !decompress {
		return data
	}
	header, compressed := f.Compression(index)
	if !compressed && len(data) > 12 && bytes.HasPrefix(data, []byte("ZLIB")) { // the old .zdebug form
		header, compressed = Compression{Type: elf.COMPRESS_ZLIB, Size: binary.BigEndian.Uint64(data[4:]), packed: data[12:]}, true
	}
	if !compressed {
		return data
	}
	unpacked, err := header.unpack()
	if err != nil {
		f.warnf("section %d (%s) cannot be decompressed: %v", index, f.SectionName(index), err)
		return data
	}
	return unpacked
}

func (c Compression) unpack() ([]byte, error) {
	limit := max(anySize, maxRatio*uint64(len(c.packed)))
	if c.Size > limit {
		return nil, fmt.Errorf("%d bytes is out of proportion to its size", c.Size)
	}
	var reader io.ReadCloser
	var err error
	switch c.Type {
	case elf.COMPRESS_ZLIB:
		reader, err = zlib.NewReader(bytes.NewReader(c.packed))
	case elf.COMPRESS_ZSTD:
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(bytes.NewReader(c.packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*limit)); err == nil {
			reader = decoder.IOReadCloser()
		}
	default:
		err = fmt.Errorf("method %d is unknown", c.Type)
	}
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data, err := io.ReadAll(io.LimitReader(reader, int64(c.Size)+1))
	if err == nil && uint64(len(data)) != c.Size {
		err = errors.New("it does not have the size that its header gives")
	}
	return data, err
}

// Strings yields the offset and the text of each string in data: from a printable character up to a NUL.
func Strings(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at := 0; at < len(data); at++ {
			if data[at] < ' ' || data[at] > '~' {
				continue
			}
			text, _, _ := bytes.Cut(data[at:], []byte{0})
			if !yield(at, text) {
				return
			}
			at += len(text)
		}
	}
}
