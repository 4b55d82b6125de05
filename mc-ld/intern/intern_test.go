package intern

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"mc/lib/mem"
)

func TestWorkersAgreeOnNumbersWhileTheTableGrows(t *testing.T) {
	const workers, texts, classes = 8, 20_000, 2
	text := func(i int) string { return strings.TrimPrefix(strconv.Itoa(i/classes), "0") } // the first is empty
	var table Table
	table.Init(0, workers)
	ids := make([][texts * classes]ID, workers)
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			var batch Batch
			table.Begin()
			defer table.End(&batch)
			for n := range len(ids[w]) {
				i := (n + w/2*5000) % len(ids[w]) // pairs of workers race for the same strings
				table.Add(&batch, text(i), uint32(i%classes), &ids[w][i])
			}
		})
	}
	group.Wait()
	seen := map[ID]bool{0: true}
	for i, id := range ids[0] {
		if seen[id] || int(id) >= table.Count() || table.Text[id] != text(i) {
			t.Fatalf("%q of class %d has the number %d", text(i), i%classes, id)
		}
		seen[id] = true
		if found := table.Find(text(i)); i%classes == 0 && found != id {
			t.Fatalf("%q is found as %d, not %d", text(i), found, id)
		}
	}
	for w := range workers {
		if ids[w] != ids[0] {
			t.Errorf("worker %d has other numbers", w)
		}
	}
	if id := table.Find("absent"); id != 0 {
		t.Errorf("an absent string is found as %d", id)
	}
}

func TestCopyingLetsTheCallerReuseItsBuffer(t *testing.T) {
	var table Table
	var batch Batch
	table.Init(0, 1)
	table.Begin()
	words, buffer := []string{"one", "two", "one"}, make([]byte, 3)
	ids := make([]ID, len(words))
	for i, word := range words {
		copy(buffer, word)
		table.Copying(&batch, func() { table.Add(&batch, mem.String(buffer), 0, &ids[i]) })
	}
	table.End(&batch)
	clear(buffer)
	if table.Text[ids[0]] != "one" || table.Text[ids[1]] != "two" || ids[2] != ids[0] {
		t.Errorf("the numbers are %v, for %q and %q", ids, table.Text[ids[0]], table.Text[ids[1]])
	}
}
