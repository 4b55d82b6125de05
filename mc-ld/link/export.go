package link

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/mc-ld/config"
	"mc/mc-ld/glob"
	"mc/mc-ld/script"
)

// versionState holds what decides which symbols are exported, and under which version.
type versionState struct {
	versions   []script.Version
	matcher    *script.VersionMatcher // nil without a version script
	exportList *script.VersionMatcher // symbols to export and leave preemptible, or nil
	// listBinds says that a shared object's symbols bind to itself unless exportList has them.
	listBinds bool
	// verdefs names the versions that the output defines. The first has index firstVersion.
	verdefs      []script.Version
	versionLists map[int][2]*script.VersionMatcher // the global and the local names of those that have been asked
}

const firstVersion = 2

func (l *linker) readVersionScripts() {
	for _, name := range l.cfg.VersionScripts {
		source, err := l.findScript(name)
		if err == nil {
			var versions []script.Version
			versions, err = script.ParseVersions(source)
			l.versions = append(l.versions, versions...)
		}
		l.log.fail(err)
	}
	for _, s := range l.scripts {
		l.versions = append(l.versions, s.Versions...)
	}
	for _, v := range l.versions {
		if v.Name != "" {
			l.verdefs = append(l.verdefs, v)
		}
	}
	if len(l.verdefs) > 0 && len(l.verdefs) < len(l.versions) {
		l.log.fail(l.verdefs[0].At.Errorf("an anonymous version tag cannot be combined with other version tags"))
	}
	if len(l.versions) > 0 {
		l.matcher = script.NewVersionMatcher(l.versions)
	}
	if l.cfg.DefaultSymver {
		l.verdefs = append(l.verdefs, script.Version{Name: l.soname()})
	}
	var patterns []script.Pattern
	for _, name := range slices.Concat(l.cfg.DynamicLists, l.cfg.ExportLists) {
		source, err := l.findScript(name)
		if err == nil {
			var list []script.Pattern
			list, err = script.ParseDynamicList(source)
			patterns = append(patterns, list...)
		}
		l.log.fail(err)
	}
	for i, text := range slices.Concat(l.cfg.ExportSymbols, l.cfg.DynamicListSymbols) {
		patterns = append(patterns, script.Pattern{Text: text, Exact: !glob.HasWildcard(text), CPlusPlus: i >= len(l.cfg.ExportSymbols)})
	}
	if len(patterns) > 0 {
		l.exportList = script.NewNameMatcher(patterns)
	}
	l.listBinds = len(l.cfg.DynamicLists)+len(l.cfg.DynamicListSymbols) > 0 || l.cfg.DynamicListData
}

// soname returns the name that the output goes by.
func (l *linker) soname() string {
	if l.cfg.Soname != "" {
		return l.cfg.Soname
	}
	return filepath.Base(l.outputPath())
}

// splitVersion splits name@version or name@@version.
func splitVersion(name string) (plain, version string, isDefault bool) {
	plain, version, _ = strings.Cut(name, "@")
	version, isDefault = strings.CutPrefix(version, "@")
	return plain, version, isDefault
}

// resolveVersioned binds references to name@version: to name@@version in an object, or to a shared object's symbol.
func (l *linker) resolveVersioned() {
	if l.relocatable() {
		return
	}
	defaults := map[string]symID{}
	for _, f := range l.files {
		for _, index := range f.versioned {
			if plain, version, isDefault := splitVersion(f.symbolName(index)); isDefault {
				defaults[plain+"@"+version] = f.ids[index-f.firstGlobal]
			}
		}
	}
	for _, f := range l.files {
		for _, index := range f.versioned {
			id := &f.ids[index-f.firstGlobal]
			switch to := defaults[l.names.Text[*id]]; {
			case to != 0 && l.states[*id].rank == undefined:
				l.states[*id].flags &^= mentioned
				*id = to
			case l.states[*id].rank == undefined:
				l.findVersioned(*id)
			case to != 0 && min(l.states[*id].rank, l.states[to].rank) == strongDef && !l.cfg.MultipleDefs:
				// name@@version is also name@version.
				if a, b := l.defs[*id], l.defs[to]; a.file != b.file || !samePlace(l.elfSymbol(a), l.elfSymbol(b)) {
					l.log.faultf("%s: multiple definition of `%s'\n  %s: defined here as the default version", l.files[a.file], l.nameOf(*id), l.files[b.file])
				}
			}
		}
	}
}

// samePlace reports whether two symbols of one file name one address.
func samePlace(a, b *elf.Sym64) bool { return a.Shndx == b.Shndx && a.Value == b.Value }

func (l *linker) findVersioned(id symID) {
	name, version, _ := splitVersion(l.names.Text[id])
	plain := l.names.Find(name)
	for _, f := range l.listed {
		for i := 0; f.shared != nil && i < len(f.ids); i++ {
			index := f.firstGlobal + uint32(i)
			if f.ids[i] != plain || f.syms[index].Shndx == uint16(elf.SHN_UNDEF) || f.shared.versionName(index) != version {
				continue
			}
			if f.id == 0 {
				l.joinShared(f)
			}
			if f.id != 0 {
				// A second entry lets the plain name keep the first.
				f.syms, f.ids = append(slices.Clip(f.syms), f.syms[index]), append(slices.Clip(f.ids), id)
				f.shared.versym = append(slices.Clip(f.shared.versym), f.shared.versym[index])
				f.bindings = append(slices.Clip(f.bindings), 0)
				l.states[id].rank, l.defs[id] = sharedDef, symbolRef{f.id, uint32(len(f.syms) - 1)}
				return
			}
		}
	}
}

// applySymbolVersions gives definitions named name@version their versions.
func (l *linker) applySymbolVersions() {
	if !l.dynamic {
		return
	}
	numbers := map[string]int{}
	l.versionLists = map[int][2]*script.VersionMatcher{}
	for n, v := range slices.Backward(l.verdefs) {
		numbers[v.Name] = n
	}
	for _, f := range l.files {
		for _, index := range f.versioned {
			id := f.ids[index-f.firstGlobal]
			plain, version, isDefault := splitVersion(f.symbolName(index))
			if l.defs[id].file != f.id || f.syms[index].Shndx == uint16(elf.SHN_UNDEF) || l.isExcluded(f) {
				continue
			}
			if version == "" { // name@@ is exported without a version, whatever a version script says
				if isDefault {
					l.details[id].version = versionGlobal
				}
				continue
			}
			n, known := numbers[version]
			if !known && l.executable() {
				n, numbers[version], l.verdefs = len(l.verdefs), len(l.verdefs), append(l.verdefs, script.Version{Name: version})
			} else if !known {
				l.log.errorf("%s: symbol %s has undefined version %s", f, f.symbolName(index), version)
			}
			switch d := &l.details[id]; {
			case known && !l.cfg.ExportDynamic && l.versionHides(n, plain):
				d.local = true
			case isDefault:
				d.version = uint16(firstVersion + n)
			default:
				d.version = uint16(firstVersion+n) | versionHidden
			}
			if isDefault {
				continue
			}
			// After ".symver f, f@V" the object has both names, and only the versioned one is exported.
			// The same goes for another f that a version script would make a second f@V.
			if twin := l.names.Find(plain); l.states[twin].rank > sharedDef && l.details[twin].version == 0 &&
				(l.defs[twin].file == f.id && samePlace(l.elfSymbol(l.defs[twin]), &f.syms[index]) || l.scriptGives(plain, version)) {
				l.details[twin].local = true
			}
		}
	}
}

// versionHides reports whether a version makes a name local. For name@version, no other version has a say.
// Nor has a lone "*", though it has for GNU ld: scripts written for mold rely on that, and a spare export breaks no link.
func (l *linker) versionHides(n int, name string) bool {
	v := &l.verdefs[n]
	if len(v.Local) == 0 {
		return false
	}
	lists, ok := l.versionLists[n]
	if !ok {
		local := slices.DeleteFunc(slices.Clone(v.Local), func(p script.Pattern) bool { return p.Text == "*" && !p.Exact })
		lists = [2]*script.VersionMatcher{script.NewNameMatcher(v.Global), script.NewNameMatcher(local)}
		l.versionLists[n] = lists
	}
	return !lists[0].Has(name) && lists[1].Has(name)
}

// scriptGives reports whether a version script exports a name under a version.
func (l *linker) scriptGives(name, version string) bool {
	if l.matcher == nil {
		return false
	}
	n, local, ok := l.matcher.Match(name)
	return ok && !local && l.versions[n].Name == version
}

// exportAttrs decides whether a definition is exported, whether another module may replace it, and its version.
func (l *linker) exportAttrs(id symID, state symbolState, f *file, sym *elf.Sym64) attr {
	d, name := &l.details[id], l.names.Text[id]
	if d.version != 0 {
		d.local = state.flags&hidden != 0
	}
	if d.local || !l.dynamic {
		return 0
	}
	if l.isExcluded(f) {
		d.local = true
		return 0
	}
	if l.matcher != nil && d.version == 0 {
		switch version, local, ok := l.matcher.Match(name); {
		case local:
			d.local = true
			return 0
		case ok && l.versions[version].Name != "":
			d.version = uint16(firstVersion + version)
		}
	}
	if d.version == 0 && l.cfg.DefaultSymver {
		d.version = uint16(firstVersion + slices.IndexFunc(l.verdefs, func(v script.Version) bool { return v.Name == l.soname() }))
	}
	kind, weak := elf.ST_TYPE(sym.Info), elf.ST_BIND(sym.Info) == elf.STB_WEAK
	function := kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC
	listed := l.cfg.DynamicListData && (kind == elf.STT_OBJECT || kind == elf.STT_COMMON) || l.exportList != nil && l.exportList.Has(name)
	if l.executable() {
		if listed || l.cfg.ExportDynamic || state.flags&inShared != 0 {
			return exported
		}
		return 0
	}
	binds := l.listBinds
	switch l.cfg.Symbolic {
	case config.SymbolicAll:
		binds = elf.ST_BIND(sym.Info) != elffile.BindUnique
	case config.SymbolicFunctions:
		binds = binds || function
	case config.SymbolicNonWeak:
		binds = binds || !weak
	case config.SymbolicNonWeakFunctions:
		binds = binds || function && !weak
	}
	if state.flags&protected != 0 || binds && !listed {
		return exported
	}
	return exported | preemptible
}

func (l *linker) isExcluded(f *file) bool {
	return f.inLibrary && slices.ContainsFunc(l.cfg.ExcludeLibs, func(name string) bool {
		base := filepath.Base(f.path)
		return name == "ALL" || name == base || name+".a" == base
	})
}

// checkVersionScripts implements --no-undefined-version.
func (l *linker) checkVersionScripts() {
	if !l.cfg.NoUndefinedVersion {
		return
	}
	for _, v := range l.versions {
		for _, p := range v.Global {
			defined := func(name string) bool { return l.states[l.names.Find(name)].rank > sharedDef }
			if p.Exact && !p.CPlusPlus && !defined(p.Text) && !defined(p.Text+"@"+v.Name) {
				l.log.fail(p.At.Errorf("the version script names `%s', which is not defined", p.Text))
			}
		}
	}
}
