package options

import (
	"cmp"
	"debug/elf"
	"fmt"
	"strings"

	"mc/mc-ld/config"
)

var symbolOptions = []Option{
	{Names: names{"-u", "--undefined"}, Value: "SYMBOL", Help: "Refer to SYMBOL, so that a library supplies it",
		text: func(c *Command, v string) { c.Undefined = append(c.Undefined, v) }},
	{Names: names{"--undefined-glob"}, Value: "PATTERN", Help: "Refer to each symbol that matches",
		text: func(c *Command, v string) { c.UndefinedGlobs = append(c.UndefinedGlobs, v) }},
	{Names: names{"--require-defined"}, Value: "SYMBOL", Help: "Refer to SYMBOL, and fail if nothing defines it",
		text: func(c *Command, v string) { c.RequireDefined = append(c.RequireDefined, v) }},
	{Names: names{"--defsym"}, Value: "SYMBOL=EXPRESSION", Help: "Define a symbol",
		parse: func(c *Command, v string) error {
			if !strings.Contains(v, "=") {
				return fmt.Errorf("'%s' is not SYMBOL=EXPRESSION", v)
			}
			c.add(config.Defsym, v)
			return nil
		}},
	{Names: names{"--wrap"}, Value: "SYMBOL", Help: "Send references to __wrap_SYMBOL, and __real_SYMBOL to SYMBOL",
		text: func(c *Command, v string) { c.Wrap = append(c.Wrap, v) }},
	{Names: names{"--allow-multiple-definition"}, Off: names{"--no-allow-multiple-definition"}, Help: "Let the first of several definitions win",
		toggle: func(c *Command, on bool) { c.MultipleDefs = on }},
	{Names: names{"--no-undefined"}, Help: "Report undefined symbols even in a shared object",
		do: func(c *Command) { c.ReportUndefined = config.Yes }},
	{Names: names{"--allow-shlib-undefined"}, Off: names{"--no-allow-shlib-undefined"}, Help: "Let input shared objects have undefined symbols",
		toggle: func(c *Command, on bool) { c.ReportShlibUndef = choice(!on) }},
	{Names: names{"--unresolved-symbols"}, Value: "METHOD", Help: "report-all, ignore-all, ignore-in-object-files or ignore-in-shared-libs",
		parse: func(c *Command, v string) error {
			i, err := oneOf(v, "report-all", "ignore-in-object-files", "ignore-in-shared-libs", "ignore-all")
			c.ReportUndefined, c.ReportShlibUndef = choice(i&1 == 0), choice(i&2 == 0)
			return err
		}},
	{Names: names{"--warn-unresolved-symbols"}, Off: names{"--error-unresolved-symbols"}, Help: "Make undefined symbols warnings",
		toggle: func(c *Command, on bool) { c.WarnUnresolved = on }},
	{Names: names{"--ignore-unresolved-symbol"}, Value: "SYMBOL", Help: "Let SYMBOL stay undefined",
		text: func(c *Command, v string) { c.IgnoreUnresolved = append(c.IgnoreUnresolved, v) }},
	{Names: names{"--warn-common"}, Off: names{"--no-warn-common"}, Help: "Warn when a common symbol meets another definition",
		toggle: func(c *Command, on bool) { c.WarnCommon = on }},
	{Names: names{"--sort-common"}, Value: "[ORDER]", Help: "Sort common symbols by alignment, descending or ascending",
		parse: func(c *Command, v string) error {
			return setWord(&c.SortCommon, cmp.Or(v, "descending"), "ascending", "descending")
		}},
	{Names: names{"--gnu-unique"}, Off: names{"--no-gnu-unique"}, Help: "Keep the binding STB_GNU_UNIQUE (default)",
		toggle: func(c *Command, on bool) { c.NoGNUUnique = !on }},
}

var dynamicOptions = []Option{
	{Names: names{"-I", "--dynamic-linker"}, Value: "PATH", Help: "Name the program's interpreter",
		text: func(c *Command, v string) { c.Interpreter, c.NoInterpreter = v, false }},
	{Names: names{"--no-dynamic-linker"}, Help: "Name no interpreter",
		do: func(c *Command) { c.Interpreter, c.NoInterpreter = "", true }},
	{Names: names{"-h", "--soname"}, Value: "NAME", Help: "Set the name by which programs depend on a shared object",
		text: func(c *Command, v string) { c.Soname = v }},
	{Names: names{"-rpath"}, Value: "DIR", Help: "Have the loader search DIR",
		text: func(c *Command, v string) { c.Rpaths = appendPaths(c.Rpaths, v) }},
	{Names: names{"-rpath-link"}, Value: "DIR", Help: "Search DIR for the dependencies of shared objects",
		text: func(c *Command, v string) { c.RpathLinks = appendPaths(c.RpathLinks, v) }},
	{Names: names{"--enable-new-dtags"}, Off: names{"--disable-new-dtags"}, Help: "Write DT_RUNPATH (default) instead of DT_RPATH",
		toggle: func(c *Command, on bool) { c.OldDtags = !on }},
	{Names: names{"--hash-style"}, Value: "STYLE", Help: "Write the hash table sysv, gnu or both (default)",
		parse: func(c *Command, v string) error {
			_, err := oneOf(v, "sysv", "gnu", "both")
			c.SysVHash, c.GNUHash = v != "gnu", v != "sysv"
			return err
		}},
	{Names: names{"-E", "--export-dynamic"}, Off: names{"--no-export-dynamic"}, Help: "Export every global symbol of an executable",
		toggle: func(c *Command, on bool) { c.ExportDynamic = on }},
	{Names: names{"--export-dynamic-symbol"}, Value: "PATTERN", Help: "Export the symbols that match, and let them be interposed",
		text: func(c *Command, v string) { c.ExportSymbols = append(c.ExportSymbols, v) }},
	{Names: names{"--export-dynamic-symbol-list"}, Value: "FILE", Help: "The same for each pattern in FILE",
		text: func(c *Command, v string) { c.ExportLists = append(c.ExportLists, v) }},
	{Names: names{"--dynamic-list"}, Value: "FILE", Help: "Export the listed symbols; a shared object binds the rest to itself",
		text: func(c *Command, v string) { c.DynamicLists = append(c.DynamicLists, v) }},
	{Names: names{"--dynamic-list-data"}, Help: "Put all data in the dynamic list",
		do: func(c *Command) { c.DynamicListData = true }},
	{Names: names{"--dynamic-list-cpp-new"}, Help: "Put C++'s new and delete in the dynamic list",
		do: func(c *Command) {
			c.DynamicListSymbols = append(c.DynamicListSymbols, "operator new*", "operator delete*")
		}},
	{Names: names{"--dynamic-list-cpp-typeinfo"}, Help: "Put C++'s type information in the dynamic list",
		do: func(c *Command) {
			c.DynamicListSymbols = append(c.DynamicListSymbols, "typeinfo name for*", "typeinfo for*")
		}},
	{Names: names{"--version-script"}, Value: "FILE", Help: "Read the versions of symbols, and which stay local",
		text: func(c *Command, v string) { c.VersionScripts = append(c.VersionScripts, v) }},
	{Names: names{"--undefined-version"}, Off: names{"--no-undefined-version"}, Help: "Let a version script name missing symbols (default)",
		toggle: func(c *Command, on bool) { c.NoUndefinedVersion = !on }},
	{Names: names{"--default-symver"}, Help: "Give exports without a version the soname as theirs",
		do: func(c *Command) { c.DefaultSymver = true }},
	{Names: names{"--exclude-libs"}, Value: "ARCHIVES", Help: "Export nothing from these archives, or from ALL",
		text: func(c *Command, v string) {
			c.ExcludeLibs = append(c.ExcludeLibs, strings.FieldsFunc(v, func(r rune) bool { return r == ',' || r == ':' })...)
		}},
	{Names: names{"-Bsymbolic"}, Help: "Bind a shared object's references to its own definitions",
		do: func(c *Command) { c.Symbolic = config.SymbolicAll }},
	{Names: names{"-Bsymbolic-functions"}, Help: "The same for functions only",
		do: func(c *Command) { c.Symbolic = config.SymbolicFunctions }},
	{Names: names{"-Bsymbolic-non-weak"}, Help: "The same for definitions that are not weak",
		do: func(c *Command) { c.Symbolic = config.SymbolicNonWeak }},
	{Names: names{"-Bsymbolic-non-weak-functions"}, Help: "The same for functions that are not weak",
		do: func(c *Command) { c.Symbolic = config.SymbolicNonWeakFunctions }},
	{Names: names{"-Bno-symbolic"}, Help: "Undo these",
		do: func(c *Command) { c.Symbolic = config.SymbolicNone }},
	{Names: names{"-Bgroup"}, Help: "Resolve symbols only within the object and its dependencies",
		do: func(c *Command) {
			c.Flags1 |= uint32(elf.DF_1_GROUP)
			c.ReportUndefined, c.ReportShlibUndef = config.Yes, config.Yes
		}},
	{Names: names{"-init"}, Value: "SYMBOL", Help: "Call SYMBOL on loading, instead of _init",
		text: func(c *Command, v string) { c.Init = v }},
	{Names: names{"-fini"}, Value: "SYMBOL", Help: "Call SYMBOL on unloading, instead of _fini",
		text: func(c *Command, v string) { c.Fini = v }},
	{Names: names{"-f", "--auxiliary"}, Value: "NAME", Help: "Add a DT_AUXILIARY entry",
		text: func(c *Command, v string) { c.Auxiliary = append(c.Auxiliary, v) }},
	{Names: names{"-F", "--filter"}, Value: "NAME", Help: "Add a DT_FILTER entry",
		text: func(c *Command, v string) { c.Filters = append(c.Filters, v) }},
	{Names: names{"--audit"}, Value: "NAME", Help: "Add NAME to DT_AUDIT",
		text: func(c *Command, v string) { c.Audit = appendPaths(c.Audit, v) }},
	{Names: names{"-P", "--depaudit"}, Value: "NAME", Help: "Add NAME to DT_DEPAUDIT",
		text: func(c *Command, v string) { c.DepAudit = appendPaths(c.DepAudit, v) }},
	{Names: names{"--pack-dyn-relocs"}, Value: "FORMAT", Help: "relr for -z pack-relative-relocs, or none",
		parse: func(c *Command, v string) error {
			_, err := oneOf(v, "none", "relr")
			c.PackRelative = v == "relr"
			return err
		}},
	{Names: names{"--spare-dynamic-tags"}, Value: "COUNT", Help: "Leave room in the dynamic section (default 5)",
		parse: func(c *Command, v string) error { return setCount(&c.SpareDynamicTags, v, 0, maxCount) }},
}
