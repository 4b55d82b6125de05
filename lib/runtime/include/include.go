// Package include holds the headers that are built into mc-lower, so that it needs no files to compile a program.
package include

import "embed"

//go:embed *.mc sys
var headers embed.FS

// Header returns the text of <name>.
func Header(name string) (text string, found bool) {
	data, err := headers.ReadFile(name + ".mc")
	return string(data), err == nil
}
