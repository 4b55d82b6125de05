package library

import (
	"container/list"
	"slices"
)

// Editor finds and rearranges a library's members, each step in constant time. Done hands them back.
type Editor struct {
	library *Library
	naming  Naming
	order   list.List
	places  map[*Member]*list.Element
	byKey   map[string][]*Member // the library's own members that have not been taken yet
	paths   locator

	anchors []*Member // those with the name given to SetAnchor
	after   bool
}

// Edit starts a series of changes in which names are matched as naming says.
func (l *Library) Edit(naming Naming) *Editor {
	n := len(l.Members)
	e := &Editor{library: l, naming: naming, places: make(map[*Member]*list.Element, n), byKey: make(map[string][]*Member, n)}
	for _, m := range l.Members {
		e.places[m] = e.order.PushBack(m)
		key := e.key(m.Name)
		e.byKey[key] = append(e.byKey[key], m)
	}
	return e
}

// key returns what names are compared by. A thin archive's members are files, so there it is always the whole path.
func (e *Editor) key(name string) string {
	if e.library.Thin {
		return e.paths.locate(name)
	}
	return e.naming.Name(name)
}

// Take returns the first member with a name after skipping some, or nil.
// It never returns a member twice, nor one that was inserted.
func (e *Editor) Take(name string, skip int) *Member {
	if len(e.byKey) == 0 {
		return nil
	}
	key := e.key(name)
	named := e.byKey[key]
	if skip >= len(named) {
		return nil
	}
	m := named[skip]
	copy(named[1:], named[:skip])
	e.byKey[key] = named[1:]
	return m
}

// SetAnchor makes members go before or after the one with a name, and reports whether there is one.
func (e *Editor) SetAnchor(name string, after bool) bool {
	e.anchors, e.after = slices.Clone(e.byKey[e.key(name)]), after
	return len(e.anchors) > 0
}

// Insert puts a member next to the anchor, or at the end if there is none.
func (e *Editor) Insert(m *Member) {
	for len(e.anchors) > 0 && e.places[e.anchors[0]] == nil {
		e.anchors = e.anchors[1:]
	}
	switch {
	case len(e.anchors) == 0:
		e.places[m] = e.order.PushBack(m)
	case e.after:
		e.places[m] = e.order.InsertAfter(m, e.places[e.anchors[0]])
	default:
		e.places[m] = e.order.InsertBefore(m, e.places[e.anchors[0]])
	}
}

// Remove takes a member out.
func (e *Editor) Remove(m *Member) {
	e.order.Remove(e.places[m])
	delete(e.places, m)
}

// Move puts a member where Insert would. The anchor itself goes to the end, and stays the anchor.
func (e *Editor) Move(m *Member) {
	wasAnchor := len(e.anchors) > 0 && e.anchors[0] == m
	e.Remove(m)
	e.Insert(m)
	if wasAnchor && len(e.anchors) == 0 {
		e.anchors = []*Member{m}
	}
}

// Replace puts m in the place of old, and then next to the anchor if there is one.
func (e *Editor) Replace(old, m *Member) {
	*old = *m
	if len(e.anchors) > 0 && e.anchors[0] != old {
		e.Move(old)
	}
}

// Done stores the new order in the library.
func (e *Editor) Done() {
	members := make([]*Member, 0, e.order.Len())
	for place := e.order.Front(); place != nil; place = place.Next() {
		members = append(members, place.Value.(*Member))
	}
	e.library.Members = members
}
