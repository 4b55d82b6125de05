package link

import (
	"bytes"
	"debug/elf"
	"maps"
	"slices"

	"mc/lib/elffile"
	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/arch/attributes"
	"mc/mc-ld/arch/property"
	"mc/mc-ld/config"
)

// archState holds what only some architectures need.
type archState struct {
	flags   uint32 // e_flags
	options arch.Options
	// vast says that data may be more than 2 GiB from code, which must then go on using the GOT.
	vast        bool
	largeCommon secID
	thunkState
	unwindIndex
}

// mergeArchFacts merges the files' properties and attributes, and chooses the architecture's final tables.
// Sections are read, and l.make may add more.
func (l *linker) mergeArchFacts() {
	cfg := l.cfg
	l.options = arch.Options{PIC: cfg.PIC(), PACPLT: cfg.PACPLT, Target1Rel: cfg.Target1Rel, Target2: cfg.Target2}
	if l.archID == target.ARM {
		l.mergeAttributes()
	} else {
		l.mergeProperties()
	}
	l.arch.Configure(l.options)
}

// compiledObjects returns the objects that can speak of their code.
func (l *linker) compiledObjects(yield func(*file) bool) {
	for _, f := range l.files[1:] {
		if f.shared == nil && !f.binary && !yield(f) {
			return
		}
	}
}

func (l *linker) mergeAttributes() {
	const eabi5 = 5 << 24
	l.flags = eabi5
	var merger attributes.Merger
	var last []byte
	for f := range l.compiledObjects {
		if bytes.Equal(f.attributes, last) {
			continue
		}
		last = f.attributes
		if set, err := attributes.Parse(f.attributes); err != nil {
			l.log.errorf("%s: .ARM.attributes: %w", f, err)
		} else if set != nil {
			if err := merger.Add(f.String(), set); !l.cfg.AllowMismatch {
				l.log.fail(err)
			}
		}
	}
	if merger.Set == nil {
		return
	}
	l.options.Core = merger.Set.Core()
	if !l.relocatable() {
		l.flags |= merger.Set.FloatFlag()
	}
	l.fillWith(l.make(".ARM.attributes", elffile.SectionAttributes, 0, 1, 0), merger.Set.Encode())
}

// feature is a protection that the output has only if all its objects do, unless the user says otherwise.
type feature struct {
	name   string
	bit    uint32
	forced bool
	report config.Severity
}

// features returns the property that holds the architecture's protections, and those that options speak of.
// The first is the one that calls for landing pads.
func (l *linker) features() (typ uint32, list []feature) {
	cfg := l.cfg
	if l.archID != target.AArch64 {
		return property.X86Features, []feature{
			{"IBT", property.IBT, cfg.ForceIBT, cfg.CETReport},
			{"SHSTK", property.ShadowStack, cfg.ForceSS, cfg.CETReport},
		}
	}
	report := cfg.BTIReport
	if cfg.ForceBTI {
		report = max(report, config.Warn) // unmarked code will crash
	}
	return property.AArch64Features, []feature{{"BTI", property.BTI, cfg.ForceBTI, report}}
}

func (l *linker) mergeProperties() {
	typ, features := l.features()
	merged, own := property.Set{}, property.Set{}
	var last *file
	for f := range l.compiledObjects {
		if last == nil || !bytes.Equal(f.property, last.property) {
			clear(own)
			if err := own.Read(l.archID, f.property); err != nil {
				l.log.errorf("%s: .note.gnu.property: %w", f, err)
			}
			if last == nil {
				maps.Copy(merged, own)
			}
			merged.Merge(l.archID, own)
		}
		last = f
		for _, feature := range features {
			switch {
			case feature.report == config.Ignore || own[typ]&feature.bit != 0:
			case feature.report == config.Warn:
				l.log.warnf("%s: missing %s property", f, feature.name)
			default:
				l.log.errorf("%s: missing %s property", f, feature.name)
			}
		}
	}
	for _, feature := range features {
		if feature.forced {
			merged[typ] |= feature.bit
		}
	}
	l.options.Landing = merged[typ]&features[0].bit != 0
	if typ == property.X86Features {
		merged[property.X86ISANeeded] |= l.cfg.ISANeeded
		l.options.Landing = l.options.Landing || l.cfg.IBTPLT
	}
	if l.cfg.MELF == nil {
		l.fillWith(l.make(".note.gnu.property", elf.SHT_NOTE, elf.SHF_ALLOC, l.word(), 0), merged.Encode(l.archID))
	}
}

// archTags returns the architecture's entries for the dynamic section.
func (l *linker) archTags() (tags []elf.Dyn64) {
	if l.archID != target.AArch64 || len(l.plt) == 0 {
		return nil
	}
	const btiPLT, pacPLT, variantPCS = 0x70000001, 0x70000003, 0x70000005
	if l.options.Landing {
		tags = append(tags, elf.Dyn64{Tag: btiPLT})
	}
	if l.options.PACPLT {
		tags = append(tags, elf.Dyn64{Tag: pacPLT})
	}
	// Lazy binding would destroy registers that a function with this mark, such as one that takes SVE vectors, expects.
	const marked = 0x80
	if slices.ContainsFunc(l.plt, func(s *slots) bool { return l.elfSymbol(s.of).Other&marked != 0 }) {
		tags = append(tags, elf.Dyn64{Tag: variantPCS})
	}
	return tags
}

// resolvesAfterPLT reports whether the loader takes calls of ifunc resolvers among the PLT's relocations.
func (l *linker) resolvesAfterPLT() bool { return l.archID != target.ARM && l.cfg.MELF == nil }

// isVast judges by sizes, since the GOT must be sized before there are addresses. It leaves room for padding and tables.
func (l *linker) isVast() bool {
	size := l.secs[l.largeCommon].Size
	for _, f := range l.files {
		size += f.loadedSize + l.secs[f.common].Size
	}
	return l.arch.Is64 && size > 7<<28
}

// staticBase returns the start of the writable data, which ARM code built with -frwpi keeps in r9.
func (l *linker) staticBase() uint64 {
	for _, p := range l.layout.Segments {
		if elf.ProgType(p.Type) == elf.PT_LOAD && elf.ProgFlag(p.Flags)&elf.PF_W != 0 {
			return p.Vaddr
		}
	}
	return 0
}

// sizeArchSections runs when live sections are known, before they are placed.
func (l *linker) sizeArchSections() {
	if l.archID == target.ARM && !l.relocatable() {
		l.takeUnwindIndexes()
	}
}

// growForBranches runs after each assignment of addresses, and reports whether it changed a size.
func (l *linker) growForBranches(round int) bool {
	if l.arch.Thunk == nil {
		return false
	}
	resized := round == 0 && l.sizeUnwindIndex()
	l.addThunks()
	l.addDetours()
	return l.growPools() || resized || round > 0 && l.sizeUnwindIndex() // after the first round, its size seldom changes
}
