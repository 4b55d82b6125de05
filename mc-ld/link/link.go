// Package link is the linker proper: it turns a config.Config into an output file.
//
// Symbols and sections are integers that index flat slices. Names, contents and relocations stay in the mapped
// inputs. Each phase either runs on all cores, with every worker owning what it changes, or walks compact integers
// on one. Symbol numbers depend on thread timing, so nothing is ever ordered by them.
package link

import (
	"debug/elf"
	"fmt"
	"slices"
	"time"

	"github.com/klauspost/compress/flate"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/par"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
	"mc/mc-ld/intern"
	"mc/mc-ld/layout"
)

type phase struct {
	name string
	run  func(*linker)
}

// placing lists the phases that lead to final addresses. A phase that reports an error is the last.
var placing = []phase{
	{"load", (*linker).loadInputs},        // the architecture and the scripts are known
	{"parse", (*linker).parseInputs},      // names have numbers
	{"resolve", (*linker).resolveSymbols}, // no file joins the link after this
	{"sections", (*linker).readSections},  // sections have numbers and rules
	{"bind", (*linker).bindSymbols},       // every symbol knows its section, and whether it is imported or exported
	{"scan", (*linker).scanRelocations},   // live sections are known, and what each symbol needs
	{"stack", (*linker).boundStack},       // the stack use is reported, or known to fit
	{"fold", (*linker).foldIdentical},     // --icf has dropped its sections
	{"tables", (*linker).sizeTables},      // the GOT, the PLT and the dynamic tables have their sizes
	{"place", (*linker).placeSections},    // each live section has its output section, and its order there
	{"merge", (*linker).shrinkSections},   // duplicate strings and dead unwind records are gone
	{"layout", (*linker).assignAddresses}, // no address moves again
}

// writing lists the phases that follow where the output is a file.
var writing = []phase{
	{"symtab", (*linker).planFile}, // everything has its offset in the file
	{"write", (*linker).writeOutput},
}

// linker is the state of one link. Its parts are declared beside the phases that fill them in.
type linker struct {
	cfg  *config.Config
	arch *arch.Arch
	enc  elffile.Encoder
	log  reporter

	inputState
	names intern.Table
	resolution
	files []*file // in link order; files[0] is own
	own   *file   // holds the linker's own symbols and sections

	layout *layout.Layout
	secs   []layout.Section
	inputs []input // beside secs
	made   madeSections

	syms    []symbol
	details []symbolDetail // beside syms
	definedSymbols
	versionState

	scanResult
	slotTables
	dynamicTables
	mergeState
	frameState
	fileLayout
	archState

	// dynamic says that the output has a dynamic section.
	dynamic bool
	tls     elf.Prog64
	tp      uint64 // the thread pointer, in the TLS segment's terms
	workers []worker
}

// worker is what one goroutine owns during a parallel loop.
type worker struct {
	names, pieces intern.Batch
	recent        layout.Recent
	site          arch.Site
	scan          scanResult
	deferred      deferredStrings
	prefetched    fileID // the last whose symbols it has asked for
	deflater      *flate.Writer

	// Room for what lasts.
	symIDs    mem.Slab[symID]
	bindings  mem.Slab[binding]
	secIDs    mem.Slab[secID]
	groups    mem.Slab[group]
	records   mem.Slab[frameRecord]
	entries   mem.Slab[symtabEntry]
	words     mem.Slab[uint32]
	stretches mem.Slab[stretch]
	targets   mem.Slab[relocTarget]
	contents  mem.Slab[byte]

	// Scratch.
	chosen                       [2][]symtabEntry
	symbols                      []elf.Sym64
	someRecords                  []frameRecord
	indexes, shndxs, nameOffsets []uint32
	buffer, packed               []byte

	_ [64]byte // keeps neighbours off this one's cache line
}

// Link performs a link and releases its inputs.
// It prints warnings and errors to cfg.Stderr, and returns ErrReported if there were errors.
func Link(cfg *config.Config) error {
	l := newLinker(cfg)
	defer l.closeInputs()
	return l.run(slices.Concat(placing, writing))
}

// LinkAndExit is Link for a process that is about to end. It leaves the inputs mapped,
// since the kernel drops them faster all at once.
func LinkAndExit(cfg *config.Config) error {
	return newLinker(cfg).run(slices.Concat(placing, writing))
}

func newLinker(cfg *config.Config) *linker {
	l := &linker{cfg: cfg, workers: make([]worker, par.Workers())}
	l.log.cfg = cfg
	l.own = &file{path: "<linker>", syms: []elf.Sym64{{}}, firstGlobal: 1, strtab: []byte{0}}
	l.files, l.values = []*file{l.own}, []func() layout.Value{nil}
	return l
}

func (l *linker) run(phases []phase) error {
	start := time.Now()
	last, parallel := start, par.Spent()
	lap := func(name string, since time.Time) {
		if l.cfg.Time {
			last = time.Now()
			fmt.Fprintf(l.cfg.Stderr, "%-9s%9.2f ms\n", name, last.Sub(since).Seconds()*1000)
		}
	}
	for _, p := range phases {
		if err := mem.Guard(func() error { p.run(l); return nil }); err != nil {
			l.log.fail(err)
		}
		if l.needsLTO != nil {
			return &NeedsLTOError{File: l.needsLTO.String()}
		}
		if l.log.failed() {
			break
		}
		lap(p.name, last)
	}
	lap("total", start)
	lap("serial", start.Add(par.Spent()-parallel))
	return l.log.flush()
}

// each calls body for each i below n, on all cores.
func (l *linker) each(n int, body func(w *worker, i int)) {
	par.ForWorker(n, func(worker, i int) { body(&l.workers[worker], i) })
}

// eachSpan is each for cheap items, which it hands out many at a time.
func (l *linker) eachSpan(n, span int, body func(w *worker, from, to int)) {
	l.each((n+span-1)/span, func(w *worker, i int) { body(w, i*span, min(n, (i+1)*span)) })
}

// eachObject calls body for each relocatable object in the link, the linker's own among them.
func (l *linker) eachObject(body func(w *worker, f *file)) {
	l.each(len(l.files), func(w *worker, i int) {
		if f := l.files[i]; f.shared == nil {
			body(w, f)
		}
	})
}

func (l *linker) relocatable() bool { return l.cfg.Kind == config.Relocatable }

func (l *linker) executable() bool {
	return l.cfg.Kind == config.Executable || l.cfg.Kind == config.PIE
}

func (l *linker) word() uint64 { return uint64(l.enc.WordSize()) }
