package chain

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"mc/lib/target"
)

// scratch stands for the temporary folder in the words of a plan. No real path or argument can hold it.
const scratch = "\x00"

// command is a program and its arguments.
type command []string

// Plan is the commands of a build.
type Plan struct {
	dir      string      // where they run
	folder   string      // to be made for the output
	compiles [][]command // for each source, those that make its object
	combine  command     // makes the output of the objects, unless one of them is the output
	draft    string      // where the output is made, if it cannot be made in its place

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
	tool := func(name string) string { return filepath.Join(tree, "bin", name) }
	out := Operand(cmp.Or(b.Out, scratch+"/program"))
	p := &Plan{dir: b.Dir, Product: out, Sysroot: Under(b.Dir, b.Sysroot)}
	if b.Out != "" {
		if p.Product = Under(b.Dir, b.Out); filepath.Dir(b.Out) != "." {
			p.folder = Operand(filepath.Dir(p.Product))
		}
	}
	if b.Target.OS == target.MELF || b.Linker != "" { // otherwise the product has a run path
		for _, dir := range b.sharedDirs() {
			p.LibraryDirs = append(p.LibraryDirs, Under(b.Dir, dir))
		}
	}

	var objects []string
	taken := map[string]bool{"program": true}
	alone := b.Kind == Object && len(b.Inputs) == 1 && IsSource(b.Inputs[0]) && b.Linker == ""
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
		if alone {
			object = out
		}
		p.compiles = append(p.compiles, b.compile(tool, Operand(input), scratch+"/"+stem+".ir", object))
		objects = append(objects, object)
	}

	switch {
	case alone:
	case b.Linker != "":
		if p.combine = (command{b.Linker}); b.Linker == "mc-ld" || b.Linker == "ld.mc" {
			p.combine[0] = tool(b.Linker)
		}
		p.combine = append(p.combine, b.expand(out, objects)...)
	case b.Kind == Archive: // an old archive would keep members that are no longer wanted
		p.draft = scratch + "/program"
		p.combine = slices.Concat(command{tool("mc-ar"), "qcs", p.draft}, objects)
	default:
		p.combine = slices.Concat(command{tool("mc-ld"), "-o", out}, b.linkArgs(objects), b.expand(out, objects))
	}
	return p, nil
}

// checkOutput refuses an output that would replace something that the user wrote.
func (b *Build) checkOutput() error {
	if b.Out == "" {
		return nil
	}
	out := Under(b.Dir, b.Out)
	if IsSource(b.Out) || filepath.Ext(b.Out) == ".toml" {
		return fmt.Errorf("the output %s has the name of a source", out)
	}
	old, err := os.Stat(out)
	if err != nil {
		return nil
	}
	if old.IsDir() {
		return fmt.Errorf("the output %s is a folder", out)
	}
	for _, input := range slices.Concat(b.Inputs, b.Libraries) {
		if info, err := os.Stat(Under(b.Dir, input)); err == nil && os.SameFile(old, info) {
			return fmt.Errorf("the output %s is also an input", out)
		}
	}
	return nil
}

// compile returns the commands that make a source's object, by way of the file ir if it is not IR already.
func (b *Build) compile(tool func(string) string, source, ir, object string) []command {
	lower, assemble := command{tool("mc-lower")}, command{tool("mc-as")}
	if b.Kind == Shared {
		assemble = append(assemble, "--pic")
	}
	if !isMC(source) {
		if b.HasTarget {
			assemble = append(assemble, "--target", b.Target.String())
		}
		return []command{append(assemble, "-o", object, source)}
	}
	if b.HasTarget {
		lower = append(lower, "--target", b.Target.String())
	}
	if b.Debug {
		lower = append(lower, "-g")
	}
	for _, dir := range b.IncludeDirs {
		lower = append(lower, "-I", dir)
	}
	for _, setting := range b.Settings {
		lower = append(lower, "--cfg", setting)
	}
	return []command{append(lower, "-o", ir, source), append(assemble, "-o", object, ir)}
}
