// Package compile turns a module of the IR into a relocatable object.
//
// Text does it all in one call. A front end written in Go can skip the text: build an ir.Module, and give it to Module.
package compile

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"mc/lib/diag"
	"mc/lib/elffile"
	"mc/lib/ir"
	"mc/lib/target"
	"mc/mc-as/isa"
	"mc/mc-as/object"
)

// Options says how to compile. The zero Options makes code for an executable, position-independent or not.
type Options struct {
	// Target must agree with the module's, if that names one. If neither does, it is the host.
	Target *target.Target
	// PIC makes code that can also join a shared object. MELF code always can.
	PIC bool
	// RequireExports refuses a module that defines no global symbol.
	RequireExports bool
	// SplitSections gives each definition a section of its own, which a linker can drop.
	SplitSections bool
}

// Text compiles IR in text form, and returns the object file. An error that has a place is a *diag.Error.
func Text(source *diag.Source, options Options) ([]byte, error) {
	module, err := ir.Parse(source)
	if err != nil {
		return nil, err
	}
	return Module(module, options)
}

// Module verifies and compiles a module, which it does not change, and returns the object file.
func Module(module *ir.Module, options Options) ([]byte, error) {
	c, err := run(&compiler{module: module, options: options})
	if err != nil {
		return nil, err
	}
	return c.file.Bytes(), nil
}

// List writes what Module would put in the object as text for people to read.
func List(w io.Writer, module *ir.Module, options Options) error {
	c, err := run(&compiler{module: module, options: options})
	if err != nil {
		return err
	}
	return list(w, &c.file, c.set)
}

// ListSSA writes each function as the optimiser leaves it, in a form that may change.
func ListSSA(w io.Writer, module *ir.Module, options Options) error {
	c, err := run(&compiler{module: module, options: options, keepsSSA: true})
	if err != nil {
		return err
	}
	for _, f := range c.emitted {
		if _, err := io.WriteString(w, f.ssa); err != nil {
			return err
		}
	}
	return nil
}

// compiler holds one module on its way to an object.
type compiler struct {
	module   *ir.Module
	options  Options
	keepsSSA bool
	set      *isa.Set
	symbols
	funcs []function

	file object.File
	placer
	err error // the first fault in writing the object
}

var phases = []func(*compiler) error{
	(*compiler).chooseTarget,
	(*compiler).verify,
	(*compiler).numberSymbols, // the functions can now be worked on side by side
	(*compiler).compileFuncs,
	(*compiler).placeDefinitions, // every symbol has its section and offset
	(*compiler).relocate,
	(*compiler).describe,
}

func run(c *compiler) (*compiler, error) {
	for _, phase := range phases {
		if err := cmp.Or(phase(c), c.err); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *compiler) chooseTarget() error {
	asked, named, host := c.options.Target, c.module.Target, target.Host()
	if asked != nil && named != nil && *asked != *named {
		return c.module.Errorf(c.module.TargetPos, "this IR is for %s, not for %s", named, asked)
	}
	c.file.Target = *cmp.Or(asked, named, &host)
	c.set = sets[c.file.Target.Arch]
	c.file.Flags = c.set.Flags
	c.options.PIC = c.options.PIC || c.isMELF()
	return nil
}

func (c *compiler) isMELF() bool { return c.file.Target.OS == target.MELF }

func (c *compiler) verify() error {
	if err := c.module.Verify(c.file.Target.Arch); err != nil {
		return err
	}
	const message = "the IR defines nothing that another object can link to"
	switch {
	case !c.options.RequireExports || hasExports(c.module):
		return nil
	case c.module.Source == nil:
		return errors.New(message)
	}
	return errors.New(c.module.Source.Name + ": " + message)
}

func hasExports(m *ir.Module) bool {
	// A copy of a helper that every object carries is not what anyone links an object for.
	exports := func(d *ir.Decl) bool { return d.Global() && (!d.Comdat || !d.Hidden) }
	return slices.ContainsFunc(m.Data, func(d *ir.Data) bool { return exports(&d.Decl) }) ||
		slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return exports(&f.Decl) })
}

// fail notes a fault of a definition.
func (c *compiler) fail(d *ir.Decl, format string, args ...any) {
	if c.err == nil {
		c.err = c.module.Errorf(d.Pos, "$%s "+format, append([]any{d.Name}, args...)...)
	}
}

// describe adds the sections that tell other tools about the code.
func (c *compiler) describe() error {
	switch {
	case c.isMELF():
	case c.set.Entry == nil:
		c.addUnwindIndexes()
	default:
		c.addUnwindTables()
	}
	c.addLines()
	c.addStackRecords()
	c.addSection(&object.Section{Name: ".note.GNU-stack", Type: progbits})
	if c.set.Attributes != nil {
		c.addSection(&object.Section{Name: ".ARM.attributes", Type: elffile.SectionAttributes, Data: c.set.Attributes})
	}
	return nil
}
