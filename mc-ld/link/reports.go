package link

import (
	"debug/elf"
	"slices"

	"mc/lib/depfile"
	"mc/mc-ld/config"
)

// writeReports writes what the user asked for besides the output, once that is known to be good.
func (l *linker) writeReports() {
	l.writeMap()
	if l.cfg.DependencyFile != "" {
		if rule := l.dependencies(); !l.log.failed() {
			l.writeReport(l.cfg.DependencyFile, rule)
		}
	}
	if l.cfg.Summary {
		l.printSummary()
	}
	if len(l.cfg.WhyLive) > 0 && !l.cfg.GCSections {
		l.printf("every section is live, since --gc-sections is not given")
	}
}

// dependencies returns a rule for make that lists every file read.
func (l *linker) dependencies() string {
	var paths []string
	for _, f := range l.opened {
		paths = append(paths, f.path)
	}
	slices.Sort(paths) // files are opened on all cores
	rule, err := depfile.Rule(l.outputPath(), nil, slices.Compact(paths))
	if err != nil {
		l.log.errorf("--dependency-file: %w", err)
	}
	return rule
}

func (l *linker) printSummary() {
	format, linkage := "ELF", "static"
	if l.dynamic {
		linkage = "dynamic"
	}
	kind := [...]string{
		config.Executable: linkage + " executable", config.PIE: "position-independent executable",
		config.Shared: "shared object", config.Relocatable: "relocatable object",
	}[l.cfg.Kind]
	if l.cfg.MELF != nil {
		format = "MELF ABI-v" + string('0'+l.header.Ident[elf.EI_ABIVERSION])
	}
	l.printf("%s: %s %s for %s, %d bytes", l.outputPath(), format, kind, l.archID, l.fileSize)
	if l.executable() {
		l.printf("  entry  %#x", l.header.Entry)
	}
	var text, data, bss uint64
	for _, out := range l.layout.Outputs {
		switch {
		case out.Flags&elf.SHF_ALLOC == 0:
		case out.Type == elf.SHT_NOBITS:
			bss += out.Size
		case out.Flags&elf.SHF_WRITE != 0:
			data += out.Size
		default:
			text += out.Size
		}
	}
	l.printf("  text   %d\n  data   %d\n  bss    %d", text, data, bss)
	if m := l.cfg.MELF; m != nil && l.executable() {
		l.printf("  stack  %d", m.StackSize)
		if m.NoHeap {
			l.printf("  heap   none")
		} else {
			l.printf("  heap   %d, limit %d", m.HeapSize, m.HeapLimit)
		}
	}
	if l.cfg.Soname != "" {
		l.printf("  soname %s", l.cfg.Soname)
	}
	for _, f := range l.needed {
		l.printf("  needs  %s", f.shared.soname)
	}
}
