// Package config describes one link. The command line fills a Config in, and the linker only reads it.
// The zero value of each field is GNU ld's default, except where a comment says otherwise.
package config

import (
	"io"
	"strings"

	"mc/lib/target"
)

// Kind is the kind of file that a link writes.
type Kind uint8

// The kinds of output. An Executable is dynamic if a shared object is among its inputs.
const (
	Executable Kind = iota
	PIE
	Shared
	Relocatable
)

// Choice is a switch whose default depends on the link.
type Choice uint8

// The settings of a Choice.
const (
	Default Choice = iota
	Yes
	No
)

// Or returns the setting, or fallback if there is none.
func (c Choice) Or(fallback bool) bool { return c == Yes || c == Default && fallback }

// InputKind says what an Input stands for.
type InputKind uint8

// The kinds of input.
const (
	File       InputKind = iota // Name is the path of an object, archive, shared object or script
	Library                     // -lName, or -l:file when Name starts with a colon
	Script                      // -T Name
	Defsym                      // Name is "symbol=expression"
	StartGroup                  // groups may nest
	EndGroup
)

// Input is one item of the command line whose position matters, with the options in force there.
type Input struct {
	Kind InputKind
	Name string
	Data []byte // if not nil, the contents of a File, which is then not opened
	// FromFile says that Data is just what the file at Name holds.
	FromFile bool

	AsNeeded     bool
	WholeArchive bool
	Static       bool // -Bstatic: a Library is an archive, and a shared object is an error
	Lazy         bool // between --start-lib and --end-lib
	Binary       bool // -b binary
	CopyNeeded   bool // --copy-dt-needed-entries
	// LastResort marks an archive that is searched only when every other library has had its chance.
	LastResort bool
}

// Severity is what becomes of a finding.
type Severity uint8

// The severities.
const (
	Ignore Severity = iota
	Warn
	Fail
)

// Symbolic says which definitions of a shared object bind to itself.
type Symbolic uint8

// The forms of -Bsymbolic.
const (
	SymbolicNone Symbolic = iota
	SymbolicAll
	SymbolicFunctions
	SymbolicNonWeak
	SymbolicNonWeakFunctions
)

// Discard says which local symbols stay out of the symbol table.
type Discard uint8

// The choices of Discard.
const (
	DiscardMerged    Discard = iota // temporaries (.L…) in merged sections
	DiscardNone                     // --discard-none
	DiscardTemporary                // -X
	DiscardAll                      // -x
)

// ICF says which identical sections are folded.
type ICF uint8

// The choices of --icf.
const (
	ICFNone ICF = iota
	ICFSafe
	ICFAll
)

// Format is the form in which an image is written.
type Format uint8

// The output formats.
const (
	ELF Format = iota
	Binary
	IntelHex
)

// Image is a further output that holds the loaded bytes of the ELF file.
type Image struct {
	Path   string
	Format Format
}

// BuildID describes the .note.gnu.build-id section.
type BuildID struct {
	Style string // "" for none, "fast", "md5", "sha1", "sha256", "uuid" or "hex"
	Bytes []byte // for "hex"
}

// MELF holds what only a MELF link has.
type MELF struct {
	Dynamic                        bool // ABI version 3, even without a shared object among the inputs
	StackSize, HeapSize, HeapLimit uint64
	NoHeap                         bool
}

// Config describes a link.
type Config struct {
	Stdout, Stderr io.Writer // reports, and warnings
	Program        string    // starts each message; not optional
	// ResponseFiles held the command line. No output may replace one.
	ResponseFiles []string
	// BeforeGarbage, if set, is called ahead of demangling in bulk, the one part of a link that makes much garbage.
	BeforeGarbage func()

	// Inputs and where to find them.
	Inputs     []Input
	SearchDirs []string // -L, in order; a leading "=" or "$SYSROOT" stands for the sysroot
	// SystemDirs returns the folders searched after SearchDirs and a script's SEARCH_DIR. It may be nil.
	SystemDirs    func(target.Arch) []string
	NoScriptDirs  bool // SEARCH_DIR counts for nothing
	QuietSearch   bool // a library for another architecture draws no warning
	Sysroot       string
	RpathLinks    []string
	DefaultScript string // --default-script: used as -T when there is no -T
	Arch          target.Arch
	HasArch       bool // otherwise a script's OUTPUT_FORMAT or the first input decides
	// LookBack lets a library serve references that come after it even where GNU ld would leave them undefined
	// without failing, as in a shared object.
	LookBack bool

	// The output.
	Output       string // "" for a script's OUTPUT, or else a.out
	Kind         Kind
	Format       Format
	HasFormat    bool // --oformat overrides a script's OUTPUT_FORMAT
	Images       []Image
	MELF         *MELF  // nil for plain ELF
	Entry        string // a symbol or a number
	RequireEntry bool   // a missing entry point is an error, not a warning
	Init, Fini   string // "" for _init and _fini
	BuildID      BuildID
	Metadata     string // --package-metadata
	EHFrameHdr   bool
	EmitRelocs   bool
	StripAll     bool
	StripDebug   bool
	Discard      Discard
	RetainFile   string // --retain-symbols-file
	Compress     string // debug sections: "", "zlib", "zlib-gnu" or "zstd"
	DefineCommon Choice // -d
	ResolveGroup bool   // --force-group-allocation

	// Symbols.
	Undefined        []string // -u
	UndefinedGlobs   []string
	RequireDefined   []string
	Wrap             []string
	MultipleDefs     bool   // -z muldefs
	ReportUndefined  Choice // in objects; by default only when linking an executable
	ReportShlibUndef Choice // in shared objects, likewise
	WarnUnresolved   bool   // such reports are warnings
	IgnoreUnresolved []string
	WarnBackrefs     bool
	WarnCommon       bool
	SortCommon       string // "", "ascending" or "descending"
	NoGNUUnique      bool

	// Dynamic linking.
	Interpreter        string // "" for the architecture's usual one
	NoInterpreter      bool
	Soname             string
	Rpaths             []string
	OldDtags           bool // DT_RPATH instead of DT_RUNPATH
	Auxiliary, Filters []string
	Audit, DepAudit    []string
	SysVHash, GNUHash  bool   // both when neither is set
	Flags, Flags1      uint32 // bits that -z keywords add to DT_FLAGS and DT_FLAGS_1
	BindNow            bool
	ExportDynamic      bool
	ExportSymbols      []string // --export-dynamic-symbol patterns
	ExportLists        []string // --export-dynamic-symbol-list files
	DynamicLists       []string // files
	DynamicListData    bool
	DynamicListSymbols []string // patterns, demangled, from --dynamic-list-cpp-new and -cpp-typeinfo
	VersionScripts     []string // files
	NoUndefinedVersion bool
	DefaultSymver      bool
	ExcludeLibs        []string // archive names, or "ALL"
	Symbolic           Symbolic
	NoCopyReloc        bool
	TextRelocs         Choice // Yes for -z notext, No for -z text; by default allowed with a warning where the loader can apply them
	PackRelative       bool
	DynamicUndefWeak   Choice
	SpareDynamicTags   int // GNU ld's default is 5

	// Sections.
	GCSections          bool
	GCKeepExported      bool
	StartStopGC         bool
	StartStopVisibility string // "" for protected
	ICF                 ICF
	ShareTails          bool     // -O2: a string that ends another lies inside it; a script with MEMORY does that too
	KeepUnique          []string // symbols that --icf leaves alone
	NoRelax             bool

	// Layout.
	SectionStarts       map[string]uint64 // --section-start, -Ttext, -Tdata, -Tbss
	SegmentStarts       map[string]uint64 // "text-segment" (also --image-base), "rodata-segment", "ldata-segment"
	MaxPageSize         uint64            // 0 for the architecture's
	CommonPageSize      uint64
	OMagic, NMagic      bool
	NoRelro             bool
	SeparateCode        Choice
	SeparateSegments    bool // no two loadable segments share a page of the file
	ExecStack           Choice
	NoWarnExecStack     bool
	ErrorExecStack      bool
	ErrorRWX            bool
	WarnRWX             Choice
	StackSize           uint64 // -z stack-size
	Orphans             string // "" or "place", "warn", "error", "discard"
	SortSection         string // "", "name" or "alignment"
	UniqueSections      []string
	KeepTextPrefix      bool
	NoCheckSections     bool
	PrintMemoryUsage    bool
	NonContiguousMemory bool

	// Particular architectures.
	AllowMismatch     bool // link ARM objects whose attributes conflict
	Fix835769         bool
	Fix843419         bool
	ForceBTI          bool
	PACPLT            bool
	BTIReport         Severity
	ForceIBT, ForceSS bool // -z ibt, -z shstk
	IBTPLT            bool
	CETReport         Severity
	ISANeeded         uint32 // bits of GNU_PROPERTY_X86_ISA_1_NEEDED from -z x86-64-v2 and its kin
	Target1Rel        bool
	Target2           string // "" for got-rel, "rel" or "abs"
	PICVeneer         bool

	// Messages and reports.
	FatalWarnings  bool
	NoWarnings     bool
	NoInhibitExec  bool
	NoDemangle     bool
	ErrorLimit     int // 0 for no limit; the command line's default is 20
	Trace          bool
	TraceSymbols   []string
	MapFile        string // "-" for standard output
	Cref           bool
	PrintGC        bool
	PrintICF       bool
	WhyLive        []string
	WhyExtract     string // a file, or "-"
	DependencyFile string
	StackUsage     bool
	Summary        bool // describe the output after the link
	Time           bool
}

// PIC reports whether the output must work at any address.
func (c *Config) PIC() bool { return c.Kind == PIE || c.Kind == Shared }

// InSysroot expands a leading "=" or "$SYSROOT" in a path.
func (c *Config) InSysroot(path string) string {
	for _, prefix := range []string{"=", "$SYSROOT"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			return c.Sysroot + rest
		}
	}
	return path
}
