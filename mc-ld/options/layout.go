package options

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mc/mc-ld/config"
)

var layoutOptions = []Option{
	{Names: names{"--gc-sections"}, Off: names{"--no-gc-sections"}, Help: "Drop the sections that nothing uses",
		toggle: func(c *Command, on bool) { c.GCSections = on }},
	{Names: names{"--gc-keep-exported"}, Help: "Count every visible global symbol as used",
		do: func(c *Command) { c.GCKeepExported = true }},
	{Names: names{"--icf"}, Value: "MODE", Help: "Fold identical code: none, safe or all",
		parse: func(c *Command, v string) error {
			i, err := oneOf(v, "none", "safe", "all")
			c.ICF = config.ICF(i)
			return err
		}},
	{Names: names{"-O"}, Value: "LEVEL", Help: "At 2 or more, store a string that ends another inside it",
		text: func(c *Command, v string) {
			level, _ := strconv.Atoi(v) // as in GNU ld, a word such as "s" means 0
			c.ShareTails = level >= 2
		}},
	{Names: names{"--keep-unique"}, Value: "SYMBOL", Help: "Never fold SYMBOL",
		text: func(c *Command, v string) { c.KeepUnique = append(c.KeepUnique, v) }},
	{Names: names{"--relax"}, Off: names{"--no-relax"}, Help: "Rewrite code into cheaper forms (default)",
		toggle: func(c *Command, on bool) { c.NoRelax = !on }},
	{Names: names{"--section-start"}, Value: "SECTION=ADDRESS", Help: "Put an output section at a hexadecimal address",
		parse: func(c *Command, v string) error {
			name, address, ok := strings.Cut(v, "=")
			if !ok || name == "" {
				return fmt.Errorf("'%s' is not SECTION=ADDRESS", v)
			}
			return setAddress(&c.SectionStarts, name, address)
		}},
	{Names: names{"-Ttext"}, Value: "ADDRESS", Help: "Put .text there",
		parse: func(c *Command, v string) error { return setAddress(&c.SectionStarts, ".text", v) }},
	{Names: names{"-Tdata"}, Value: "ADDRESS", Help: "Put .data there",
		parse: func(c *Command, v string) error { return setAddress(&c.SectionStarts, ".data", v) }},
	{Names: names{"-Tbss"}, Value: "ADDRESS", Help: "Put .bss there",
		parse: func(c *Command, v string) error { return setAddress(&c.SectionStarts, ".bss", v) }},
	{Names: names{"-Ttext-segment"}, Value: "ADDRESS", Help: "Start the first segment there",
		parse: func(c *Command, v string) error { return setAddress(&c.SegmentStarts, "text-segment", v) }},
	{Names: names{"-Trodata-segment"}, Value: "ADDRESS", Help: "Start the read-only data's segment there",
		parse: func(c *Command, v string) error { return setAddress(&c.SegmentStarts, "rodata-segment", v) }},
	{Names: names{"-Tldata-segment"}, Value: "ADDRESS", Help: "Start the large data's segment there",
		parse: func(c *Command, v string) error { return setAddress(&c.SegmentStarts, "ldata-segment", v) }},
	{Names: names{"--image-base"}, Value: "NUMBER", Help: "As -Ttext-segment, but decimal unless it starts with 0x",
		parse: func(c *Command, v string) error {
			base, err := number(v)
			if err != nil {
				return err
			}
			return setAddress(&c.SegmentStarts, "text-segment", strconv.FormatUint(base, 16))
		}},
	{Names: names{"-n", "--nmagic"}, Off: names{"--no-nmagic"}, Help: "Do not align segments to pages, and link statically",
		toggle: func(c *Command, on bool) { c.NMagic, c.state.Static = on, on || c.state.Static }},
	{Names: names{"-N", "--omagic"}, Off: names{"--no-omagic"}, Help: "As -n, and make code writable",
		toggle: func(c *Command, on bool) { c.OMagic, c.state.Static = on, on || c.state.Static }},
	{Names: names{"--rosegment"}, Off: names{"--no-rosegment"}, Help: "The same as -z separate-code",
		toggle: func(c *Command, on bool) { c.SeparateCode = choice(on) }},
	{Names: names{"--orphan-handling"}, Value: "MODE", Help: "For sections that a script omits: place, warn, error or discard",
		parse: func(c *Command, v string) error { return setWord(&c.Orphans, v, "place", "warn", "error", "discard") }},
	{Names: names{"--sort-section"}, Value: "KEY", Help: "Sort what each pattern matches by name or alignment",
		parse: func(c *Command, v string) error { return setWord(&c.SortSection, v, "name", "alignment") }},
	{Names: names{"--unique"}, Value: "[PATTERN]", Help: "Give each matching input section an output section of its own",
		parse: func(c *Command, v string) error {
			if v == "" {
				return errors.New("unrecognized without a value; name the sections, as in --unique=PATTERN")
			}
			c.UniqueSections = append(c.UniqueSections, v)
			return nil
		}},
	{Names: names{"--check-sections"}, Off: names{"--no-check-sections"}, Help: "Fail if sections overlap (default)",
		toggle: func(c *Command, on bool) { c.NoCheckSections = !on }},
	{Names: names{"--enable-non-contiguous-regions"}, Help: "Let a section that does not fit move on to a later match",
		do: func(c *Command) { c.NonContiguousMemory = true }},
}

var archOptions = []Option{
	{Names: names{"--fix-cortex-a53-843419"}, Off: names{"--no-fix-cortex-a53-843419"}, Value: "[METHOD]", Help: "AArch64: work round that erratum",
		parse: func(c *Command, v string) (err error) {
			c.Fix843419 = true
			if v != "" {
				_, err = oneOf(v, "full", "adr", "adrp")
			}
			return err
		},
		toggle: func(c *Command, _ bool) { c.Fix843419 = false }},
	{Names: names{"--fix-cortex-a53-835769"}, Off: names{"--no-fix-cortex-a53-835769"}, Help: "AArch64: work round that erratum",
		toggle: func(c *Command, on bool) { c.Fix835769 = on }},
	{Names: names{"--no-warn-mismatch"}, Help: "ARM: link objects whose attributes conflict",
		do: func(c *Command) { c.AllowMismatch = true }},
	{Names: names{"--pic-veneer"}, Help: "ARM: make every thunk position-independent",
		do: func(c *Command) { c.PICVeneer = true }},
	{Names: names{"--target1-rel"}, Off: names{"--target1-abs"}, Help: "ARM: make R_ARM_TARGET1 relative",
		toggle: func(c *Command, on bool) { c.Target1Rel = on }},
	{Names: names{"--target2"}, Value: "TYPE", Help: "ARM: make R_ARM_TARGET2 got-rel (default), rel or abs",
		parse: func(c *Command, v string) error {
			i, err := oneOf(v, "got-rel", "rel", "abs")
			c.Target2 = [...]string{"", "rel", "abs"}[i]
			return err
		}},
}
