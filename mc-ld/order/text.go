package order

import (
	"encoding/binary"

	"mc/lib/par"
)

// ByText sorts stably by a text in which no zero comes before the end.
func ByText[T any](items []T, text func(T) string) {
	byWords(items, func(item T, depth int) uint64 {
		var word [8]byte
		copy(word[:], text(item)[depth:])
		return binary.BigEndian.Uint64(word[:])
	})
}

// ByTextBackwards is ByText for texts read from their ends. They too may end in a zero.
func ByTextBackwards[T any](items []T, text func(T) string) {
	byWords(items, func(item T, depth int) uint64 {
		var word [8]byte
		s := text(item)
		s = s[max(len(s)-depth-len(word), 0) : len(s)-depth]
		copy(word[len(word)-len(s):], s)
		return binary.LittleEndian.Uint64(word[:])
	})
}

// byWords sorts by eight bytes of the texts at a time, and so reads each byte once, where comparing would read it for
// each comparison. word returns those at a depth, the first highest, with zeros after the end.
func byWords[T any](items []T, word func(item T, depth int) uint64) {
	all := make([]keyed[T], len(items))
	for i, item := range items {
		all[i].item = item
	}
	sortFrom(all, 0, word)
	for i := range all {
		items[i] = all[i].item
	}
}

// sortFrom sorts items whose texts agree before a depth.
func sortFrom[T any](all []keyed[T], depth int, word func(T, int) uint64) {
	for i := range all {
		all[i].key = word(all[i].item, depth)
	}
	ByKey(all, func(k keyed[T]) uint64 { return k.key })
	var ties [][]keyed[T]
	for start, end := 0, 1; start < len(all); start, end = end, end+1 {
		for end < len(all) && all[end].key == all[start].key {
			end++
		}
		if end > start+1 && uint8(all[start].key) != 0 { // the texts may go on
			ties = append(ties, all[start:end])
		}
	}
	if len(all) > 1024 {
		par.For(len(ties), func(i int) { sortFrom(ties[i], depth+8, word) })
		return
	}
	for _, tied := range ties {
		sortFrom(tied, depth+8, word)
	}
}
