// Command mc-readelf shows what is in ELF and MELF files and in archives of them.
package main

import (
	"os"
	"runtime/debug"

	"mc/mc-readelf/command"
)

func main() {
	debug.SetGCPercent(800) // the live heap is tiny, since files are read in place
	os.Exit(command.Main(os.Args))
}
