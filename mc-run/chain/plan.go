package chain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"mc/lib/mem"
	"mc/lib/output"
	"mc/lib/target"
)

// scratch stands for the temporary folder in the words of a plan. No real path or argument can hold it.
const scratch = "\x00"

// command is a program and its arguments.
type command []string

// stage is a command in a pipeline.
type stage struct {
	command
	passes string // if its standard output is wanted, a name for that
}

// Plan is the commands of a build.
type Plan struct {
	dir       string    // where they run
	folder    string    // to be made for the output
	pipelines [][]stage // one for each source
	combine   command   // makes the output of the objects, unless a pipeline does
	draft     string    // where the output is made, if it cannot be made in its place

	// The rest is for running the product. Its paths start at the current folder.
	Product     string
	LibraryDirs []string
	Sysroot     string
}

// Plan returns the commands that do the build with the toolchain installed in tree.
func (b *Build) Plan(tree string) (*Plan, error) {
	if err := b.checkOutput(); err != nil {
		return nil, err
	}
	if sysroot := Under(b.Dir, b.Sysroot); sysroot != "" && b.Linker == "" {
		if _, err := os.Stat(sysroot); err != nil {
			return nil, mem.CannotOpen("the sysroot "+sysroot, err)
		}
	}
	tool := func(name string) string { return filepath.Join(tree, "bin", name) }
	out := Operand(cmp.Or(b.Out, scratch+"/program"))
	p := &Plan{dir: b.Dir, Product: out, Sysroot: Under(b.Dir, b.Sysroot)}
	if b.Out != "" {
		p.Product = Under(b.Dir, b.Out)
		if filepath.Dir(b.Out) != "." {
			p.folder = Operand(filepath.Dir(p.Product))
		}
	}
	// A plain ELF product of mc-ld's has a run path. IR may name a target that is not known here.
	if b.Target.OS == target.MELF || b.Linker != "" || !b.HasTarget && slices.ContainsFunc(b.Inputs, isIR) {
		for _, dir := range b.sharedDirs() {
			p.LibraryDirs = append(p.LibraryDirs, Under(b.Dir, dir))
		}
	}

	var objects []string
	taken := map[string]bool{}
	for _, input := range b.Inputs {
		if !IsSource(input) {
			objects = append(objects, Operand(input))
			continue
		}
		stem := Stem(input)
		for n := 2; taken[stem]; n++ {
			stem = Stem(input) + "-" + strconv.Itoa(n)
		}
		taken[stem] = true
		object := scratch + "/" + stem + ".o"
		objects = append(objects, object)
		p.pipelines = append(p.pipelines, b.compile(tool, Operand(input), stem, object))
	}

	link := func(out string) command {
		return slices.Concat(command{tool("mc-ld"), "-o", out}, b.linkArgs(objects), b.expand(out, objects))
	}
	switch {
	case b.Linker != "":
		p.combine = (command{b.Linker})
		if b.Linker == "mc-ld" || b.Linker == "ld.mc" {
			p.combine[0] = tool(b.Linker)
		}
		p.combine = append(p.combine, b.expand(out, objects)...)
	case b.Kind == Archive: // an old archive would keep members that are no longer wanted
		p.draft = scratch + "/program"
		p.combine = slices.Concat(command{tool("mc-ar"), "qcs", p.draft}, objects)
	case len(b.Inputs) > 1 || len(p.pipelines) == 0 || len(b.LinkerArgs) > 0:
		p.combine = link(out)
	case b.Kind == Object:
		p.pipelines[0] = b.compile(tool, Operand(b.Inputs[0]), Stem(b.Inputs[0]), out)
	default:
		objects[0] = "-"
		p.pipelines[0] = b.wholePipeline(tool, link, out)
	}
	return p, nil
}

// wholePipeline takes a lone source to its executable. Starting the tools takes longer than their work, and in one
// pipeline they start together, which takes hello from 29 ms to 18. link must read its object from standard input.
func (b *Build) wholePipeline(tool func(string) string, link func(out string) command, out string) []stage {
	last := stage{command: link(out)}
	if b.Out == "" {
		last = stage{link("-"), "program"}
	}
	source := Operand(b.Inputs[0])
	name := source
	if name == "-" {
		name = "<stdin>"
	}
	last.command = append(last.command, "--stdin-name="+name)
	return append(b.compile(tool, source, Stem(b.Inputs[0]), "-"), last)
}

// checkOutput refuses an output that would replace something that the user wrote.
func (b *Build) checkOutput() error {
	if b.Out == "" {
		return nil
	}
	out := Under(b.Dir, b.Out)
	if b.Out == "-" {
		return errors.New("the output cannot be standard output; name a file")
	}
	if IsSource(b.Out) || filepath.Ext(b.Out) == ".toml" {
		return fmt.Errorf("the output %s has the name of a source", out)
	}
	if old, err := os.Stat(out); err == nil && old.IsDir() {
		return fmt.Errorf("the output %s is a folder", out)
	}
	inputs := slices.Concat(b.Inputs, b.Libraries)
	for i := range inputs {
		inputs[i] = Under(b.Dir, inputs[i])
	}
	return output.Spare(out, inputs...)
}

// compile returns the pipeline that makes a source's object, which is "-" for standard output.
func (b *Build) compile(tool func(string) string, source, stem, object string) []stage {
	lower, assemble := command{tool("mc-lower")}, stage{command: command{tool("mc-as"), "-o", object}}
	if object == "-" {
		assemble.passes = stem + ".o"
	}
	if b.Kind == Shared {
		assemble.command = append(assemble.command, "--pic")
	}
	var targetArgs []string
	if b.HasTarget {
		targetArgs = []string{"--target", b.Target.String()}
	}
	if isIR(source) {
		assemble.command = slices.Concat(assemble.command, targetArgs, command{source})
		return []stage{assemble}
	}
	lower = append(lower, targetArgs...)
	if b.Debug {
		lower = append(lower, "-g")
	}
	for _, dir := range b.IncludeDirs {
		lower = append(lower, "-I", dir)
	}
	for _, setting := range b.Settings {
		lower = append(lower, "--cfg", setting)
	}
	return []stage{{append(lower, source), stem + ".ir"}, assemble}
}
