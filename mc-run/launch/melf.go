package launch

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"mc/lib/root"
	"mc/lib/target"
	"mc/mc-ld/conf"
	"mc/mc-run/loader"
)

// startMELF binds a MELF program into a plain executable, and runs that.
func (p *process) startMELF(data []byte) error {
	tree, err := root.Find()
	if err != nil {
		return err
	}
	t := target.Target{Arch: p.arch, OS: target.MELF}
	options := loader.Options{
		Name: p.Name, Steps: math.MaxUint64, PageSize: uint64(os.Getpagesize()),
		LibraryDirs: func() ([]string, error) {
			settings, err := conf.Choose(p.SystemRoot, p.NoConfig)
			return slices.Concat(p.LibraryDirs, settings.LibraryDirs(t)), err
		},
	}
	if p.HasSteps {
		options.Steps = p.Steps
	}
	if options.Starter, err = os.ReadFile(filepath.Join(root.TargetDir(tree, t), "loader")); err != nil {
		return fmt.Errorf("the toolchain is not fully installed: %w", err)
	}
	image, err := loader.Bind(data, options)
	if err != nil {
		return err
	}
	if err := p.hold(image.Write); err != nil {
		return err
	}
	p.keepOpen() // the starter maps the libraries from it, and closes it
	return p.exec()
}
