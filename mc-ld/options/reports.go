package options

import (
	"cmp"
	"errors"
)

var reportOptions = []Option{
	{Names: names{"--fatal-warnings"}, Off: names{"--no-fatal-warnings"}, Help: "Make warnings errors",
		toggle: func(c *Command, on bool) { c.FatalWarnings = on }},
	{Names: names{"-w", "--no-warnings"}, Help: "Print no warnings",
		do: func(c *Command) { c.NoWarnings, c.FatalWarnings = true, false }},
	{Names: names{"--warn-execstack"}, Off: names{"--no-warn-execstack"}, Help: "Warn when an input needs an executable stack (default)",
		toggle: func(c *Command, on bool) { c.NoWarnExecStack = !on }},
	{Names: names{"--warn-rwx-segments"}, Off: names{"--no-warn-rwx-segments"}, Help: "Warn of a segment that is writable and executable",
		toggle: func(c *Command, on bool) { c.WarnRWX = choice(on) }},
	{Names: names{"--error-execstack"}, Off: names{"--no-error-execstack"}, Help: "Make the warning of an executable stack an error",
		toggle: func(c *Command, on bool) { c.ErrorExecStack = on }},
	{Names: names{"--error-rwx-segments"}, Off: names{"--no-error-rwx-segments"}, Help: "Make the warning of such a segment an error",
		toggle: func(c *Command, on bool) { c.ErrorRWX = on }},
	{Names: names{"--warn-backrefs"}, Off: names{"--no-warn-backrefs"}, Help: "Warn if the link needs an archive that comes too early for GNU ld",
		toggle: func(c *Command, on bool) { c.WarnBackrefs = on }},
	{Names: names{"--no-warn-search-mismatch"}, Help: "Pass over a library for another architecture in silence",
		do: func(c *Command) { c.QuietSearch = true }},
	{Names: names{"--error-limit"}, Value: "COUNT", Help: "Print at most COUNT errors (default 20), or all for 0",
		parse: func(c *Command, v string) error { return setCount(&c.ErrorLimit, v, 0, maxCount) }},
	{Names: names{"--demangle"}, Off: names{"--no-demangle"}, Value: "[STYLE]", Help: "Show C++ and Rust names as in the source (default)",
		toggle: func(c *Command, on bool) { c.NoDemangle = !on }},
	{Names: names{"-t", "--trace"}, Help: "Print the name of each input",
		do: func(c *Command) { c.Trace = true }},
	{Names: names{"-y", "--trace-symbol"}, Value: "SYMBOL", Help: "Print each file that defines or refers to SYMBOL",
		text: func(c *Command, v string) { c.TraceSymbols = append(c.TraceSymbols, v) }},
	{Names: names{"--why-live"}, Value: "PATTERN", Help: "Print the references that keep each matching symbol",
		text: func(c *Command, v string) { c.WhyLive = append(c.WhyLive, v) }},
	{Names: names{"--why-extract"}, Value: "[FILE]", Help: "Print the reference that took each archive member",
		text: func(c *Command, v string) { c.WhyExtract = cmp.Or(v, "-") }},
	{Names: names{"-M", "--print-map"}, Help: "Print a map of the output",
		do: func(c *Command) { c.MapFile = "-" }},
	{Names: names{"-Map"}, Value: "FILE", Help: "Write that map to a file, or into a folder",
		text: func(c *Command, v string) { c.MapFile = v }},
	{Names: names{"--cref"}, Help: "List the files that use each symbol, in the map if there is one",
		do: func(c *Command) { c.Cref = true }},
	{Names: names{"--print-gc-sections"}, Off: names{"--no-print-gc-sections"}, Help: "List the sections that --gc-sections drops",
		toggle: func(c *Command, on bool) { c.PrintGC = on }},
	{Names: names{"--print-icf-sections"}, Off: names{"--no-print-icf-sections"}, Help: "List the sections that --icf folds",
		toggle: func(c *Command, on bool) { c.PrintICF = on }},
	{Names: names{"--print-memory-usage"}, Help: "Print how full each memory region is",
		do: func(c *Command) { c.PrintMemoryUsage = true }},
	{Names: names{"--stack-usage"}, Help: "Print the most stack that the program can use, and the path to it",
		do: func(c *Command) { c.StackUsage = true }},
	{Names: names{"--dependency-file"}, Value: "FILE", Help: "Write a make rule that lists every file read",
		text: func(c *Command, v string) { c.DependencyFile = v }},
}

// The limits on counts, far above any real use.
const (
	maxThreads = 1024
	maxCount   = 1 << 20
)

var linkerOptions = []Option{
	{Names: names{"--run"}, Value: "COMMAND...", Help: "Run a build so that its compilers link with mc-ld",
		parse: func(*Command, string) error { return errors.New("it must be the first argument") }},
	{Names: names{"--threads"}, Off: names{"--no-threads"}, Value: "[COUNT]", Help: "Use at most COUNT threads",
		parse: func(c *Command, v string) error {
			c.Threads = 0
			if v == "" {
				return nil
			}
			return setCount(&c.Threads, v, 1, maxThreads)
		},
		toggle: func(c *Command, _ bool) { c.Threads = 1 }},
	{Names: names{"--thread-count"}, Value: "COUNT", Help: "The same as --threads=COUNT",
		parse: func(c *Command, v string) error { return setCount(&c.Threads, v, 1, maxThreads) }},
	{Names: names{"--fork"}, Off: names{"--no-fork"}, Help: "Leave the freeing of memory to a task that outlives the link",
		toggle: func(c *Command, on bool) { c.NoFork = !on }},
	{Names: names{"-plugin"}, Value: "FILE", Help: "Name the compiler's plugin, for a linker that takes over objects of IR",
		text: func(c *Command, v string) { c.Plugin = v }},
	{Names: names{"--time", "--stats"}, Help: "Print the time that each phase took",
		do: func(c *Command) { c.Time = true }},
	{Names: names{"-v"}, Help: "Describe the output; as GNU ld or with no inputs, print the version",
		do: func(c *Command) { c.ShowVersion = true }},
	{Names: names{"--verbose"}, Value: "[LEVEL]", Help: "Describe the output; as GNU ld, print the default script and the inputs",
		do: func(c *Command) { c.Verbose = true }},
	{Names: names{"-V"}, Help: "Print the version and the emulations",
		do: func(c *Command) { c.Emulations = true }},
	{Names: names{"--version"}, Help: "Print the version, and exit",
		do: func(c *Command) { c.Query = Version }},
	{Names: names{"--dump-version"}, Help: "Print only the version's number, and exit",
		do: func(c *Command) { c.Query = DumpVersion }},
	{Names: names{"--print-sysroot"}, Help: "Print the sysroot, and exit",
		do: func(c *Command) { c.Query = Sysroot }},
	{Names: names{"--print-output-format"}, Help: "Print GNU's name for the output format, and exit",
		do: func(c *Command) { c.Query = OutputFormat }},
	{Names: names{"--help", "--target-help"}, Help: "Print this text, and exit; so does a lone -h",
		do: func(c *Command) { c.Query = Help }},
}
