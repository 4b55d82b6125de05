package report

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"mc/tests/bench/work"
)

// Setting describes, a line each, the hardware, system and peers that the figures depend on.
func Setting(site *work.Site) ([]string, error) {
	f := &work.Folder{Dir: site.Cache}
	find := func(pattern, text string) string {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
			return match[1]
		}
		return "unknown"
	}
	version := func(program string) string { return find(`(\d+\.\d+(?:\.\d+)?)\s`, f.Run(program, "--version")) }
	return []string{
		fmt.Sprintf("Hardware: %s, %d cores, %s GiB of memory.",
			find(`model name\s*: (.*)`, f.Read("/proc/cpuinfo")), runtime.NumCPU(), find(`Mem: +(\d+)`, f.Run("free", "--gibi"))),
		fmt.Sprintf("System: %s, Linux %s, %s.", find(`PRETTY_NAME="(.*)"`, f.Read("/etc/os-release")),
			find(`(\d+\.\d+)`, f.Run("uname", "-r")), strings.TrimSpace(f.Run("findmnt", "-fno", "FSTYPE", "-T", "."))),
		fmt.Sprintf("Versions: mold %s, lld %s, GNU binutils %s, LLVM tools %s, gcc %s, rustc %s, Go %s.",
			version(site.Peer("mold")), version(site.Peer("ld.lld")), version("readelf"), version(work.LLVM+"/bin/llvm-ar"),
			version("gcc"), version("rustc"), strings.TrimPrefix(runtime.Version(), "go")),
	}, f.Err
}
