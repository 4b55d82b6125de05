package command

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"mc/lib/mem"
	"mc/lib/printable"
	"mc/mc-ar/library"
)

// libDepsName is the member in which GNU ld's libdep plugin finds a library's own needs.
const libDepsName = "__.LIBDEP"

func (r *request) run() error {
	if strings.IndexByte("ptx", r.operation) >= 0 {
		l, err := library.Read(r.path)
		if err == nil || l != nil && len(l.Members) > 0 { // what comes before any damage can be saved
			err = cmp.Or(err, r.show(l, os.Stdout))
		}
		if err != nil || !r.writeIndex {
			return err
		}
	}
	var log strings.Builder // shown only once it has come true
	created := false
	err := library.Update(r.path, r.format, func(l *library.Library, exists bool) (bool, error) {
		log.Reset()
		created = !exists
		return r.change(l, exists, &log)
	})
	if err != nil {
		return err
	}
	if created && !r.quiet {
		fmt.Fprintf(os.Stderr, "mc-ar: creating %s\n", r.path)
	}
	if r.verbose {
		_, err = os.Stdout.WriteString(log.String())
	}
	return err
}

// change carries out the operation, and reports whether the archive needs writing.
func (r *request) change(l *library.Library, exists bool, log *strings.Builder) (changed bool, err error) {
	adds := r.operation == 'q' || r.operation == 'r'
	switch {
	case !exists && !adds:
		return false, mem.CannotOpen(r.path, syscall.ENOENT)
	case adds && len(l.Members) == 0:
		l.Thin = r.thin
	case adds && l.Thin && !r.thin:
		return false, fmt.Errorf("cannot convert the thin archive %s to a regular one; add the modifier T, or delete it first", r.path)
	case adds && !l.Thin && r.thin:
		return false, fmt.Errorf("cannot convert the regular archive %s to a thin one; delete it first", r.path)
	}
	editor := l.Edit(r.naming)
	defer editor.Done()
	if r.position != "" && !editor.SetAnchor(r.position, r.after) {
		r.format.Warn(fmt.Errorf("%s has no member %s, so members go to its end", r.path, r.position))
	}
	note := func(action byte, name string) {
		changed = true
		if r.verbose {
			fmt.Fprintf(log, "%c - %s\n", action, printable.String(name))
		}
	}
	switch r.operation {
	case 'd':
		for _, name := range r.names {
			if m := editor.Take(name, r.skip); m != nil {
				editor.Remove(m)
				note('d', name)
			} else {
				fmt.Fprintf(log, "No member named `%s'\n", printable.String(name))
			}
		}
	case 'm':
		for _, name := range r.names {
			m := editor.Take(name, 0)
			if m == nil {
				return false, noMember(l, name)
			}
			editor.Move(m)
			note('m', name)
		}
	case 'q', 'r':
		err = r.add(l, editor, note)
	}
	return changed || !exists || r.writeIndex || r.operation == 's', err
}

func (r *request) add(l *library.Library, editor *library.Editor, note func(action byte, name string)) error {
	members, err := l.ReadFiles(r.names, r.naming, r.actual)
	if err != nil {
		return err
	}
	if r.libDeps != nil {
		if l.Thin {
			return fmt.Errorf("the thin archive %s cannot hold dependencies", r.path)
		}
		deps := &library.Member{Name: libDepsName, Data: []byte(*r.libDeps + "\x00")}
		deps.Size, deps.Mode = uint64(len(deps.Data)), library.DefaultMode
		members = slices.Insert(members, min(1, len(members)), deps) // where GNU ar has it
	}
	for _, m := range members {
		var old *library.Member
		if r.operation == 'r' {
			old = editor.Take(m.Name, 0)
		}
		switch {
		case old == nil:
			editor.Insert(m)
			note('a', m.Path())
		case !r.onlyNewer || m.Time > old.Time:
			editor.Replace(old, m)
			note('r', m.Path())
		}
	}
	return nil
}

func noMember(l *library.Library, name string) error {
	return fmt.Errorf("%s has no member %s", l.Path, name)
}
