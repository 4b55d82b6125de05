package object

import (
	"bytes"
	"encoding/binary"

	"mc/lib/mem"
)

// cursor reads fields one after another. Past the end it gives zeros, and remembers that it ran short.
type cursor struct {
	file  *File
	rest  []byte
	short bool
}

func (f *File) cursor(data []byte, offset uint64) *cursor {
	return &cursor{file: f, rest: data[min(offset, uint64(len(data))):]}
}

func (c *cursor) more() bool { return len(c.rest) > 0 }

func (c *cursor) bytes(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// pad skips the bytes that follow a field of n bytes up to a multiple of align. The last field may lack them.
func (c *cursor) pad(n, align uint64) { c.rest = c.rest[min(-n%align, uint64(len(c.rest))):] }

func (c *cursor) number(size int) uint64 {
	var n uint64
	for i, b := range c.bytes(uint64(size)) {
		if c.file.Big {
			n = n<<8 | uint64(b)
		} else {
			n |= uint64(b) << (8 * i)
		}
	}
	return n
}

func (c *cursor) uint16() uint16 { return uint16(c.number(2)) }
func (c *cursor) uint32() uint32 { return uint32(c.number(4)) }
func (c *cursor) word() uint64   { return c.number(c.file.WordSize()) }

func (c *cursor) uleb() uint64 {
	n, size := binary.Uvarint(c.rest)
	if size <= 0 {
		size = len(c.rest) + 1
	}
	c.bytes(uint64(size))
	return n
}

func (c *cursor) string() string {
	s, rest, ended := bytes.Cut(c.rest, []byte{0})
	c.rest, c.short = rest, c.short || !ended
	return mem.String(s)
}
