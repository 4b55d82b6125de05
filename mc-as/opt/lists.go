package opt

import (
	"iter"

	"mc/mc-as/arena"
)

// lists holds many short lists of integers in one array.
type lists struct {
	heads []int32
	links []link
}

type link struct{ item, next int32 }

func newLists(a *arena.Arena, count, room int) lists {
	return lists{arena.Make[int32](a, count), arena.Make[link](a, room+1)[:1]}
}

// push puts an item at the front of a list, unless it is there already.
func (l *lists) push(list, item int32) bool {
	if head := l.heads[list]; head != 0 && l.links[head].item == item {
		return false
	}
	l.links = append(l.links, link{item, l.heads[list]})
	l.heads[list] = int32(len(l.links) - 1)
	return true
}

func (l *lists) all(list int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i := l.heads[list]; i != 0 && yield(l.links[i].item); i = l.links[i].next {
		}
	}
}
