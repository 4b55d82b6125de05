package link

import (
	"hash/maphash"
	"math/bits"
	"sync"
	"sync/atomic"

	"mc/lib/mem"
)

// symID is the number of a global symbol's name. 0 is no symbol.
type symID uint32

// nameTable gives each distinct name a number. Workers add names at the same time, without locks,
// between begin and end; only growing the table stops them.
type nameTable struct {
	text  []string        // by symID
	slots []atomic.Uint64 // open addressing: hash<<32 | symID
	seed  maphash.Seed

	growing  sync.RWMutex
	next     atomic.Int64 // the first number that no worker has taken
	reserved atomic.Int64 // how many more the workers between begin and end may take
}

// idBlock is a run of numbers that one worker has taken, so that workers seldom touch the shared counter.
type idBlock struct{ next, end symID }

const idsPerBlock = 64

func (t *nameTable) init(capacity int) {
	t.seed = maphash.MakeSeed()
	t.next.Store(1)
	t.resize(capacity)
}

func (t *nameTable) resize(capacity int) {
	text, slots := mem.Large[string](capacity), mem.Large[atomic.Uint64](1<<bits.Len(uint(capacity+capacity/4)))
	copy(text, t.text)
	mask := uint64(len(slots) - 1)
	for i := range t.slots {
		if slot := t.slots[i].Load(); slot != 0 {
			at := slot >> 32 & mask
			for slots[at].Load() != 0 {
				at = (at + 1) & mask
			}
			slots[at].Store(slot)
		}
	}
	t.text, t.slots = text, slots
}

// count returns a bound on the numbers given out. Some below it have no name.
func (t *nameTable) count() int { return int(t.next.Load()) }

// begin makes room for n calls of add. The same n goes to end, which flushes the batch.
func (t *nameTable) begin(n int) {
	for {
		t.growing.RLock()
		capacity := len(t.text)
		if t.reserved.Add(int64(n+idsPerBlock))+t.next.Load() <= int64(capacity) {
			return
		}
		t.release(n)
		t.growing.Lock()
		if len(t.text) == capacity {
			t.resize(capacity + max(capacity, n+idsPerBlock))
		}
		t.growing.Unlock()
	}
}

func (t *nameTable) end(b *nameBatch, n int) {
	defer t.release(n)
	t.flush(b)
}

func (t *nameTable) release(n int) {
	t.reserved.Add(-int64(n + idsPerBlock))
	t.growing.RUnlock()
}

func (t *nameTable) hash(name string) uint32 { return uint32(maphash.String(t.seed, name)) }

// pendingName is a name on its way into the table, and where its number goes.
type pendingName struct {
	name string
	id   *symID
	hash uint32
}

// nameBatch gathers one worker's names. Finding a name takes three loads that each miss the cache;
// made for a batch at a time, they overlap.
type nameBatch struct {
	pending [32]pendingName
	count   int
	block   idBlock
}

// add sets *id to the number of name, at the next flush at the latest.
func (t *nameTable) add(b *nameBatch, name string, id *symID) {
	p := &b.pending[b.count]
	p.name, p.id, p.hash = name, id, t.hash(name)
	mem.Prefetch(t.slots[int(p.hash)&(len(t.slots)-1):][:1])
	if b.count++; b.count == len(b.pending) {
		t.flush(b)
	}
}

func (t *nameTable) flush(b *nameBatch) {
	pending := b.pending[:b.count]
	for i := range pending {
		p := &pending[i]
		if slot := t.slots[int(p.hash)&(len(t.slots)-1)].Load(); uint32(slot>>32) == p.hash {
			*p.id = symID(slot)
			mem.Prefetch(t.text[*p.id:][:1])
		}
	}
	for i := range pending {
		if id := *pending[i].id; id != 0 {
			mem.PrefetchStart(t.text[id])
		}
	}
	for i := range pending {
		*pending[i].id = t.intern(&b.block, pending[i].name, uint64(pending[i].hash))
	}
	b.count = 0
}

// intern returns the number of name, giving it one from block if it has none.
func (t *nameTable) intern(block *idBlock, name string, hash uint64) symID {
	mask := uint64(len(t.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		slot := t.slots[at].Load()
		if slot == 0 {
			if block.next == block.end {
				block.end = symID(t.next.Add(idsPerBlock))
				block.next = block.end - idsPerBlock
			}
			t.text[block.next] = name
			if t.slots[at].CompareAndSwap(0, hash<<32|uint64(block.next)) {
				block.next++
				return block.next - 1
			}
			t.text[block.next] = ""
			slot = t.slots[at].Load()
		}
		if slot>>32 == hash && t.text[symID(slot)] == name {
			return symID(slot)
		}
	}
}

// find returns the number of name, or 0.
func (t *nameTable) find(name string) symID {
	hash, mask := uint64(t.hash(name)), uint64(len(t.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		slot := t.slots[at].Load()
		if slot == 0 || slot>>32 == hash && t.text[symID(slot)] == name {
			return symID(slot)
		}
	}
}
