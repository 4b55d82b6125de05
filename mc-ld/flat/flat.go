// Package flat writes the loaded bytes of a program in the forms that flash programmers and boot loaders take.
// The results equal those of objcopy.
package flat

import (
	"bufio"
	"fmt"
	"io"
)

// Piece is bytes at a load address. Pieces are given by rising address, and do not overlap.
type Piece struct {
	Addr uint64
	Data []byte
}

// End returns the address after the piece.
func (p Piece) End() uint64 { return p.Addr + uint64(len(p.Data)) }

// WriteBinary writes memory from the first piece to the end of the last, with zeros between them.
func WriteBinary(w io.Writer, pieces []Piece) error {
	var zeros []byte
	for i, p := range pieces {
		for gap := p.Addr - min(p.Addr, pieces[max(i-1, 0)].End()); gap > 0; {
			if zeros == nil {
				zeros = make([]byte, 64<<10)
			}
			n, err := w.Write(zeros[:min(gap, uint64(len(zeros)))])
			if err != nil {
				return err
			}
			gap -= uint64(n)
		}
		if _, err := w.Write(p.Data); err != nil {
			return err
		}
	}
	return nil
}

// The record types of Intel HEX. A record holds only 16 bits of an address. The rest comes from the last 8086 segment,
// which serves the first megabyte, or else from the last upper half.
const (
	dataRecord = iota
	endRecord
	segmentRecord
	segmentStartRecord
	upperRecord
	startRecord

	recordSize = 16
	megabyte   = 1 << 20
)

// WriteIntelHex writes the pieces as Intel HEX, with the entry point unless it is 0.
func WriteIntelHex(w io.Writer, pieces []Piece, entry uint64) error {
	out := bufio.NewWriter(w)
	record := func(kind byte, offset uint32, data ...byte) {
		const digits = "0123456789ABCDEF"
		line, sum := append(out.AvailableBuffer(), ':'), byte(0)
		put := func(bytes ...byte) {
			for _, b := range bytes {
				line, sum = append(line, digits[b>>4], digits[b&15]), sum+b
			}
		}
		put(byte(len(data)), byte(offset>>8), byte(offset), kind)
		put(data...)
		put(-sum)
		_, _ = out.Write(append(line, "\r\n"...)) // Flush reports a failure
	}
	var base uint32
	for _, p := range pieces {
		// A 64-bit kernel's addresses may be 32-bit ones with the sign extended.
		if p.End() > 1<<32 && (p.Addr < 1<<64-1<<31 || p.End()-1 < p.Addr) {
			return fmt.Errorf("address %#x is beyond the 32 bits of Intel HEX", p.End()-1)
		}
		for addr, data := uint32(p.Addr), p.Data; len(data) > 0; {
			if next := addr &^ 0xffff; next != base {
				if next < megabyte && base < megabyte {
					record(segmentRecord, 0, byte(next>>12), 0)
				} else {
					if base != 0 && base < megabyte {
						record(segmentRecord, 0, 0, 0)
					}
					record(upperRecord, 0, byte(next>>24), byte(next>>16))
				}
				base = next
			}
			n := min(len(data), recordSize, int(0x10000-(addr-base)))
			record(dataRecord, addr-base, data[:n]...)
			addr, data = addr+uint32(n), data[n:]
		}
	}
	if entry >= megabyte {
		record(startRecord, 0, byte(entry>>24), byte(entry>>16), byte(entry>>8), byte(entry))
	} else if entry != 0 {
		record(segmentStartRecord, 0, byte(entry>>16<<4), 0, byte(entry>>8), byte(entry))
	}
	record(endRecord, 0)
	return out.Flush()
}
