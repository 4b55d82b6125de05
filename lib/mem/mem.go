// Package mem maps input files, and reads their records and names in place. It is the one home of the unsafe casts that
// this takes. It also has what makes memory faster: large allocations, prefetching, and settings of the collector for
// a command's main.
package mem

import (
	"bytes"
	"unsafe"
)

// View returns b as records of type T, which must hold no pointers. Bytes after the last whole record are left out.
// Records may be unaligned, as they are in archives; every host we run on allows that.
func View[T any](b []byte) []T {
	var record T
	n := len(b) / int(unsafe.Sizeof(record))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n)
}

// Bytes returns the memory of records that hold no pointers.
func Bytes[T any](records []T) []byte {
	if len(records) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&records[0])), len(records)*int(unsafe.Sizeof(records[0])))
}

// String returns b as a string without copying it. b must not change while the string is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// CString returns the NUL-terminated string at offset in table, without copying it.
// It ends with the table at the latest, and is empty if offset lies outside.
func CString(table []byte, offset uint32) string {
	if uint64(offset) >= uint64(len(table)) {
		return ""
	}
	s := table[offset:]
	if n := bytes.IndexByte(s, 0); n >= 0 {
		s = s[:n]
	}
	return String(s)
}
