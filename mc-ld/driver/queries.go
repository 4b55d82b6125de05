package driver

import (
	"fmt"
	"slices"

	"mc/lib/target"
	"mc/lib/version"
	"mc/mc-ld/arch"
	"mc/mc-ld/layout"
	"mc/mc-ld/options"
	"mc/mc-ld/startup"
)

// The banners. Meson and configure scripts want the word GNU. The kernel wants a first line that starts with
// "GNU ld" and ends with a version of binutils. libtool takes " 0." or " 1." anywhere for such a version, and too old.
const (
	ownBanner = program + " " + version.Number + " (mc toolchain, compatible with GNU ld)"
	gnuBanner = "GNU ld (" + program + ") 2.44\nThis is " + program + " v" + version.Number + " of the mc toolchain, standing in for GNU ld."
)

func (d *driver) println(text string) { fmt.Fprintln(d.out, text) }

func (d *driver) banner() string {
	if d.gnu {
		return gnuBanner
	}
	return ownBanner
}

// introduce prints what -v, -V and --verbose say before a link, or in place of one.
func (d *driver) introduce() {
	d.println(d.banner())
	if d.Emulations || d.Verbose && d.gnu {
		d.println("  Supported emulations:")
		for _, e := range options.Emulations {
			d.println("   " + e.Name)
		}
	}
	if d.Verbose && d.gnu {
		const rule = "=================================================="
		script := layout.DefaultScript(&d.Config, arch.For(d.defaultArch(), arch.Options{}))
		d.println("using internal linker script:\n" + rule + "\n" + script + "\n" + rule)
	}
}

// answer prints the answer to a query.
func (d *driver) answer() error {
	switch d.Query {
	case options.Help:
		fmt.Fprint(d.out, options.Usage(program))
	case options.Version:
		d.println(d.banner())
	case options.DumpVersion:
		d.println(version.Number)
	case options.Sysroot:
		if d.Sysroot != "" {
			d.println(d.Sysroot)
		}
	case options.OutputFormat:
		d.println(options.EmulationOf(d.defaultArch()).Format)
	case options.DumpConfig:
		settings, err := d.settings()
		if err != nil {
			return err
		}
		text, err := settings.Dump()
		fmt.Fprint(d.out, text)
		return err
	case options.SearchDirs:
		return d.printSearchDirs()
	}
	return nil
}

func (d *driver) printSearchDirs() error {
	survey, err := startup.Look(&d.Config)
	if err != nil {
		return err
	}
	var dirs []string
	if d.gnu && survey.Target.OS != target.MELF {
		dirs = d.gnuDirs(d.defaultArch())
	} else {
		settings, err := d.settings()
		if err != nil {
			return err
		}
		dirs = d.ownDirs(&settings, survey.Target, d.compilerDir(survey.Target))
	}
	for _, dir := range slices.Concat(d.userDirs(), dirs) {
		d.println(dir)
	}
	return nil
}
