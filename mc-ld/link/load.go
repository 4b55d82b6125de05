package link

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"mc/lib/archive"
	"mc/lib/diag"
	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
	"mc/mc-ld/layout"
	"mc/mc-ld/script"
)

// item is one step of the command line, with scripts expanded.
type item struct {
	file    *file    // an object or a shared object,
	library *library // or an archive,
	group   int      // or the start (1) or the end (-1) of a group
	options config.Input
}

// inputState is what the load phase finds.
type inputState struct {
	items      []item
	libraries  []*library
	listed     []*file // objects and shared objects that are read whether or not they are needed
	listedRoom mem.Slab[file]
	scripts    []*script.Script
	// byPath lets an archive or a shared object that is named twice be read once.
	byPath     map[string]item
	absent     map[string]bool // paths that a search has tried, since compilers name their libraries twice
	scriptDirs []string
	systemDirs []string
	archID     target.Arch
	hasArch    bool
	format     config.Format
	depth      int // of scripts that name scripts
	needsLTO   *file

	openMu sync.Mutex
	opened []openFile
	thin   archive.Loader
}

type openFile struct {
	path string
	mem.File
}

const maxScriptDepth = 64

// open returns the contents of a file, which stay valid for the whole link.
func (l *linker) open(path string) ([]byte, error) {
	contents, err := mem.Open(path)
	if err != nil {
		return nil, err
	}
	l.noteOpened(path, contents)
	return contents.Data, nil
}

func (l *linker) noteOpened(path string, contents mem.File) {
	l.openMu.Lock()
	defer l.openMu.Unlock()
	l.opened = append(l.opened, openFile{path, contents})
}

func (l *linker) openSource(path string) (*diag.Source, error) {
	data, err := l.open(path)
	return diag.NewSource(path, mem.String(data)), err
}

// inputAt returns the input that is the file at path, under whatever name, or "".
func (l *linker) inputAt(path string) string {
	output, err := os.Lstat(path)
	if err != nil || !output.Mode().IsRegular() {
		return ""
	}
	for _, f := range l.opened {
		if f.Data != nil && int64(len(f.Data)) != output.Size() { // spares nearly every input a system call
			continue
		}
		if input, err := os.Stat(f.path); err == nil && os.SameFile(input, output) {
			return f.path
		}
	}
	return ""
}

func (l *linker) closeInputs() {
	l.thin.Close()
	for _, f := range l.opened {
		f.Close()
	}
}

func (l *linker) loadInputs() {
	l.byPath, l.absent = map[string]item{}, make(map[string]bool, 48)
	l.archID, l.hasArch = l.cfg.Arch, l.cfg.HasArch
	inputs := slices.Clone(l.cfg.Inputs)
	isScript := func(in config.Input) bool { return in.Kind == config.Script }
	if l.cfg.DefaultScript != "" && !slices.ContainsFunc(inputs, isScript) {
		inputs = append(inputs, config.Input{Kind: config.Script, Name: l.cfg.DefaultScript})
	}
	l.opened = slices.Grow(l.opened, len(inputs))
	l.eachSpan(len(inputs), 32, func(_ *worker, from, to int) {
		for i := from; i < to; i++ {
			if in := &inputs[i]; in.Kind == config.File && in.Data == nil {
				in.Data, _ = l.open(l.cfg.InSysroot(in.Name)) // addInput reports a failure
			} else if in.FromFile {
				l.noteOpened(l.cfg.InSysroot(in.Name), mem.File{Data: in.Data}) // for its size; the caller owns the memory
			} else if in.Kind == config.File && in.Name != "-" {
				l.noteOpened(l.cfg.InSysroot(in.Name), mem.File{})
			}
		}
	})
	l.items, l.listed = slices.Grow(l.items, len(inputs)), slices.Grow(l.listed, len(inputs))
	for _, in := range inputs {
		l.log.fail(l.addInput(in))
	}
	l.addNamedFiles()
	if l.log.failed() {
		return
	}
	if !l.hasArch {
		l.archID = target.Host().Arch
	}
	l.chooseFormat()
	l.arch = arch.For(l.archID, arch.Options{}) // mergeArchFacts configures it
	l.arch.Rela = l.arch.Rela || l.cfg.MELF != nil
	l.enc = elffile.Encoder{Is64: l.arch.Is64}
	var err error
	l.layout, err = layout.New(layout.Options{Config: l.cfg, Arch: l.arch, Scripts: l.scripts, Host: layoutHost{l}, Flat: l.format != config.ELF})
	l.log.fail(err)
}

func (l *linker) addInput(in config.Input) error {
	switch in.Kind {
	case config.StartGroup:
		l.items = append(l.items, item{group: 1})
	case config.EndGroup:
		l.items = append(l.items, item{group: -1})
	case config.Defsym:
		parsed, err := script.ParseDefsym(in.Name)
		if err != nil {
			return err
		}
		l.scripts = append(l.scripts, parsed)
	case config.Script:
		source, err := l.findScript(in.Name)
		if err != nil {
			return err
		}
		return l.addScript(source, in)
	case config.Library:
		path, data, err := l.findLibrary(in.Name, in.Static)
		if err != nil {
			return err
		}
		return l.addFile(path, data, in)
	case config.File:
		path := l.cfg.InSysroot(in.Name)
		if in.Data == nil {
			var err error
			if in.Data, err = l.open(path); err != nil {
				return err
			}
		}
		return l.addFile(path, in.Data, in)
	}
	return nil
}

func (l *linker) addFile(path string, data []byte, in config.Input) error {
	it, known := l.byPath[path]
	switch {
	case in.Binary:
		it = item{file: &file{path: path, raw: data, binary: true}}
	case known:
	case archive.Is(data):
		it.library = &library{path: path, data: data}
		l.libraries = append(l.libraries, it.library)
		l.byPath[path] = it
	case isObject(data):
		it.file = &l.listedRoom.Make(1)[0]
		it.file.path, it.file.raw = path, data
		if isShared(data) {
			it.file.shared = &sharedInfo{searched: in.Kind == config.Library}
			l.byPath[path] = it
		}
	case bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0:
		return fmt.Errorf("%s: file format not recognized", path)
	default:
		return l.addImplicitScript(diag.NewSource(path, mem.String(data)), in)
	}
	if !l.hasArch && !in.Binary {
		l.archID, l.hasArch = l.archOf(path, data)
	}
	it.options = in
	switch f := it.file; {
	case f == nil:
		it.library.whole = it.library.whole || in.WholeArchive
	case f.shared != nil && (in.Static || l.relocatable()):
		return fmt.Errorf("%s: attempted static link of a shared object", path)
	case in.Lazy && f.shared == nil:
		l.addLazy(f, in)
		return nil
	case !known:
		l.listed = append(l.listed, f)
	}
	l.items = append(l.items, it)
	return nil
}

// addLazy adds an object from between --start-lib and --end-lib. A run of them is searched like one archive.
func (l *linker) addLazy(f *file, in config.Input) {
	if n := len(l.items); n == 0 || l.items[n-1].library == nil || l.items[n-1].library.data != nil {
		l.libraries = append(l.libraries, &library{whole: in.WholeArchive})
		l.items = append(l.items, item{library: l.libraries[len(l.libraries)-1], options: in})
	}
	lib := l.items[len(l.items)-1].library
	lib.members = append(lib.members, member{library: lib, file: f})
}

// addImplicitScript adds a text file from among the inputs, which is as often a source given by mistake.
func (l *linker) addImplicitScript(source *diag.Source, in config.Input) error {
	parsed := len(l.scripts)
	err := l.addScript(source, in)
	if fault, ok := errors.AsType[*diag.Error](err); ok && len(l.scripts) == parsed {
		fault.Notes = append(fault.Notes, diag.Note{Message: source.Name + " is no object or library, so it was read as a linker script"})
	}
	return err
}

func (l *linker) addScript(source *diag.Source, in config.Input) error {
	if l.depth++; l.depth > maxScriptDepth {
		return fmt.Errorf("%s: scripts nest too deeply; does one name itself?", source.Name)
	}
	parsed, err := script.Parse(source, l.findScript)
	if err != nil {
		return err
	}
	parsed.Explicit = in.Kind == config.Script
	l.scripts = append(l.scripts, parsed)
	l.scriptDirs = append(l.scriptDirs, parsed.SearchDirs...)
	if !l.hasArch {
		l.archID, l.hasArch = arch.ByFormat(parsed.Format)
	}
	group := 0
	setGroup := func(next int) {
		if group != next && group != 0 {
			l.items = append(l.items, item{group: -1})
		}
		if group != next && next != 0 {
			l.items = append(l.items, item{group: 1})
		}
		group = next
	}
	for _, named := range parsed.Inputs {
		setGroup(named.Group)
		first := len(l.items)
		if err := l.addScriptInput(source.Name, named, in); err != nil {
			if _, located := errors.AsType[*diag.Error](err); !located {
				err = named.At.Errorf("%v", err)
			}
			return err
		}
		if named.Startup {
			l.items = slices.Concat(l.items[first:], l.items[:first])
		}
	}
	setGroup(0)
	l.depth--
	return nil
}

func (l *linker) addScriptInput(scriptPath string, named script.Input, in config.Input) error {
	in.Name, in.Data, in.AsNeeded = named.Name, nil, in.AsNeeded || named.AsNeeded
	in.Binary = in.Binary || named.Binary
	in.Kind = config.Library
	if named.Library {
		return l.addInput(in)
	}
	path, data, err := l.findNamedByScript(scriptPath, named.Name)
	if err != nil {
		return err
	}
	if path == named.Name {
		in.Kind = config.File
	}
	return l.addFile(path, data, in)
}
