package options

import (
	"debug/elf"

	"mc/mc-ld/config"
)

// The bits of GNU_PROPERTY_X86_ISA_1_NEEDED.
const (
	isaBaseline = 1 << iota
	isaV2
	isaV3
	isaV4
)

var keywords = []Option{
	{Names: names{"now"}, Off: names{"lazy"}, Help: "Bind every symbol when the program starts",
		toggle: func(c *Command, on bool) { c.BindNow = on }},
	{Names: names{"relro"}, Off: names{"norelro"}, Help: "Make relocated constants read-only (default)",
		toggle: func(c *Command, on bool) { c.NoRelro = !on }},
	{Names: names{"execstack"}, Off: names{"noexecstack"}, Help: "Make the stack executable, whatever the inputs say",
		toggle: func(c *Command, on bool) { c.ExecStack = choice(on) }},
	{Names: names{"defs"}, Off: names{"undefs"}, Help: "The same as --no-undefined",
		toggle: func(c *Command, on bool) { c.ReportUndefined = choice(on) }},
	{Names: names{"muldefs"}, Help: "The same as --allow-multiple-definition",
		do: func(c *Command) { c.MultipleDefs = true }},
	{Names: names{"text"}, Off: names{"notext", "textoff"}, Help: "Refuse dynamic relocations in read-only sections",
		toggle: func(c *Command, on bool) { c.TextRelocs = choice(!on) }},
	{Names: names{"copyreloc"}, Off: names{"nocopyreloc"}, Help: "Allow copy relocations (default)",
		toggle: func(c *Command, on bool) { c.NoCopyReloc = !on }},
	{Names: names{"pack-relative-relocs"}, Off: names{"nopack-relative-relocs"}, Help: "Pack relative relocations into DT_RELR",
		toggle: func(c *Command, on bool) { c.PackRelative = on }},
	{Names: names{"dynamic-undefined-weak"}, Off: names{"nodynamic-undefined-weak"}, Help: "Leave undefined weak symbols to the loader",
		toggle: func(c *Command, on bool) { c.DynamicUndefWeak = choice(on) }},
	{Names: names{"separate-code"}, Off: names{"noseparate-code"}, Help: "Give code pages of its own",
		toggle: func(c *Command, on bool) { c.SeparateCode, c.SeparateSegments = choice(on), false }},
	{Names: names{"separate-loadable-segments"}, Help: "Give every loadable segment file pages of its own",
		do: func(c *Command) { c.SeparateCode, c.SeparateSegments = choice(true), true }},
	{Names: names{"max-page-size"}, Value: "SIZE", Help: "Align segments for pages up to this size",
		parse: func(c *Command, v string) error { return setPageSize(&c.MaxPageSize, v) }},
	{Names: names{"common-page-size"}, Value: "SIZE", Help: "Lay segments out for pages of this size",
		parse: func(c *Command, v string) error { return setPageSize(&c.CommonPageSize, v) }},
	{Names: names{"stack-size"}, Value: "SIZE", Help: "Record a size in PT_GNU_STACK",
		parse: func(c *Command, v string) (err error) { c.StackSize, err = number(v); return err }},
	{Names: names{"start-stop-gc"}, Off: names{"nostart-stop-gc"}, Help: "Do not let __start_ and __stop_ symbols keep their sections",
		toggle: func(c *Command, on bool) { c.StartStopGC = on }},
	{Names: names{"start-stop-visibility"}, Value: "KIND", Help: "Make those symbols default, internal, hidden or protected",
		parse: func(c *Command, v string) error {
			return setWord(&c.StartStopVisibility, v, "default", "internal", "hidden", "protected")
		}},
	{Names: names{"keep-text-section-prefix"}, Off: names{"nokeep-text-section-prefix"}, Help: "Keep .text.hot, .text.unlikely and their kin apart",
		toggle: func(c *Command, on bool) { c.KeepTextPrefix = on }},
	{Names: names{"origin"}, Help: "Mark the output as using $ORIGIN",
		do: func(c *Command) { c.Flags |= uint32(elf.DF_ORIGIN); c.Flags1 |= uint32(elf.DF_1_ORIGIN) }},
	{Names: names{"global"}, Help: "Offer its symbols to objects loaded later",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_GLOBAL) }},
	{Names: names{"globalaudit"}, Help: "Ask for global auditing",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_GLOBAUDIT) }},
	{Names: names{"initfirst"}, Help: "Initialize it before other objects",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_INITFIRST) }},
	{Names: names{"interpose"}, Help: "Put its symbols ahead of all but the executable's",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_INTERPOSE) }},
	{Names: names{"loadfltr"}, Help: "Load its filters at once",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_LOADFLTR) }},
	{Names: names{"nodefaultlib"}, Help: "Keep the loader out of its default folders",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_NODEFLIB) }},
	{Names: names{"nodelete"}, Help: "Never unload it",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_NODELETE) }},
	{Names: names{"nodlopen"}, Help: "Keep it from dlopen",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_NOOPEN) }},
	{Names: names{"nodump"}, Help: "Keep it from dldump",
		do: func(c *Command) { c.Flags1 |= uint32(elf.DF_1_NODUMP) }},
	{Names: names{"ibt", "force-ibt"}, Help: "x86: mark the output for indirect branch tracking",
		do: func(c *Command) { c.ForceIBT = true }},
	{Names: names{"ibtplt"}, Help: "x86: start PLT entries with landing pads",
		do: func(c *Command) { c.IBTPLT = true }},
	{Names: names{"shstk"}, Help: "x86: mark the output for shadow stacks",
		do: func(c *Command) { c.ForceSS = true }},
	{Names: names{"cet-report"}, Value: "LEVEL", Help: "x86: for inputs without those marks, none, warning or error",
		parse: func(c *Command, v string) error { return setSeverity(&c.CETReport, v) }},
	{Names: names{"x86-64-baseline"}, Help: "x86: mark the output as needing that level",
		do: func(c *Command) { c.ISANeeded |= isaBaseline }},
	{Names: names{"x86-64-v2"}, Help: "Likewise", do: func(c *Command) { c.ISANeeded |= isaV2 }},
	{Names: names{"x86-64-v3"}, Help: "Likewise", do: func(c *Command) { c.ISANeeded |= isaV3 }},
	{Names: names{"x86-64-v4"}, Help: "Likewise", do: func(c *Command) { c.ISANeeded |= isaV4 }},
	{Names: names{"force-bti"}, Help: "AArch64: mark the output for branch target identification",
		do: func(c *Command) { c.ForceBTI = true }},
	{Names: names{"bti-report"}, Value: "[LEVEL]", Help: "AArch64: for inputs without that mark, none, warning or error",
		parse: func(c *Command, v string) error {
			if v == "" {
				c.BTIReport = config.Warn
				return nil
			}
			return setSeverity(&c.BTIReport, v)
		}},
	{Names: names{"pac-plt"}, Help: "AArch64: authenticate pointers in the PLT",
		do: func(c *Command) { c.PACPLT = true }},
}
