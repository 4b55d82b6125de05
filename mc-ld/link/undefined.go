package link

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// referencesShown is how many references to an undefined symbol are listed.
const referencesShown = 3

func (l *linker) reportUnresolved(format string, args ...any) {
	if l.cfg.WarnUnresolved {
		l.log.warnf(format, args...)
	} else {
		l.log.faultf(format, args...)
	}
}

func (l *linker) reportUndefined() {
	slices.SortFunc(l.missing, func(a, b reference) int { return cmp.Or(cmp.Compare(a.sec, b.sec), cmp.Compare(a.offset, b.offset)) })
	var ids []symID
	byID, names := map[symID][]reference{}, map[symID]string{}
	for _, r := range l.missing {
		if byID[r.id] == nil {
			ids, names[r.id] = append(ids, r.id), l.nameOf(r.id) // too slow to demangle in each comparison
		}
		byID[r.id] = append(byID[r.id], r)
	}
	slices.SortFunc(ids, func(a, b symID) int { return cmp.Compare(names[a], names[b]) })
	for n, id := range ids {
		// Source lines and hints take time, which is not spent on errors past the limit.
		thorough := n < cmp.Or(l.cfg.ErrorLimit, 100)
		var text strings.Builder
		fmt.Fprintf(&text, "undefined reference to `%s'", names[id])
		refs := byID[id]
		for _, r := range refs[:min(len(refs), referencesShown)] {
			if thorough {
				fmt.Fprintf(&text, "\n  from %s%s", l.withSourceLine(r.sec, r.offset), l.inFunction(r.sec, r.offset))
			} else {
				fmt.Fprintf(&text, "\n  from %s", l.at(r.sec, r.offset))
			}
		}
		if len(refs) > referencesShown {
			fmt.Fprintf(&text, "\n  and from %d more places", len(refs)-referencesShown)
		}
		if thorough {
			if hint := l.hint(id); hint != "" {
				text.WriteString("\n  " + hint)
			}
		}
		l.reportUnresolved("%s", &text)
	}
}

// enclosing returns the name of the function or variable that holds an offset in a section, or "".
func (l *linker) enclosing(id secID, offset uint64) (name string, kind elf.SymType) {
	in := &l.inputs[id]
	f := l.files[in.file]
	for i := range f.syms {
		s, kind := &f.syms[i], elf.ST_TYPE(f.syms[i].Info)
		if (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) && f.shndx(uint32(i)) == in.shndx && offset-s.Value&^1 < s.Size {
			return l.pretty(f.symbolName(uint32(i))), kind
		}
	}
	return "", 0
}

func (l *linker) inFunction(id secID, offset uint64) string {
	switch name, kind := l.enclosing(id, offset); kind {
	case elf.STT_FUNC:
		return " in function `" + name + "'"
	case elf.STT_OBJECT:
		return " in `" + name + "'"
	}
	return ""
}

// hint returns the likely reason why a symbol is undefined, or "".
func (l *linker) hint(id symID) string {
	name, state := l.names.Text[id], l.states[id]
	switch {
	case state.flags&lostDef != 0:
		return "it is defined only in a discarded copy of a COMDAT group"
	case state.rank == sharedDef && state.flags&hidden == 0:
		return fmt.Sprintf("it is protected here, so the definition in %s cannot be used", l.files[l.defs[id].file])
	case state.rank == sharedDef:
		return fmt.Sprintf("it is hidden here, so the definition in %s cannot be used", l.files[l.defs[id].file])
	case state.flags&inOldVersion != 0:
		return "a shared library has it, but only under a version that is no longer the default"
	case strings.HasPrefix(name, "_ZTV"):
		return "a class's vtable is in the file that defines its first virtual function that is not inline"
	}
	if hint := l.findLocal(name); hint != "" {
		return hint
	}
	if bare, err := demangle.ToString(name, demangle.NoParams); err == nil {
		if other := l.names.Find(bare); l.states[other].rank != undefined {
			return fmt.Sprintf("%s defines `%s' with C linkage: is its declaration missing extern \"C\"?", l.files[l.defs[other].file], bare)
		}
	}
	mangled := fmt.Sprintf("_Z%d%s", len(name), name)
	var best symID
	for other, candidate := range l.names.Text[:len(l.syms)] {
		near := strings.HasPrefix(candidate, mangled) || isNear(name, candidate)
		if near && l.states[other].rank != undefined && (best == 0 || candidate < l.names.Text[best]) {
			best = symID(other)
		}
	}
	if best != 0 && strings.HasPrefix(l.names.Text[best], mangled) {
		return fmt.Sprintf("%s defines `%s' with C++ linkage: is its definition missing extern \"C\"?", l.files[l.defs[best].file], l.nameOf(best))
	} else if best != 0 {
		return fmt.Sprintf("did you mean `%s', which %s defines?", l.nameOf(best), l.files[l.defs[best].file])
	}
	indirect, _ := l.indirectLibraries()
	for _, f := range indirect {
		for i := f.firstGlobal; int(i) < len(f.syms); i++ {
			if f.syms[i].Shndx != uint16(elf.SHN_UNDEF) && isCString(f.strtab, f.syms[i].Name, name) {
				return fmt.Sprintf("%s defines it, but is missing from the command line", f)
			}
		}
	}
	return ""
}

// findLocal looks for a definition that is static in an object, or hidden in a shared object that has not been stripped.
func (l *linker) findLocal(name string) string {
	for _, f := range slices.Concat(l.files, l.listed) {
		syms, names, how := f.syms[:f.firstGlobal], f.strtab, "local (static)"
		if f.shared != nil {
			syms, names, _ = f.elf.SymbolTable(f.elf.Find(elf.SHT_SYMTAB)) // none if it is stripped
			how = "hidden"
		}
		for _, s := range syms {
			if elf.ST_BIND(s.Info) == elf.STB_LOCAL && s.Shndx != uint16(elf.SHN_UNDEF) && elf.ST_TYPE(s.Info) != elf.STT_FILE && isCString(names, s.Name, name) {
				return fmt.Sprintf("%s defines it, but as a %s symbol", f, how)
			}
		}
	}
	return ""
}

// isNear reports whether two names differ only in case, or by one letter added, dropped, changed or swapped with the next.
func isNear(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(b)-len(a) > 1 || len(a) < 3 || a == b {
		return false
	}
	i := 0
	for i < len(a) && a[i] == b[i] {
		i++
	}
	if len(a) < len(b) {
		return a[i:] == b[i+1:]
	}
	return a[i+1:] == b[i+1:] || a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] || strings.EqualFold(a, b)
}
