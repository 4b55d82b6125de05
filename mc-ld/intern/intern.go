// Package intern gives each distinct string a number, on all cores at once.
package intern

import (
	"hash/maphash"
	"math/bits"
	"sync"
	"sync/atomic"

	"mc/lib/mem"
	"mc/lib/par"
)

// ID is the number of a string. 0 is none. Numbers depend on thread timing.
type ID uint32

// Table holds the strings. Workers add to it between Begin and End without locks; only its growing stops them.
type Table struct {
	Text  []string        // by ID
	slots []atomic.Uint64 // open addressing: hash<<32 | ID
	seed  maphash.Seed
	spare int // room for a block for each batch

	_       [64]byte // what follows changes all the time
	growing sync.RWMutex
	next    atomic.Uint32 // the first number that no worker has taken
	_       [64]byte
}

const (
	batchSize = 128
	groupSize = 16
	blockSize = batchSize // so that a batch takes one new block at most
	// populateStep is how many entries of Text get their memory at a time. Often most are never needed.
	populateStep = 32 * blockSize
)

// Batch gathers one worker's strings.
type Batch struct {
	pending [batchSize]pending
	hashes  [batchSize]uint32
	found   [batchSize]uint32 // the first slot to try, and then the likely ID
	likely  [batchSize]string
	count   uint
	// The numbers from next to end are this worker's, so that it seldom touches the shared counter.
	next, end ID
	copying   bool
	copies    mem.Slab[byte]
}

type pending struct {
	text  string
	id    *ID
	class uint32
}

// Init readies the table for about size strings from the given number of batches.
func (t *Table) Init(size, batches int) {
	t.seed, t.spare = maphash.MakeSeed(), batches*blockSize
	t.next.Store(blockSize)
	t.resize(size + t.spare + blockSize)
}

func (t *Table) resize(size int) {
	oldText, oldSlots := t.Text, t.slots
	t.slots = mem.Large[atomic.Uint64](1 << bits.Len(uint((size+t.spare)*4/3)))
	t.Text = make([]string, len(t.slots)/4*3)
	mem.Populate(t.Text[:len(oldText)])
	copy(t.Text, oldText)
	const span = 1 << 14
	slots, mask := t.slots, uint64(len(t.slots)-1)
	par.For((len(oldSlots)+span-1)/span, func(n int) {
		for i := n * span; i < min(len(oldSlots), (n+1)*span); i++ {
			slot := oldSlots[i].Load()
			for at := slot >> 32 & mask; slot != 0 && !slots[at].CompareAndSwap(0, slot); {
				at = (at + 1) & mask
			}
		}
	})
}

// Count returns a bound on the numbers given out. Some below it have no string.
func (t *Table) Count() int { return int(t.next.Load()) }

// Begin lets the caller add strings, and read Text while others do.
func (t *Table) Begin() { t.growing.RLock() }

// End flushes the batch, and undoes Begin.
func (t *Table) End(b *Batch) {
	defer t.growing.RUnlock()
	t.Flush(b)
}

// Add sets *id to the number of text, at the next flush at the latest. Equal strings of different classes get
// different numbers.
func (t *Table) Add(b *Batch, text string, class uint32, id *ID) {
	b.pending[b.count%batchSize] = pending{text, id, class}
	if b.count++; b.count == batchSize {
		t.Flush(b)
	}
}

// Copying calls add, whose strings need not outlast it: the table keeps copies of those that are new.
func (t *Table) Copying(b *Batch, add func()) {
	t.Flush(b)
	b.copying = true
	add()
	t.Flush(b)
	b.copying = false
}

// hash is different for each class of one text, since the factor is odd. So equal hashes and texts mean equal classes.
func (t *Table) hash(text string, class uint32) uint32 {
	return uint32(maphash.Comparable(t.seed, text)) + class*0x9e3779b1
}

// Flush numbers the strings that the batch has gathered. Finding one takes three loads that each miss the cache:
// its slot, its entry in Text, and its bytes. So groups of them pass through four steps, and while one waits for
// memory, the others are worked on.
func (t *Table) Flush(b *Batch) {
	batch := b.pending[:b.count]
	b.count = 0
	t.makeRoom()
	slots, text := t.slots, t.Text
	group := func(start int) (from, to int) {
		return min(max(start, 0), len(batch)), min(max(start+groupSize, 0), len(batch))
	}
	for start := 0; start < len(batch)+3*groupSize; start += groupSize {
		from, to := group(start)
		for i := from; i < to; i++ {
			b.hashes[i] = t.hash(batch[i].text, batch[i].class)
			b.found[i] = b.hashes[i] & uint32(len(slots)-1)
		}
		mem.PrefetchEach(slots, b.found[from:to])

		from, to = group(start - groupSize)
		for i := from; i < to; i++ {
			slot := slots[b.found[i]].Load()
			id := uint32(slot)
			if uint32(slot>>32) != b.hashes[i] {
				id = 0
			}
			b.found[i] = id
		}
		mem.PrefetchEach(text, b.found[from:to])

		from, to = group(start - 2*groupSize)
		for i := from; i < to; i++ {
			b.likely[i] = text[b.found[i]]
		}
		mem.PrefetchStrings(b.likely[from:to])

		from, to = group(start - 3*groupSize)
		for i := from; i < to; i++ {
			if p := &batch[i]; b.found[i] != 0 && p.text == b.likely[i] {
				*p.id = ID(b.found[i])
			} else {
				*p.id = t.insert(b, p.text, b.hashes[i])
			}
		}
	}
}

func (t *Table) isFull() bool { return t.Count()+t.spare > len(t.Text) }

// makeRoom sees to it that the caller can take a block.
func (t *Table) makeRoom() {
	for t.isFull() {
		t.grow()
	}
}

func (t *Table) grow() {
	t.growing.RUnlock()
	defer t.growing.RLock()
	t.growing.Lock()
	defer t.growing.Unlock()
	if t.isFull() {
		t.resize(2 * len(t.Text)) // which rounds up to four times the room
	}
}

func (t *Table) insert(b *Batch, text string, hash uint32) ID {
	mask := uint32(len(t.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		slot := t.slots[at].Load()
		if slot == 0 {
			if b.next == b.end {
				t.takeBlock(b)
			}
			if b.copying {
				text = mem.String(append(b.copies.Make(len(text))[:0], text...))
			}
			t.Text[b.next] = text
			if t.slots[at].CompareAndSwap(0, uint64(hash)<<32|uint64(b.next)) {
				b.next++
				return b.next - 1
			}
			t.Text[b.next] = ""
			slot = t.slots[at].Load()
		}
		if uint32(slot>>32) == hash && t.Text[ID(slot)] == text {
			return ID(slot)
		}
	}
}

func (t *Table) takeBlock(b *Batch) {
	b.end = ID(t.next.Add(blockSize))
	if b.next = b.end - blockSize; b.next%populateStep == 0 {
		mem.Populate(t.Text[b.next:min(len(t.Text), int(b.next)+populateStep)])
	}
}

// Number returns the number of one string of class 0, for a caller that is not between Begin and End.
func (t *Table) Number(b *Batch, text string) ID {
	t.Begin()
	defer t.growing.RUnlock()
	t.makeRoom()
	return t.insert(b, text, t.hash(text, 0))
}

// Find returns the number of a string of class 0, or 0 if it has none. Nothing may be adding.
func (t *Table) Find(text string) ID {
	hash, mask := t.hash(text, 0), uint32(len(t.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		slot := t.slots[at].Load()
		if slot == 0 || uint32(slot>>32) == hash && t.Text[ID(slot)] == text {
			return ID(slot)
		}
	}
}
