package link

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
			if sortByKey(items, func(i item) uint64 { return i.key }); !slices.Equal(items, want) {
				t.Errorf("%d items, %d%% of them out of order, are sorted wrongly", count, strayPercent)
			}
		}
	}
}
