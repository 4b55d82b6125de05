// Command mc-ar creates, changes and unpacks static libraries. Run as mc-ranlib, it indexes them.
package main

import (
	"os"
	"runtime/debug"

	"mc/mc-ar/command"
)

func main() {
	debug.SetGCPercent(400) // nearly everything that is allocated stays in use until the end
	os.Exit(command.Main(os.Args))
}
