package command

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"mc/lib/printable"
	"mc/mc-ar/library"
)

// find returns the named members in the order of the names, or all members if there are no names.
// Its error lists the names that are missing.
func find(l *library.Library, names []string, naming library.Naming, skip int) ([]*library.Member, error) {
	if len(names) == 0 {
		return l.Members, nil
	}
	var members []*library.Member
	var missing []string
	editor := l.Edit(naming)
	for _, name := range names {
		if m := editor.Take(name, skip); m != nil {
			members = append(members, m)
		} else {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return members, noMember(l, strings.Join(missing, ", "))
	}
	return members, nil
}

// show lists, prints or extracts members.
func (r *request) show(l *library.Library, w io.Writer) error {
	if r.operation == 'x' && l.Thin {
		return fmt.Errorf("%s is a thin archive, whose members are files already", l.Path)
	}
	members, failure := find(l, r.names, r.naming, r.skip)
	if r.operation == 'p' {
		if err := l.Load(members); err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(w, 64<<10)
	for _, m := range members {
		name := printable.String(m.Name)
		switch r.operation {
		case 't':
			r.list(out, m)
		case 'p':
			if r.verbose {
				fmt.Fprintf(out, "\n<%s>\n\n", name)
			}
			_, _ = out.Write(m.Data) // Flush returns the error
		case 'x':
			if err := m.Extract(r.folder, r.keepTimes); err != nil {
				return errors.Join(fmt.Errorf("%s: %w", l.Path, err), out.Flush())
			}
			if !filepath.IsLocal(m.Name) {
				r.format.Warn(fmt.Errorf("%s: %s is extracted as %s", l.Path, m.Name, filepath.Base(m.Name)))
			}
			if r.verbose {
				fmt.Fprintf(out, "x - %s\n", name)
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return failure
}

func (r *request) list(out io.Writer, m *library.Member) {
	if r.verbose {
		fmt.Fprintf(out, "%s %d/%d %6d %s ", modeString(m.Mode), m.UID, m.GID, m.Size, time.Unix(m.Time, 0).Format("Jan _2 15:04 2006"))
	}
	fmt.Fprint(out, printable.String(m.Name))
	if r.offsets && m.Offset != 0 {
		fmt.Fprintf(out, " %#x", m.Offset)
	}
	fmt.Fprintln(out)
}

// modeString returns a mode as ls shows it, without the file's type.
func modeString(mode uint32) string {
	text := []byte(fs.FileMode(mode).Perm().String()[1:])
	for i, letters := range []string{"Ss", "Ss", "Tt"} { // set user, set group, sticky
		if mode&(0o4000>>i) != 0 {
			text[3*i+2] = letters[mode>>(6-3*i)&1]
		}
	}
	return string(text)
}
