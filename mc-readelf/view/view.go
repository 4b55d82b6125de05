// Package view says which parts of a file the user asked to see.
package view

// Options selects the views, for text and JSON alike.
type Options struct {
	Header, Sections, Groups, Segments, Dynamic, Relocations, Unwind bool
	Symbols, DynamicSymbols, Histogram, Versions, Notes, Attributes  bool
	ArchiveIndex, Disassemble, Sizes                                 bool

	HexDumps, StringDumps []string // sections, by name or number

	Function   string // the only symbol to disassemble, or empty
	SizeLimit  int    // how many rows each table of sizes has, or 0 for all
	Details    bool   // of sections
	UseDynamic bool   // find symbols and relocations as the loader does
	Decompress bool
	Demangle   bool
	Wide       bool
	NoEllipsis bool // after a name that is cut short
}

// OfObjects reports whether any view of an ELF file is selected.
func (o *Options) OfObjects() bool {
	return o.Header || o.Sections || o.Groups || o.Segments || o.Dynamic || o.Relocations || o.Unwind || o.Symbols ||
		o.DynamicSymbols || o.Histogram || o.Versions || o.Notes || o.Attributes || o.Disassemble || o.Sizes ||
		len(o.HexDumps)+len(o.StringDumps) > 0
}

// Source is where an ELF file came from.
type Source struct {
	Path   string
	Member string // empty unless Path is an archive
	Label  string // both, as GNU's tools join them
}

// Index is an archive's symbol index.
type Index struct {
	Path      string
	NamesSize int
	Members   []IndexedMember
}

// IndexedMember is a run of names in an index that one member defines.
type IndexedMember struct {
	Source
	Offset  uint64
	Symbols []string
}
