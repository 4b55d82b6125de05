// Package project reads mc.toml, which describes a build. mc.toml(5) lists its keys.
package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/diag"
	"mc/lib/mem"
	"mc/lib/target"
	"mc/mc-run/chain"
)

// FileName is the name of the file in a project's folder.
const FileName = "mc.toml"

// Load reads a project's file.
func Load(path string) (*chain.Build, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, mem.CannotOpen(path, err)
	}
	return Parse(diag.NewSource(path, string(text)))
}

// project is a file that is being read.
type project struct {
	chain.Build
	name, entry string
	places      map[string]diag.Span // of the keys, as "table.key"
}

// key is a key of a table, and how its value is taken.
type key struct {
	table, name string
	take        func(p *project, s *setting) error
}

// anyName stands for every key of a table whose keys are the user's.
const anyName = "NAME"

var keys = []key{
	{"project", "name", func(p *project, s *setting) error { return s.text(&p.name) }},
	{"project", "entry", func(p *project, s *setting) error { return s.text(&p.entry) }},
	{"project", "sources", func(p *project, s *setting) error { return s.list(&p.Inputs) }},
	{"project", "out", func(p *project, s *setting) error { return s.text(&p.Out) }},
	{"project", "kind", func(p *project, s *setting) error {
		return choose(s, &p.Kind, chain.Executable, chain.Object, chain.Archive, chain.Shared)
	}},
	{"project", "soname", func(p *project, s *setting) error { return s.text(&p.Soname) }},
	{"project", "link", func(p *project, s *setting) error { return choose(s, &p.Linkage, chain.Static, chain.Dynamic) }},
	{"target", "os", (*project).takeOS},
	{"target", "arch", (*project).takeArch},
	{"include", "paths", func(p *project, s *setting) error { return s.list(&p.IncludeDirs) }},
	{"libs", anyName, (*project).takeLibrary},
	{"sysroot", "path", func(p *project, s *setting) error { return s.text(&p.Sysroot) }},
	{"linker", "cmd", func(p *project, s *setting) error { return s.text(&p.Linker) }},
	{"linker", "args", (*project).takeLinkerArgs},
}

// Parse returns the build that a file describes.
func Parse(source *diag.Source) (*chain.Build, error) {
	p := project{
		Build:  chain.Build{Dir: filepath.Dir(source.Name), Kind: chain.Executable, Target: target.Host()},
		places: map[string]diag.Span{},
	}
	if err := walk(source, p.take); err != nil {
		return nil, err
	}
	if p.entry != "" {
		p.Inputs = slices.Insert(p.Inputs, 0, p.entry)
	}
	if len(p.Inputs) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to build: give [project] an entry", source.Name)
	}
	name := cmp.Or(p.name, chain.Stem(p.Inputs[0]))
	p.Out = cmp.Or(p.Out, "build/"+map[chain.Kind]string{
		chain.Executable: name, chain.Object: name + ".o", chain.Archive: "lib" + name + ".a", chain.Shared: cmp.Or(p.Soname, "lib"+name+".so"),
	}[p.Kind])
	return &p.Build, p.check()
}

func (p *project) take(s *setting) error {
	var tables, names []string
	for _, k := range keys {
		tables = append(tables, "["+k.table+"]")
		if k.table != s.path[0] {
			continue
		}
		names = append(names, k.name)
		if len(s.path) == 2 && (k.name == s.path[1] || k.name == anyName) {
			p.places[k.table+"."+k.name] = s.at
			return k.take(p, s)
		}
	}
	switch {
	case names == nil && s.value != nil && len(s.path) == 1:
		return s.at.Errorf("unknown key %q outside a table: the tables are %s", s.path[0], listed(slices.Compact(tables), "and"))
	case names == nil:
		return s.at.Errorf("unknown table [%s]: the tables are %s", s.path[0], listed(slices.Compact(tables), "and"))
	case len(s.path) > 1:
		return s.at.Errorf("unknown key %q in [%s], which has %s", strings.Join(s.path[1:], "."), s.path[0], listed(names, "and"))
	case s.value != nil:
		return s.at.Errorf("%s must be a table", s.path[0])
	}
	return nil
}

func listed(words []string, conjunction string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func choose[T ~string](s *setting, to *T, choices ...T) error {
	var text string
	if err := s.text(&text); err != nil {
		return err
	}
	if *to = T(text); slices.Contains(choices, *to) {
		return nil
	}
	var quoted []string
	for _, choice := range choices {
		quoted = append(quoted, `"`+string(choice)+`"`)
	}
	return s.at.Errorf("%s must be %s, not %q", s.name(), listed(quoted, "or"), text)
}

func (p *project) takeOS(s *setting) error {
	var name string
	err := choose(s, &name, target.Linux.String(), target.MELF.String())
	p.HasTarget = true
	if name == target.MELF.String() {
		p.Target.OS = target.MELF
	}
	return err
}

func (p *project) takeArch(s *setting) error {
	var name string
	if err := s.text(&name); err != nil {
		return err
	}
	if p.Target.Arch, p.HasTarget = target.ParseArch(name); !p.HasTarget {
		return s.at.Errorf(`arch must be "x86_64", "i386", "aarch64" or "arm", not %q`, name)
	}
	return nil
}

func (p *project) takeLibrary(s *setting) error {
	words := make([]string, 1)
	if s.text(&words[0]) != nil && s.list(&words) != nil {
		return s.at.Errorf(`%s must be a path, "-lNAME" or "-LDIR", or an array of those`, s.name())
	}
	for _, word := range words {
		switch dir, isDir := strings.CutPrefix(word, "-L"); {
		case isDir && dir != "":
			p.LibraryDirs = append(p.LibraryDirs, dir)
		case word[0] != '-' || len(word) > 2 && word[1] == 'l':
			p.Libraries = append(p.Libraries, word)
		default:
			return s.at.Errorf(`%q is not a path, "-lNAME" or "-LDIR"; other options go in [linker] args`, word)
		}
	}
	return nil
}

func (p *project) takeLinkerArgs(s *setting) error {
	if err := s.list(&p.LinkerArgs); err != nil {
		return err
	}
	for _, arg := range p.LinkerArgs {
		if strings.Count(arg, "{obj}")+strings.Count(arg, "{libs}") > 1 {
			return s.at.Errorf("%q names more than one list", arg)
		}
		for _, piece := range strings.Split(arg, "{")[1:] {
			name, _, closed := strings.Cut(piece, "}")
			isWord := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == "" // unlike ${ORIGIN}
			if closed && isWord && !slices.Contains(chain.Placeholders, "{"+name+"}") {
				return s.at.Errorf("unknown placeholder {%s}: there are %s", name, listed(chain.Placeholders, "and"))
			}
		}
	}
	return nil
}

// check finds keys that do not go together.
func (p *project) check() error {
	uses := func(placeholder string) bool {
		return slices.ContainsFunc(p.LinkerArgs, func(arg string) bool { return strings.Contains(arg, placeholder) })
	}
	links := p.Kind == chain.Executable || p.Kind == chain.Shared
	for _, rule := range []struct {
		key     string
		broken  bool
		message string
	}{
		{"project.soname", p.Kind != chain.Shared, `only a project of kind "shared" has a soname`},
		{"project.link", p.Linker != "", "link has no effect beside [linker] cmd, whose args say it all"},
		{"libs." + anyName, !links, fmt.Sprintf("a project of kind %q is not linked with libraries", p.Kind)},
		{"libs." + anyName, p.Linker != "" && !uses("{libs}"), "the libraries are not used: [linker] args lacks {libs}"},
		{"linker.cmd", !uses("{out}") || !uses("{obj}"), "a linker needs args that name {out} and {obj}"},
		{"linker.args", p.Linker == "" && uses("{obj}"), `args without cmd are added to mc-ld's usual ones, which name the objects; set cmd = "mc-ld" to give them all`},
		{"linker.args", p.Linker == "" && p.Kind == chain.Archive, "an archive is not linked"},
		{"linker.args", p.Sysroot == "" && uses("{sysroot}"), "{sysroot} needs a [sysroot] path"},
		{"sysroot.path", p.Target.OS == target.MELF, "a MELF program has no C library"},
	} {
		if at, given := p.places[rule.key]; given && rule.broken {
			return at.Errorf("%s", rule.message)
		}
	}
	return nil
}
