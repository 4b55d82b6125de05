package link

import (
	"cmp"
	"slices"

	"mc/lib/mem"
)

// sortByKey sorts stably. Long slices take a radix sort over the bits in which the keys differ,
// which is five times faster than a comparison sort on 200,000 addresses.
func sortByKey[T any](items []T, key func(T) uint64) {
	if len(items) < 512 {
		slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
		return
	}
	type keyed struct {
		key  uint64
		item T
	}
	var differ, last uint64
	first, sorted := key(items[0]), true
	for _, item := range items {
		k := key(item)
		differ, sorted, last = differ|(k^first), sorted && k >= last, k
	}
	if sorted {
		return
	}
	both := mem.Large[keyed](2 * len(items))
	from, to := both[:len(items)], both[len(items):]
	for i, item := range items {
		from[i] = keyed{key(item), item}
	}
	const digitBits = 11
	for shift := 0; differ>>shift != 0; shift += digitBits {
		for differ>>shift&1 == 0 {
			shift++
		}
		var starts [1 << digitBits]uint32
		for i := range from {
			starts[from[i].key>>shift%(1<<digitBits)]++
		}
		total := uint32(0)
		for digit, n := range starts {
			starts[digit], total = total, total+n
		}
		for i := range from {
			start := &starts[from[i].key>>shift%(1<<digitBits)]
			to[*start] = from[i]
			*start++
		}
		from, to = to, from
	}
	for i := range from {
		items[i] = from[i].item
	}
}
