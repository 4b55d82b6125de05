package driver

import (
	"os"
	"slices"
	"strings"

	"mc/lib/target"
	"mc/mc-ld/config"
	"mc/mc-ld/system"
)

// gnuDefaults completes a link as GNU ld would. It reads no configuration and adds no input.
func (d *driver) gnuDefaults() error {
	if err := d.refuseSizes("this link is plain ELF"); err != nil {
		return err
	}
	d.SystemDirs = d.gnuDirs
	if path := os.Getenv("LD_RUN_PATH"); path != "" && len(d.Rpaths) == 0 {
		d.Rpaths = strings.Split(path, ":")
	}
	if !slices.ContainsFunc(d.Inputs, func(in config.Input) bool { return namesFile(in) && !in.Binary }) {
		d.Arch, d.HasArch = d.defaultArch(), true // no input can tell
	}
	d.Trace = d.Trace || d.Verbose
	if d.ShowVersion || d.Emulations || d.Verbose {
		d.introduce()
	}
	return nil
}

// gnuDirs returns the folders searched after those of -L.
func (d *driver) gnuDirs(arch target.Arch) []string {
	if d.NoStdlib {
		return nil
	}
	return slices.Concat(d.DefaultDirs, system.LibraryDirs(d.Sysroot, arch))
}

// defaultArch returns the architecture of -m, or else of the triple that starts the command's name, or the host's.
func (d *driver) defaultArch() target.Arch {
	if d.HasArch {
		return d.Arch
	}
	cpu, _, _ := strings.Cut(d.name, "-")
	if arch, ok := target.ParseArch(cpu); ok {
		return arch
	}
	return target.Host().Arch
}
