package options

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"mc/mc-ld/config"
)

var inputOptions = []Option{
	{Names: names{"-l", "--library"}, Value: "NAME", Help: "Link libNAME.so or libNAME.a, or with -l:FILE that file",
		text: func(c *Command, v string) { c.add(config.Library, v) }},
	{Names: names{"-L", "--library-path"}, Value: "DIR", Help: "Search DIR for libraries and scripts",
		text: func(c *Command, v string) { c.SearchDirs = append(c.SearchDirs, v) }},
	{Names: names{"-z"}, Value: "KEYWORD", Help: "Apply one of the keywords listed below",
		parse: (*Command).keyword},
	{Names: names{"-m"}, Value: "EMULATION", Help: "Link for that architecture, with GNU ld's defaults",
		parse: func(c *Command, v string) error {
			for _, e := range Emulations {
				if e.Name == v {
					c.Arch, c.HasArch, c.Emulation = e.Arch, true, true
					return nil
				}
			}
			return fmt.Errorf("unrecognized emulation '%s'; -V lists them", v)
		}},
	{Names: names{"--as-needed"}, Off: names{"--no-as-needed"}, Help: "Depend on the shared objects that follow only if they are used",
		toggle: func(c *Command, on bool) { c.state.AsNeeded = on }},
	{Names: names{"--whole-archive"}, Off: names{"--no-whole-archive"}, Help: "Take every member of the archives that follow",
		toggle: func(c *Command, on bool) { c.state.WholeArchive = on }},
	{Names: names{"-Bstatic", "-dn", "-non_shared"}, Off: names{"-Bdynamic", "-dy", "-call_shared"}, Help: "Let the -l options that follow find only archives",
		toggle: func(c *Command, on bool) { c.state.Static = on }},
	{Names: names{"--static"}, Help: "Let every -l find only archives; as GNU ld, the same as -Bstatic",
		do: func(c *Command) { c.state.Static, c.Static = true, true }},
	{Names: names{"-a"}, Value: "KIND", Help: "-Bstatic for archive; -Bdynamic for shared or default",
		parse: func(c *Command, v string) error {
			i, err := oneOf(v, "archive", "shared", "default")
			c.state.Static = i == 0
			return err
		}},
	{Names: names{"--copy-dt-needed-entries", "--add-needed"}, Off: names{"--no-copy-dt-needed-entries", "--no-add-needed"},
		Help:   "Also use the dependencies of the shared objects that follow",
		toggle: func(c *Command, on bool) { c.state.CopyNeeded = on }},
	{Names: names{"-b", "--format"}, Value: "FORMAT", Help: "Read the files that follow as binary, or as ELF again",
		parse: func(c *Command, v string) error {
			c.state.Binary = v == "binary"
			if _, ok := archOfFormat(v); ok {
				return nil
			}
			_, err := oneOf(v, "binary", "elf", "default")
			return err
		}},
	{Names: names{"--stdin-name"}, Value: "NAME", Help: "Call the input that comes from standard input NAME",
		text: func(c *Command, v string) { c.StdinName = v }},
	{Names: names{"--push-state"}, Help: "Save the options that apply to the inputs that follow",
		do: func(c *Command) { c.pushed = append(c.pushed, c.state) }},
	{Names: names{"--pop-state"}, Help: "Restore what --push-state saved",
		parse: func(c *Command, _ string) error {
			last := len(c.pushed) - 1
			if last < 0 {
				return errors.New("there is no --push-state before it")
			}
			c.pushed[last].Lazy = c.state.Lazy
			c.state, c.pushed = c.pushed[last], c.pushed[:last]
			return nil
		}},
	{Names: names{"-(", "--start-group"}, Help: "Search the archives up to --end-group repeatedly",
		do: func(c *Command) { c.groups++; c.add(config.StartGroup, "") }},
	{Names: names{"-)", "--end-group"}, Help: "End a group",
		parse: func(c *Command, _ string) error {
			if c.groups == 0 {
				return errors.New("there is no --start-group before it")
			}
			c.groups--
			c.add(config.EndGroup, "")
			return nil
		}},
	{Names: names{"--start-lib"}, Help: "Treat the objects up to --end-lib as members of an archive",
		parse: func(c *Command, _ string) error {
			if c.state.Lazy {
				return errors.New("the one before it has no --end-lib")
			}
			c.state.Lazy = true
			return nil
		}},
	{Names: names{"--end-lib"}, Help: "End such a list",
		parse: func(c *Command, _ string) error {
			if !c.state.Lazy {
				return errors.New("there is no --start-lib before it")
			}
			c.state.Lazy = false
			return nil
		}},
	{Names: names{"-T", "--script"}, Value: "FILE", Help: "Read a linker script in place of the default one",
		text: func(c *Command, v string) { c.add(config.Script, v) }},
	{Names: names{"-dT", "--default-script"}, Value: "FILE", Help: "Read that script if there is no -T",
		text: func(c *Command, v string) { c.DefaultScript = v }},
	{Names: names{"-R", "--just-symbols"}, Value: "FILE", Help: "Take only the addresses of FILE's symbols; for a folder, -rpath",
		text: func(c *Command, v string) {
			if info, err := os.Stat(v); err == nil && !info.IsDir() {
				c.JustSymbols = append(c.JustSymbols, v)
			} else {
				c.Rpaths = appendPaths(c.Rpaths, v)
			}
		}},
	{Names: names{"--sysroot"}, Value: "DIR", Help: "Find the target's system libraries under DIR",
		text: func(c *Command, v string) { c.Sysroot = v }},
	{Names: names{"-Y"}, Value: "DIRS", Help: "Search DIRS ahead of the system's folders",
		text: func(c *Command, v string) { c.DefaultDirs = appendPaths(c.DefaultDirs, strings.TrimPrefix(v, "P,")) }},
	{Names: names{"-nostdlib"}, Help: "Search only the folders of -L, and add no start files",
		do: func(c *Command) { c.NoStdlib, c.NoScriptDirs = true, true }},
}
