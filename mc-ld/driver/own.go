package driver

import (
	"slices"

	"mc/lib/root"
	"mc/lib/target"
	"mc/mc-ld/conf"
	"mc/mc-ld/config"
	"mc/mc-ld/startup"
	"mc/mc-ld/system"
)

// ownDefaults completes a link that no compiler driver has prepared: it is static unless something asks otherwise,
// the order of its libraries does not matter, and a whole program gets its start files.
func (d *driver) ownDefaults() error {
	settings, err := d.settings()
	if err != nil {
		return err
	}
	survey, err := startup.Look(&d.Config)
	if err != nil {
		return err
	}
	t := survey.Target
	if survey.HasTarget {
		d.Arch, d.HasArch = t.Arch, true
	}
	dynamic := d.Dynamic || d.PIC() || d.Interpreter != "" || survey.SharedObject != ""
	if err := d.checkMode(&survey, dynamic); err != nil {
		return err
	}
	for i := range d.Inputs {
		in := &d.Inputs[i]
		in.Static = in.Kind == config.Library && (in.Static || d.Static || !dynamic)
	}
	d.LookBack, d.Summary = true, d.ShowVersion || d.Verbose
	if d.Emulations {
		d.introduce()
	}
	compilerDir := d.compilerDir(t)
	dirs := d.ownDirs(&settings, t, compilerDir)
	d.SystemDirs = func(target.Arch) []string { return dirs }
	if d.Kind == config.Relocatable {
		return nil
	}

	scripted := d.DefaultScript != "" || slices.ContainsFunc(d.Inputs, func(in config.Input) bool { return in.Kind == config.Script })
	d.RequireEntry = d.Kind != config.Shared && !scripted
	form := startup.LowLevel
	if d.RequireEntry && d.Entry == "" && !d.NoStdlib {
		if form, err = survey.Classify(); err != nil {
			return err
		}
	}
	var plan startup.Plan
	own := root.TargetDir(settings.Root, t)
	libc, hosted := startup.NamedCLibrary(d.Inputs)
	hosted = hosted && t.OS == target.Linux && (form != startup.LowLevel || d.Kind == config.Shared && !d.NoStdlib)
	if hosted {
		host, err := startup.FindHosted(libc, slices.Concat(d.userDirs(), dirs), t.Arch, compilerDir)
		if err != nil {
			return err
		}
		dirs = slices.Insert(dirs, 0, host.Library.Dir) // so that musl's libc comes with musl's libm
		if form != startup.LowLevel {
			plan.AddCStart(&d.Config, host)
		}
		if form == startup.Model {
			plan.AddModelMain(own)
		}
		plan.AddCSupport(&d.Config, host)
	} else if form != startup.LowLevel {
		plan.AddOwn(own, form)
	}
	plan.AddRuntime(own)
	return plan.Apply(&d.Config)
}

// settings returns the system root and its library path.
func (d *driver) settings() (conf.Settings, error) { return conf.Choose(d.Root, d.NoConfig) }

func (d *driver) compilerDir(t target.Target) string {
	if t.OS == target.MELF {
		return ""
	}
	return system.CompilerDir(d.Sysroot, t.Arch)
}

// userDirs returns the folders of -L.
func (d *driver) userDirs() []string {
	dirs := make([]string, len(d.SearchDirs))
	for i, dir := range d.SearchDirs {
		dirs[i] = d.InSysroot(dir)
	}
	return dirs
}

// ownDirs returns the folders searched after those of -L: the root's, and then for plain ELF the system's.
func (d *driver) ownDirs(settings *conf.Settings, t target.Target, compilerDir string) []string {
	if d.NoStdlib {
		return nil
	}
	dirs := settings.LibraryDirs(t)
	if t.OS == target.MELF {
		return dirs
	}
	hostDirs := d.gnuDirs(t.Arch)
	// With the root at /usr, its lib must not get ahead of the architecture's own folders.
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return slices.Contains(hostDirs, dir) })
	if compilerDir != "" {
		dirs = append(dirs, compilerDir)
	}
	return append(dirs, hostDirs...)
}
