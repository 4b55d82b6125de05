package options

import (
	"errors"
	"fmt"

	"mc/mc-ld/config"
)

var outputOptions = []Option{
	{Names: names{"-o", "--output"}, Value: "FILE", Help: "Write FILE instead of a.out",
		parse: func(c *Command, v string) error {
			c.Output = v
			if v == "" {
				return errors.New("the name is empty")
			}
			return nil
		}},
	{Names: names{"--shared", "-Bshareable"}, Help: "Write a shared object",
		parse: func(c *Command, _ string) error { return c.setKind(config.Shared) }},
	{Names: names{"-pie", "--pic-executable"}, Off: names{"-no-pie", "--no-pic-executable"}, Help: "Write a position-independent executable",
		parse: func(c *Command, _ string) error { return c.setKind(config.PIE) },
		toggle: func(c *Command, _ bool) {
			if c.Kind == config.PIE {
				c.Kind = config.Executable
			}
		}},
	{Names: names{"-r", "-i", "-Ur", "--relocatable"}, Help: "Write an object for a later link",
		parse: func(c *Command, _ string) error { return c.setKind(config.Relocatable) }},
	{Names: names{"--dynamic"}, Help: "Write an executable that may use shared objects",
		do: func(c *Command) { c.Dynamic = true }},
	{Names: names{"--oformat"}, Value: "FORMAT", Help: "Write binary, ihex or a named ELF format",
		parse: func(c *Command, v string) error {
			c.HasFormat = true
			if arch, ok := archOfFormat(v); ok {
				c.Format, c.Arch, c.HasArch = config.ELF, arch, true
				return nil
			}
			i, err := oneOf(v, "elf", "binary", "ihex")
			c.Format = config.Format(i)
			return err
		}},
	{Names: names{"--output-binary"}, Value: "FILE", Help: "Also write the loaded bytes as a raw image",
		text: func(c *Command, v string) { c.Images = append(c.Images, config.Image{Path: v, Format: config.Binary}) }},
	{Names: names{"--output-ihex"}, Value: "FILE", Help: "Also write the loaded bytes as Intel HEX",
		text: func(c *Command, v string) {
			c.Images = append(c.Images, config.Image{Path: v, Format: config.IntelHex})
		}},
	{Names: names{"-e", "--entry"}, Value: "SYMBOL", Help: "Start the program at a symbol or an address",
		text: func(c *Command, v string) { c.Entry = v }},
	{Names: names{"--build-id"}, Off: names{"--no-build-id"}, Value: "[STYLE]", Help: "Add a build ID: fast, md5, sha1, sha256, uuid, 0xHEX or none",
		parse:  func(c *Command, v string) (err error) { c.BuildID, err = buildID(v); return err },
		toggle: func(c *Command, _ bool) { c.BuildID = config.BuildID{} }},
	{Names: names{"--package-metadata"}, Value: "[JSON]", Help: "Add a note that names the package",
		text: func(c *Command, v string) { c.Metadata = unescapeMetadata(v) }},
	{Names: names{"--eh-frame-hdr"}, Off: names{"--no-eh-frame-hdr"}, Help: "Add the index that unwinders search",
		toggle: func(c *Command, on bool) { c.EHFrameHdr = on }},
	{Names: names{"-q", "--emit-relocs"}, Help: "Keep relocations in a final output",
		do: func(c *Command) { c.EmitRelocs = true }},
	{Names: names{"-s", "--strip-all"}, Help: "Leave out the symbol table and debug information",
		do: func(c *Command) { c.StripAll, c.StripDebug = true, true }},
	{Names: names{"-S", "--strip-debug"}, Help: "Leave out debug information",
		do: func(c *Command) { c.StripAll, c.StripDebug = false, true }},
	{Names: names{"-x", "--discard-all"}, Help: "Leave out local symbols",
		do: func(c *Command) { c.Discard = config.DiscardAll }},
	{Names: names{"-X", "--discard-locals"}, Help: "Leave out temporary local symbols",
		do: func(c *Command) { c.Discard = config.DiscardTemporary }},
	{Names: names{"--discard-none"}, Help: "Keep every local symbol",
		do: func(c *Command) { c.Discard = config.DiscardNone }},
	{Names: names{"--retain-symbols-file"}, Value: "FILE", Help: "Keep only the symbols that FILE lists",
		text: func(c *Command, v string) { c.RetainFile = v }},
	{Names: names{"--compress-debug-sections"}, Value: "METHOD", Help: "Use none, zlib, zlib-gabi, zlib-gnu or zstd",
		parse: func(c *Command, v string) error {
			i, err := oneOf(v, "none", "zlib", "zlib-gabi", "zlib-gnu", "zstd")
			c.Compress = [...]string{"", "zlib", "zlib", "zlib-gnu", "zstd"}[i]
			return err
		}},
	{Names: names{"-d", "-dc", "-dp", "--define-common"}, Off: names{"--no-define-common"}, Help: "Give common symbols space even with -r",
		toggle: func(c *Command, on bool) { c.DefineCommon = choice(on) }},
	{Names: names{"--force-group-allocation"}, Help: "Dissolve section groups even with -r",
		do: func(c *Command) { c.ResolveGroup = true }},
	{Names: names{"--noinhibit-exec"}, Help: "Write the output in spite of errors, where that is possible",
		do: func(c *Command) { c.NoInhibitExec = true }},
}

var melfOptions = []Option{
	{Names: names{"--stack-size"}, Value: "SIZE", Help: "Fix the stack's size, a multiple of 16 (default 1M)",
		parse: func(c *Command, v string) error {
			err := c.Stack.set(v)
			if err == nil && (c.Stack.Bytes == 0 || c.Stack.Bytes%16 != 0) {
				return fmt.Errorf("%s is not a positive multiple of 16 bytes", v)
			}
			return err
		}},
	{Names: names{"--heap-size"}, Value: "SIZE", Help: "Set the heap's initial size (default 1M)",
		parse: func(c *Command, v string) error { return c.Heap.set(v) }},
	{Names: names{"--heap-limit"}, Value: "SIZE", Help: "Set the size that the heap never passes (default 1M)",
		parse: func(c *Command, v string) error { return c.HeapLimit.set(v) }},
	{Names: names{"--no-heap"}, Help: "Give the program no heap",
		do: func(c *Command) { c.NoHeap = true }},
	{Names: names{"--sys-root"}, Value: "DIR", Help: "Use DIR as the toolchain's root, and read no configuration",
		parse: func(c *Command, v string) error {
			c.Root = v
			if v == "" {
				return errors.New("the folder's name is empty")
			}
			return nil
		}},
	{Names: names{"--no-config"}, Help: "Read no mc-ld.conf",
		do: func(c *Command) { c.NoConfig = true }},
	{Names: names{"--dump-config"}, Help: "Print the configuration in force, and exit",
		do: func(c *Command) { c.Query = DumpConfig }},
	{Names: names{"--print-search-dirs"}, Help: "Print the folders that -l searches, and exit",
		do: func(c *Command) { c.Query = SearchDirs }},
}
