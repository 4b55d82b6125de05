package link

import (
	"cmp"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
	"mc/mc-ld/glob"
	"mc/mc-ld/layout"
	"mc/mc-ld/script"
)

// This file holds what linker scripts ask of the link besides a layout.

// chooseFormat settles the output's format, and checks that the scripts are for this architecture.
func (l *linker) chooseFormat() {
	l.format = l.cfg.Format
	for _, s := range l.scripts {
		flat, isFlat := map[string]config.Format{"binary": config.Binary, "ihex": config.IntelHex}[s.Format]
		switch id, known := arch.ByFormat(s.Format); {
		case !s.Explicit:
			continue
		case s.Format == "" || l.cfg.HasFormat:
		case isFlat:
			l.format = flat
		case !known:
			l.log.fail(s.FormatAt.Errorf("cannot write the format %q", s.Format))
		case id != l.archID:
			l.log.fail(s.FormatAt.Errorf("the format %s is for %s, but this link is for %s", s.Format, id, l.archID))
		}
		// Scripts for x86-64 often say plain "i386", the name of the family.
		id, known := archByScriptName(s.Arch)
		if s.Arch != "" && (!known || id != l.archID && (id != target.I386 || l.archID != target.X86_64)) {
			l.log.fail(s.ArchAt.Errorf("the script is for %s, but this link is for %s", s.Arch, l.archID))
		}
	}
	if l.relocatable() && l.wantsFlatImage() {
		l.log.errorf("a relocatable link has no addresses to make a raw image or Intel HEX from")
	}
}

// archByScriptName reads the name in OUTPUT_ARCH, such as "i386:x86-64" or "armv7e-m".
func archByScriptName(name string) (target.Arch, bool) {
	name = strings.ToLower(name)
	switch family, _, _ := strings.Cut(name, ":"); {
	case strings.Contains(name, "x86-64"):
		return target.X86_64, true
	case family == "i8086":
		return target.I386, true
	case strings.HasPrefix(family, "arm") && family != "arm64", strings.HasPrefix(family, "cortex-"):
		return target.ARM, true
	default:
		return target.ParseArch(family)
	}
}

// addNamedFiles adds the files that input section descriptions name without wildcards, as in "crt0.o(.text)",
// and that are not in the link yet. A description is changed to the path under which its file was found.
func (l *linker) addNamedFiles() {
	var paths map[string]string // of the files in the link, by each name that they answer to
	for _, s := range slices.Clone(l.scripts) {
		for in := range s.InputSections {
			if glob.HasWildcard(in.File) || strings.Contains(in.File, ":") {
				continue
			}
			if paths == nil {
				paths = l.inputPaths()
			}
			path := cmp.Or(paths[in.File], paths[fullPath(in.File)])
			if path == "" {
				found, data, err := l.findNamedByScript(in.At.Source.Name, in.File)
				if err != nil {
					l.log.fail(in.At.Errorf("%v", err))
					continue
				}
				if path = paths[fullPath(found)]; path == "" {
					path, paths[fullPath(found)] = found, found
					l.log.fail(l.addFile(found, data, config.Input{Kind: config.File, Name: found}))
				}
			}
			paths[in.File], in.File = path, glob.Quote(path)
		}
	}
}

func (l *linker) inputPaths() map[string]string {
	paths := map[string]string{}
	for _, f := range l.opened {
		paths[f.path], paths[fullPath(f.path)] = f.path, f.path
	}
	return paths
}

func fullPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// usesScriptDefaultEntry reports whether a user's script lays out a link for which nothing names an entry point.
// Firmware that starts from its vector table needs none.
func (l *linker) usesScriptDefaultEntry() bool {
	return l.layout.Scripted && l.cfg.Entry == "" && !l.cfg.RequireEntry &&
		!slices.ContainsFunc(l.scripts, func(s *script.Script) bool { return s.Entry != "" })
}

// optionalRoots returns the symbols that scripts read only if they are defined.
func (l *linker) optionalRoots() (ids []symID) {
	for _, name := range l.layout.MayUse {
		ids = append(ids, l.names.Find(name))
	}
	return ids
}

// checkScripts reports what is wrong with a finished layout that only the linker can see.
func (l *linker) checkScripts() {
	for _, s := range l.scripts {
		for _, rule := range s.NoCrossRefs {
			l.checkCrossRefs(rule)
		}
	}
	if !l.layout.HeaderLoaded && !l.relocatable() {
		l.checkHeaderRefs()
	}
}

// eachReference visits the relocations of an output section that name a symbol of their file, on all cores.
func (l *linker) eachReference(out *layout.Output, visit func(id secID, offset uint64, f *file, index uint32)) {
	l.eachSpan(len(out.Members), 256, func(_ *worker, from, to int) {
		for _, id := range out.Members[from:to] {
			in := &l.inputs[id]
			for _, r := range in.rels {
				if f, index := l.files[in.file], elf.R_SYM64(r.Info); int(index) < len(f.syms) {
					visit(id, r.Off, f, index)
				}
			}
		}
	})
}

// checkHeaderRefs reports the uses of __ehdr_start in a program whose ELF header is not in memory. A weak one reads 0.
func (l *linker) checkHeaderRefs() {
	header := l.names.Find("__ehdr_start")
	if l.valueOf(header) == nil || l.scripted[header] != nil {
		return
	}
	for _, out := range l.layout.Outputs {
		l.eachReference(out, func(id secID, offset uint64, f *file, index uint32) {
			if index >= f.firstGlobal && f.ids[index-f.firstGlobal] == header && elf.ST_BIND(f.syms[index].Info) != elf.STB_WEAK {
				l.log.faultf("%s: undefined reference to `__ehdr_start': no segment loads the ELF header; "+
					"leave SIZEOF_HEADERS before the first section", l.at(id, offset))
			}
		})
	}
}

// checkCrossRefs enforces one NOCROSSREFS or NOCROSSREFS_TO.
func (l *linker) checkCrossRefs(rule script.NoCrossRefs) {
	places := make(map[string]int, len(rule.Sections)) // counted from 1
	for i, name := range slices.Backward(rule.Sections) {
		places[name] = i + 1
	}
	isGuarded := func(out *layout.Output) bool { return places[out.Name] == 1 || places[out.Name] > 1 && !rule.To }
	for _, out := range l.layout.Outputs {
		if place := places[out.Name]; place == 0 || place == 1 && rule.To {
			continue
		}
		l.eachReference(out, func(id secID, offset uint64, f *file, index uint32) {
			other := l.layout.ByID[l.outputBehind(f, index)]
			if other != nil && other != out && isGuarded(other) {
				l.log.faultf("%s: prohibited cross reference from %s to `%s' in %s",
					l.at(id, offset), out.Name, l.pretty(f.symbolName(index)), other.Name)
			}
		})
	}
}

// outputBehind returns the ID of the output section that holds a file's symbol, or 0.
func (l *linker) outputBehind(f *file, index uint32) uint32 {
	if index >= f.firstGlobal {
		if s := l.scripted[f.ids[index-f.firstGlobal]]; s != nil {
			return s.Value.Out
		}
	}
	return l.secs[l.sectionBehind(f, index)].Out
}
