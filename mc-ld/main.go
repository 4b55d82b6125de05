// A link keeps the number of cores that it starts with, so nothing need watch for changes.
//go:debug updatemaxprocs=0

// Command mc-ld links ELF and MELF objects. It also stands in for GNU ld.
package main

import (
	"os"
	"runtime/debug"

	"mc/mc-ld/driver"
	_ "mc/mc-ld/warm"
)

func main() {
	debug.SetGCPercent(-1) // nearly all that a link allocates is in use until it ends
	os.Exit(driver.Main(os.Args, func() { debug.SetGCPercent(100) }))
}
