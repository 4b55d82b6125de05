package order

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortByKeyIsStableHoweverOrderedTheItems(t *testing.T) {
	type item struct{ key, place uint64 }
	r := rand.New(rand.NewPCG(1, 2))
	for _, strayPercent := range []int{0, 1, 30, 60, 100} {
		for _, count := range []uint64{3, 511, 5000} {
			items := make([]item, count)
			for i := range count {
				if items[i] = (item{i / 3 << 40, i}); r.IntN(100) < strayPercent {
					items[i].key = r.Uint64N(i/3+1) << 40
				}
			}
			want := slices.Clone(items)
			slices.SortStableFunc(want, func(a, b item) int { return cmp.Compare(a.key, b.key) })
			if ByKey(items, func(i item) uint64 { return i.key }); !slices.Equal(items, want) {
				t.Errorf("%d items, %d%% of them out of order, are sorted wrongly", count, strayPercent)
			}
		}
	}
}

func TestTextsSortAsTheyCompare(t *testing.T) {
	type numbered struct {
		text string
		n    int
	}
	reversed := func(s string) string {
		b := []byte(s)
		slices.Reverse(b)
		return string(b)
	}
	r := rand.New(rand.NewPCG(9, 10))
	for _, count := range []int{0, 1, 30, 3000} {
		items := make([]numbered, count)
		for i := range items {
			items[i].n = i
			for range r.IntN(6) {
				items[i].text += []string{"a", "\xff", "longer than a word", "eight_by"}[r.IntN(4)]
			}
		}
		want, backwards := slices.Clone(items), slices.Clone(items)
		slices.SortStableFunc(want, func(a, b numbered) int { return cmp.Compare(a.text, b.text) })
		ByText(items, func(n numbered) string { return n.text })
		ByTextBackwards(backwards, func(n numbered) string { return reversed(n.text) })
		if !slices.Equal(items, want) || !slices.Equal(backwards, want) {
			t.Errorf("%d texts are out of order", count)
		}
	}
}
