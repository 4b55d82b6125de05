// Package jsonview prints the views of ELF files as one JSON array. mc-readelf(1) gives its shape.
package jsonview

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"unicode"

	"mc/lib/mem"
	"mc/lib/printable"
	"mc/mc-readelf/object"
	"mc/mc-readelf/view"
)

// Printer prints files one after another, a record at a time, so that memory does not grow with the output.
type Printer struct {
	out     *bufio.Writer // which keeps any error for the caller's Flush
	options *view.Options
	file    *object.File

	buffer  bytes.Buffer
	encoder *json.Encoder
	first   bool // nothing is in the innermost array or object yet
}

// New starts the array.
func New(out *bufio.Writer, options *view.Options) *Printer {
	p := &Printer{out: out, options: options}
	p.encoder = json.NewEncoder(&p.buffer)
	p.encoder.SetEscapeHTML(false)
	p.print("[")
	p.first = true
	return p
}

// Close ends the array.
func (p *Printer) Close() { p.print("\n]\n") }

func (p *Printer) print(s string) { _, _ = p.out.WriteString(s) }

// next starts an element of an array, or the member of an object that has a key.
func (p *Printer) next(key string) {
	if !p.first {
		p.print(",")
	}
	p.print("\n")
	if key != "" {
		p.print(`"` + key + `": `)
	}
	p.first = false
}

// nest prints an array or an object, whose brackets are given, around what fill prints.
func (p *Printer) nest(key, brackets string, fill func()) {
	p.next(key)
	p.print(brackets[:1])
	p.first = true
	fill()
	p.print(brackets[1:])
	p.first = false
}

func put[T any](p *Printer, key string, value T) {
	p.next(key)
	p.buffer.Reset()
	_ = p.encoder.Encode(value) // the records hold only what JSON can express
	text := mem.String(p.buffer.Bytes()[:p.buffer.Len()-1])
	if printable.Is(text) {
		p.print(text)
		return
	}
	for _, r := range text { // package json leaves some control characters as they are
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(p.out, `\u%04x`, r)
		} else {
			_, _ = p.out.WriteRune(r)
		}
	}
}

// list prints an array of what record makes of each item.
func list[Item, Record any](p *Printer, key string, items iter.Seq[Item], record func(Item) Record) {
	p.nest(key, "[]", func() {
		for item := range items {
			put(p, "", record(item))
		}
	})
}

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

// some returns a slice that prints as an array even if it is empty.
func some[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// hex is a number that is shown as a string such as "0x401000", since many readers of JSON round past 53 bits.
type hex uint64

func (n hex) MarshalText() ([]byte, error) {
	return strconv.AppendUint(append(make([]byte, 0, 18), "0x"...), uint64(n), 16), nil
}
