package library

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/blakesmith/ar"
	"golang.org/x/sys/unix"

	"mc/lib/archive"
)

// encode returns the pieces that the archive consists of. Contents stay where they are.
func (l *Library) encode(out *layout, format Format) [][]byte {
	magic := archive.Magic
	if l.Thin {
		magic = archive.ThinMagic
	}
	e := &encoder{pieces: append(make([][]byte, 0, 3*len(l.Members)+8), []byte(magic))}
	if out.indexName != "" {
		e.add(out.indexName, &archive.Attributes{Time: format.IndexTime}, uint64(len(out.index)), out.index)
	}
	if len(out.longNames) > 0 {
		e.add("//", nil, uint64(len(out.longNames)), out.longNames)
	}
	for i, m := range l.Members {
		data := m.Data
		if l.Thin {
			data = nil
		}
		e.add(out.fields[i], &m.Attributes, m.Size, data)
	}
	return e.pieces
}

// encoder collects what package ar writes. It keeps the very slices, which that package never reuses.
type encoder struct{ pieces [][]byte }

func (e *encoder) Write(b []byte) (int, error) {
	if len(b) > 0 {
		e.pieces = append(e.pieces, b)
	}
	return len(b), nil
}

// add writes a member, with blank attributes if they are nil.
func (e *encoder) add(field string, attributes *archive.Attributes, size uint64, data []byte) {
	const (
		timeField, modeField, sizeField = 16, 40, 48
		maxOwner                        = 999_999
	)
	header := ar.Header{Name: field, Size: int64(size)}
	if attributes != nil {
		header.ModTime = time.Unix(max(attributes.Time, 0), 0)
		if attributes.UID <= maxOwner && attributes.GID <= maxOwner {
			header.Uid, header.Gid = attributes.UID, attributes.GID
		}
	}
	w := ar.NewWriter(e) // its only errors are those of e.Write
	_ = w.WriteHeader(&header)
	// Package ar cannot leave fields blank, and puts "100" before every mode.
	if written := e.pieces[len(e.pieces)-1]; attributes == nil {
		copy(written[timeField:], fmt.Sprintf("%*s", sizeField-timeField, ""))
	} else {
		copy(written[modeField:], fmt.Sprintf("%-*o", sizeField-modeField, attributes.Mode))
	}
	_, _ = w.Write(data) // all at once, since each write of odd length gets padded
}

// writePieces writes many pieces at a time, which lets the kernel fill its cache in large pages.
func writePieces(file *os.File, pieces [][]byte) error {
	const maxPieces, maxBytes = 1024, 1 << 30 // what every system takes in one call
	for len(pieces) > 0 {
		count, size := 1, len(pieces[0])
		for ; count < min(len(pieces), maxPieces) && size+len(pieces[count]) <= maxBytes; count++ {
			size += len(pieces[count])
		}
		first := pieces[0]
		pieces[0] = first[:min(len(first), maxBytes)]
		n, err := unix.Writev(int(file.Fd()), pieces[:count])
		pieces[0] = first
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return err
		}
		for ; len(pieces) > 0 && n >= len(pieces[0]); pieces = pieces[1:] {
			n -= len(pieces[0])
		}
		if n > 0 {
			pieces[0] = pieces[0][n:]
		}
	}
	return nil
}
