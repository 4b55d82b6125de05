package links

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"time"

	"mc/mc-ld/driver"
	"mc/tests/bench/work"
)

// Profile returns a CPU profile of the everyday links, for the Go compiler to optimise mc-ld by. Each gets the same
// time. The wider set is left out, so that it shows what links that the compiler has not seen gain.
func Profile(site *work.Site) ([]byte, error) {
	const each = 5 * time.Second
	out := site.Scratch("mc-ld")
	var commands [][]string
	for _, l := range programs {
		f := l.prepared(site)
		out.Fail(f.Err)
		commands = append(commands, []string{"mc-ld", "@" + f.Path("args"), "-o", out.Path("out"), "--no-fork"})
	}
	var profile bytes.Buffer
	if out.Fail(pprof.StartCPUProfile(&profile)); out.Err != nil {
		return nil, out.Err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // as in the command
	for _, command := range commands {
		for start := time.Now(); time.Since(start) < each && out.Err == nil; runtime.GC() {
			if status := driver.Main(command, nil); status != 0 {
				out.Fail(fmt.Errorf("%v ended with status %d", command, status))
			}
		}
	}
	pprof.StopCPUProfile()
	return profile.Bytes(), out.Err
}
