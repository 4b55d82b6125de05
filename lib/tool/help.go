package tool

import (
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"
)

// Spell returns an option's name with its dashes. Those that compilers have made familiar, such as -MD, take one.
func Spell(name string) string {
	if len(name) == 1 || name != "" && unicode.IsUpper(rune(name[0])) {
		return "-" + name
	}
	return "--" + name
}

// describe returns an option's line of the help. The word between backquotes in its usage names its value.
func describe(flag cli.Flag) string {
	var names []string
	for _, name := range flag.Names() {
		names = append(names, Spell(name))
	}
	spelling, usage := strings.Join(names, ", "), flag.(cli.DocGenerationFlag).GetUsage()
	if parts := strings.Split(usage, "`"); len(parts) == 3 {
		spelling, usage = spelling+" "+parts[1], strings.Join(parts, "")
	}
	return spelling + "\t" + usage
}
