package layout

import (
	"cmp"
	"debug/elf"
	"slices"
	"strconv"
	"strings"

	"mc/mc-ld/order"
	"mc/mc-ld/script"
)

// withSortOption adds the key of --sort-section to a pattern's own.
func (l *Layout) withSortOption(order script.Order, output string) script.Order {
	key := script.ByName
	switch {
	case order.First == script.NeverSorted:
		return script.Order{}
	case l.cfg.SortSection == "" || output == ".init" || output == ".fini": // their pieces form one function
		return order
	case output == ".eh_frame": // a static program registers the records from crtbegin's on
		return order
	case l.cfg.SortSection == "alignment":
		key = script.ByAlignment
	}
	if order.First == script.Unsorted {
		order.First = key
	} else if order.Second == script.Unsorted && order.First != script.ByPriority {
		order.Second = key
	}
	return order
}

// sortable is an input section with its keys.
type sortable struct {
	name, path, member string
	id                 SectionID
	priority           int32 // -1 if it has none
	align              uint8
	order              script.Order
}

func (a *sortable) compareBy(key script.Sort, b *sortable) int {
	switch key {
	case script.ByAlignment:
		return cmp.Compare(b.align, a.align)
	case script.ByPriority:
		if a.priority >= 0 && b.priority >= 0 && a.priority != b.priority {
			return cmp.Compare(a.priority, b.priority)
		}
		fallthrough
	case script.ByName:
		return strings.Compare(a.name, b.name)
	}
	return 0
}

// initPriority returns the number at the end of a name such as ".init_array.100", or -1.
func initPriority(name string) int32 {
	n, err := strconv.ParseUint(name[strings.LastIndexByte(name, '.')+1:], 10, 31)
	if err != nil {
		return -1
	}
	if strings.HasPrefix(name, ".ctors.") || strings.HasPrefix(name, ".dtors.") {
		return 65535 - int32(n) // these are run from the end
	}
	return int32(n)
}

// sortGroup orders the members of a group as its SORT commands say.
func (l *Layout) sortGroup(g *group) {
	if g.desc == nil || len(g.members) < 2 {
		return
	}
	byFile := g.desc.FileOrder.First == script.ByName
	uniform := !slices.ContainsFunc(g.rules, func(r rule) bool { return r.order != g.rules[0].order })
	if uniform && !byFile && g.rules[0].order.First == script.Unsorted {
		return
	}
	if uniform && !byFile && g.rules[0].order == (script.Order{First: script.ByName}) {
		l.sortByName(g.members)
		return
	}
	keys := make([]sortable, len(g.members))
	list := make([]*sortable, len(keys))
	for i, id := range g.members {
		in := &l.inputs[id]
		k := sortable{id: id, name: l.host.SectionName(id), align: in.Align, order: l.rules[in.Rule&^keptRule].order}
		k.priority = -1
		if k.order.First == script.ByPriority || !uniform {
			k.priority = initPriority(k.name)
		}
		if byFile {
			k.path, k.member = l.host.SectionFile(id)
		}
		keys[i], list[i] = k, &keys[i]
	}
	directed := func(c int, order script.Order) int {
		if order.Reverse {
			return -c
		}
		return c
	}
	compare := func(a, b *sortable) int {
		if c := cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.member, b.member)); c != 0 {
			return directed(c, g.desc.FileOrder)
		}
		return directed(cmp.Or(a.compareBy(a.order.First, b), a.compareBy(a.order.Second, b)), a.order)
	}
	if uniform {
		slices.SortFunc(list, func(a, b *sortable) int { return cmp.Or(compare(a, b), cmp.Compare(a.id, b.id)) })
	} else {
		// Patterns with different keys have no common order: each section is put in by its own pattern's.
		for i, k := range list {
			at, _ := slices.BinarySearchFunc(list[:i], k, func(old, k *sortable) int { return cmp.Or(-compare(k, old), -1) })
			copy(list[at+1:i+1], list[at:i])
			list[at] = k
		}
	}
	for i, k := range list {
		g.members[i] = k.id
	}
}

// sortByName is the commonest sort, which may take all of a program's functions.
func (l *Layout) sortByName(members []SectionID) {
	type named struct {
		name string
		id   SectionID
	}
	all := make([]named, len(members))
	for i, id := range members {
		all[i] = named{l.host.SectionName(id), id}
	}
	order.ByText(all, func(n named) string { return n.name })
	for i := range all {
		members[i] = all[i].id
	}
}

// followLinks puts the members with SHF_LINK_ORDER in the order of the sections that they describe,
// and reports whether any moved.
func (l *Layout) followLinks() (moved bool) {
	type follower struct {
		addr uint64
		id   SectionID
	}
	byAddr := func(a, b follower) int { return cmp.Compare(a.addr, b.addr) }
	for i := range l.groups {
		g := &l.groups[i]
		if g.anyFlags&elf.SHF_LINK_ORDER == 0 || len(g.members) < 2 {
			continue
		}
		l.flush()
		var slots []int
		var followers []follower
		for slot, id := range g.members {
			if l.inputs[id].Flags&elf.SHF_LINK_ORDER == 0 {
				continue
			}
			if leader := l.host.LinkedTo(id); leader != 0 {
				slots, followers = append(slots, slot), append(followers, follower{l.inputs[leader].Addr, id})
			}
		}
		if !slices.IsSortedFunc(followers, byAddr) {
			slices.SortStableFunc(followers, byAddr)
			for n, slot := range slots {
				g.members[slot] = followers[n].id
			}
			g.measured, moved = false, true
		}
	}
	return moved
}
