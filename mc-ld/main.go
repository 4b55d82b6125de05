// Command mc-ld links ELF and MELF objects. It also stands in for GNU ld.
package main

import (
	"os"

	"mc/mc-ld/driver"
)

func main() { os.Exit(driver.Main(os.Args)) }
