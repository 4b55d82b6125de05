// Command mc-run builds and runs programs for any target: a project, source files, objects or an executable.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"mc/lib/tool"
	"mc/mc-run/command"
)

// A program that runs inside this process gets the calling thread's stack, which must be the one that can grow.
func init() { runtime.LockOSThread() }

func main() {
	debug.SetGCPercent(-1) // the process is soon replaced
	os.Exit(tool.Run(command.New(os.Args), os.Args))
}
