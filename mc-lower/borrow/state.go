package borrow

import (
	"cmp"
	"slices"
	"sort"

	"mc/mc-lower/ast"
	"mc/mc-lower/source"
)

// loans is a sorted set of indexes into Checker.loans. Sets are shared, and never changed in place.
type loans []int32

func (a loans) union(b loans) loans {
	if len(a) == 0 {
		return b
	}
	if !slices.ContainsFunc(b, func(id int32) bool { return !a.has(id) }) {
		return a
	}
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

func (a loans) has(id int32) bool {
	_, found := slices.BinarySearch(a, id)
	return found
}

func (a loans) without(drop func(id int32) bool) loans {
	if !slices.ContainsFunc(a, drop) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), drop)
}

// value is the loans that a value depends on: those of the references in it, and those of references behind them.
// Keeping the two apart lets a reference be copied out from behind another and outlive it.
type value struct{ direct, deep loans }

func (v value) all() loans { return v.direct.union(v.deep) }

func (v value) union(w value) value { return value{v.direct.union(w.direct), v.deep.union(w.deep)} }

func (v value) without(drop func(id int32) bool) value {
	return value{v.direct.without(drop), v.deep.without(drop)}
}

// absence is a part of a variable that has no value.
type absence struct {
	path []step
	at   source.Span
	why  action // move, release or declare
}

// conflict is an action that ended a loan.
type conflict struct {
	loan   int32
	action action
	at     source.Span
	what   *ast.Node // the place acted on
}

// holder is what is known of a variable, or of a value that an unfinished expression is keeping.
type holder struct {
	id int
	value
	absent []absence
	broken *conflict // it depends on a loan that has ended, so it must not be used
}

// state is what is known at one point of a function.
type state struct {
	holders     []holder // sorted by id
	unreachable bool
}

func (s *state) clone() state { return state{slices.Clone(s.holders), s.unreachable} }

// stop notes that control does not get here.
func (s *state) stop() { s.holders, s.unreachable = s.holders[:0], true }

// search is slices.BinarySearchFunc without its copy of each holder, which took a tenth of the checker's time.
func (s *state) search(id int) (int, bool) {
	i := sort.Search(len(s.holders), func(i int) bool { return s.holders[i].id >= id })
	return i, i < len(s.holders) && s.holders[i].id == id
}

// find returns the holder with an id, or nil.
func (s *state) find(id int) *holder {
	if i, found := s.search(id); found {
		return &s.holders[i]
	}
	return nil
}

func (s *state) set(h holder) {
	if i, found := s.search(h.id); found {
		s.holders[i] = h
	} else {
		s.holders = slices.Insert(s.holders, i, h)
	}
}

func (s *state) remove(id int) {
	if i, found := s.search(id); found {
		s.holders = slices.Delete(s.holders, i, i+1)
	}
}

// join adds what may hold on another path, and reports whether that is anything new.
func (s *state) join(other state) (changed bool) {
	if other.unreachable {
		return false
	}
	if s.unreachable {
		*s = state{holders: append(s.holders[:0], other.holders...)}
		return true
	}
	for _, from := range other.holders {
		h := s.find(from.id)
		if h == nil {
			s.set(from)
			changed = true
			continue
		}
		before := *h
		h.value, h.broken = h.union(from.value), cmp.Or(h.broken, from.broken)
		for _, a := range from.absent {
			if !slices.ContainsFunc(h.absent, func(b absence) bool { return slices.Equal(a.path, b.path) }) {
				h.absent = append(slices.Clip(h.absent), a)
			}
		}
		changed = changed || h.broken != before.broken || len(h.absent) != len(before.absent) ||
			len(h.direct) != len(before.direct) || len(h.deep) != len(before.deep)
	}
	return changed
}
