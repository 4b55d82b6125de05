// Package script parses GNU ld's linker scripts, version scripts and dynamic lists, as mc-script(5) describes them.
// It only builds trees; package layout gives them meaning.
package script

import (
	"debug/elf"

	"mc/lib/diag"
)

// Script is a linker script, with the files that it includes.
type Script struct {
	Inputs     []Input
	SearchDirs []string
	Entry      string
	Externs    []string
	Output     string
	Map        string
	Format     string // OUTPUT_FORMAT
	FormatAt   diag.Span
	Arch       string // OUTPUT_ARCH
	ArchAt     diag.Span
	Versions   []Version

	ForceCommon, InhibitCommon, ForceGroups bool
	SaneExpr                                bool // LD_FEATURE("SANE_EXPR")

	// Explicit is set by the linker for -T: the script replaces the default one unless it has INSERT.
	Explicit bool

	// Statements holds what stands inside SECTIONS and what stands outside it, in one order.
	Statements             []Statement
	HasSections, HasInsert bool
	Regions                []Region
	RegionAliases          []RegionAlias
	Segments               []Segment
	NoCrossRefs            []NoCrossRefs
}

// InputSections yields the input section descriptions of all output sections.
func (s *Script) InputSections(yield func(*InputSections) bool) {
	for _, st := range s.Statements {
		if out, ok := st.(*OutputSection); ok {
			for _, st := range out.Body {
				if in, ok := st.(*InputSections); ok && !yield(in) {
					return
				}
			}
		}
	}
}

// Input is a file that INPUT, GROUP or STARTUP names.
type Input struct {
	Name                       string // without the -l of a Library
	Library, AsNeeded, Startup bool
	Binary                     bool // it follows TARGET(binary)
	Group                      int  // 0, or the number of its GROUP command in this script
	At                         diag.Span
}

// Name is a word with its place.
type Name struct {
	Text string
	At   diag.Span
}

// Region is an entry of MEMORY.
type Region struct {
	Name           Name
	Accept, Reject Attributes
	Origin, Length *Expr
}

// Attributes is a set of the letters by which a Region attracts sections.
type Attributes uint8

// The attributes.
const (
	ReadOnly    Attributes = 1 << iota // r
	Writable                           // w
	Executable                         // x
	Allocated                          // a
	Initialized                        // i or l
)

// RegionAlias is a REGION_ALIAS command.
type RegionAlias struct{ Alias, Region Name }

// Segment is an entry of PHDRS.
type Segment struct {
	Name                       Name
	Type, Load, Flags          *Expr // the last two may be nil
	FileHeader, ProgramHeaders bool
}

// NoCrossRefs lists output sections that must not refer to each other.
type NoCrossRefs struct {
	Sections []string
	To       bool // only references to the first are forbidden
	At       diag.Span
}

// Statement is one of *Assignment, *Assertion, *OutputSection and *Insert,
// or in an output section one of *Assignment, *Assertion, *InputSections, *Data and *Fill.
type Statement interface{ statement() }

func (*Assignment) statement()    {}
func (*Assertion) statement()     {}
func (*OutputSection) statement() {}
func (*Insert) statement()        {}
func (*InputSections) statement() {}
func (*Data) statement()          {}
func (*Fill) statement()          {}

// Assignment gives a value to a symbol, or to the location counter if Name is ".". "a += b" is held as "a = a + b".
type Assignment struct {
	Name            string
	Value           *Expr
	Provide, Hidden bool
	At              diag.Span
}

// Assertion is ASSERT as a statement.
type Assertion struct{ Check *Expr }

// Insert moves the statements before it next to an output section of another script.
type Insert struct {
	Before  bool
	Section Name
}

// Discard is the name of the output section whose inputs are thrown away.
const Discard = "/DISCARD/"

// Kind is the type written after an output section's address.
type Kind uint8

// The kinds of output section.
const (
	Normal       Kind = iota
	NoLoad            // takes addresses but no bytes of the file
	NoAlloc           // INFO, COPY, DSECT or OVERLAY
	FirstOverlay      // the first section of an OVERLAY command
	LaterOverlay
)

// Constraint is a condition on the inputs of an output section.
type Constraint uint8

// The constraints.
const (
	Always Constraint = iota
	OnlyIfReadOnly
	OnlyIfWritable
)

// OutputSection describes an output section. Any of its expressions may be nil.
type OutputSection struct {
	Name                              Name
	Addr, Load, Align, SubAlign, Type *Expr
	Kind                              Kind
	Constraint                        Constraint
	ReadOnly, AlignWithInput          bool
	Body                              []Statement
	Region, LoadRegion                Name
	Segments                          []Name
	Fill                              *Fill
	// DotAfter is where the location counter goes after the last section of an overlay.
	DotAfter *Expr
}

// Sort is a key by which input sections are ordered.
type Sort uint8

// The keys.
const (
	Unsorted Sort = iota // unless --sort-section says otherwise
	NeverSorted
	ByName
	ByAlignment
	ByPriority
)

// Order is a nest of SORT commands.
type Order struct {
	First, Second Sort
	Reverse       bool
}

// InputSections takes the sections that match any of its patterns from the files that match File.
type InputSections struct {
	File          string
	FileOrder     Order
	Exclude       []string // files
	Patterns      []SectionPattern
	With, Without elf.SectionFlag
	Keep          bool
	At            diag.Span
}

// SectionPattern is one pattern of an InputSections.
type SectionPattern struct {
	Name    string
	Exclude []string // files
	Order   Order
}

// Data is BYTE, SHORT, LONG, QUAD or SQUAD, or ASCIZ if Value is nil.
type Data struct {
	Size  int
	Value *Expr
	Text  string // with its terminator
	At    diag.Span
}

// Fill is what goes into the gaps of an output section: Bytes, or if that is nil the four big-endian bytes of Value.
type Fill struct {
	Bytes []byte
	Value *Expr
}

// Expr is an expression. X, Y and Z are its operands, as many as Op takes.
type Expr struct {
	Op      Op
	Number  uint64
	Name    string // a symbol, section, region or segment, or the message of Assert
	X, Y, Z *Expr
	At      diag.Span
}

// Walk calls visit for the expression, which may be nil, and all those inside it.
func (e *Expr) Walk(visit func(*Expr)) {
	if e != nil {
		visit(e)
		e.X.Walk(visit)
		e.Y.Walk(visit)
		e.Z.Walk(visit)
	}
}

// Op is the operator or function at the root of an expression.
type Op uint8

// The operators, by what they take.
const (
	Number Op = iota
	Dot
	SizeOfHeaders
	MaxPageSize
	CommonPageSize

	Symbol // Name
	Defined
	Addr
	LoadAddr
	SizeOf
	AlignOf
	Origin
	Length

	Negate // X
	Not
	Complement
	Absolute
	AlignDot
	Log2Ceil
	DataSegmentEnd

	Add // X and Y
	Subtract
	Multiply
	Divide
	Remainder
	ShiftLeft
	ShiftRight
	And
	Or
	Xor
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	LogicalAnd
	LogicalOr
	Max
	Min
	Align
	DataSegmentAlign
	DataSegmentRelroEnd

	Conditional  // X ? Y : Z
	SegmentStart // Name, and X if the command line does not set it
	Assert       // X, and the message in Name
)
