package options

import (
	"slices"
	"strings"
)

// dispensable lists options that GNU ld 2.40 refuses, and without which a program does the same.
// A build may have found by a probe that they work, and then pass them to a link that is handed over.
var dispensable = names{
	"--threads", "--thread-count", "--fork", "--time", "--error-limit", "--color-diagnostics", "--no-color-diagnostics",
	"--icf", "--keep-unique", "--print-icf-sections", "--why-live", "--why-extract", "--stack-usage",
	"--warn-backrefs", "--warn-execstack-objects", "--error-execstack", "--error-rwx-segments",
	"--pack-dyn-relocs", "--rosegment", "--mmap-output-file", "--no-mmap-output-file", "--no-call-graph-profile-sort",
	"--no-gdb-index", "--no-dependent-libraries", "--no-execute-only", "--enable-linker-version", "--disable-linker-version",
	"--apply-dynamic-relocs", "--no-apply-dynamic-relocs", "--print-map-locals", "--no-print-map-locals",
}

// Portable splits a command line that Parse accepts into what another linker is given, and what it is spared.
func Portable(args []string) (kept, dropped []string) {
	for len(args) > 0 && args[0] != "--" {
		n, list := 1, &kept
		if len(args[0]) > 1 && strings.HasPrefix(args[0], "-") {
			if m, err := identify(args[0]); err == nil {
				if m.takesNext() {
					n = min(2, len(args))
				}
				if slices.Contains(dispensable, m.name) || slices.Contains(dispensable, m.Names[0]) {
					list = &dropped
				}
			}
		}
		*list, args = append(*list, args[:n]...), args[n:]
	}
	return append(kept, args...), dropped
}
