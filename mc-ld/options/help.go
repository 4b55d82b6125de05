package options

import (
	"fmt"
	"slices"
	"strings"

	"mc/lib/target"
)

// Usage returns the text of --help. Build tools search it: libtool for the line of supported targets and for
// --no-whole-archive, and CMake for --push-state.
func Usage(program string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Usage: %s [options] file...\n       %[1]s --run COMMAND...\n", program)
	b.WriteString("Link ELF or MELF objects, archives and shared objects. @FILE reads arguments from FILE.\n")
	for _, group := range Table {
		group.describe(&b, "")
	}
	for _, group := range Keywords {
		group.describe(&b, "-z ")
	}
	fmt.Fprintf(&b, "\n%s: supported targets:", program)
	for _, arch := range target.Arches {
		b.WriteString(" " + EmulationOf(arch).Format)
	}
	fmt.Fprintf(&b, " binary ihex\n%s: supported emulations:", program)
	for _, e := range Emulations {
		b.WriteString(" " + e.Name)
	}
	return b.String() + "\n\nSee mc-ld(1) for the rest.\n"
}

func (g Group) describe(b *strings.Builder, prefix string) {
	const helpColumn, width = 30, 100
	fmt.Fprintf(b, "\n%s:\n", g.Title)
	for _, o := range g.Options {
		line := " "
		for i, name := range slices.Concat(o.Names, o.Off) {
			word := prefix + name
			switch {
			case i >= len(o.Names) || o.Value == "":
			case o.optional():
				word += "[=" + o.Value[1:]
			case prefix != "":
				word += "=" + o.Value
			default:
				word += " " + o.Value
			}
			switch {
			case i == len(o.Names):
				line += " /"
			case i > 0:
				line += ","
			}
			if len(line)+len(word) >= width {
				b.WriteString(line + "\n")
				line = " "
			}
			line += " " + word
		}
		if o.Help != "" && len(line) >= helpColumn-1 {
			b.WriteString(line + "\n")
			line = ""
		}
		b.WriteString(strings.TrimRight(fmt.Sprintf("%-*s%s", helpColumn, line, o.Help), " ") + "\n")
	}
}
