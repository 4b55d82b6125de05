// Package options reads mc-ld's command line.
//
// One table lists every option, and drives both the parser and --help. It is static data, so that a link pays
// nothing for it at start-up: an entry holds plain function literals, never the result of a call.
//
// An option that the linker cannot honour is refused, unless ignoring it leaves the program's meaning as it is.
// Build tools probe for options, and fall back when a refusal says "unrecognized".
package options

import (
	"mc/mc-ld/config"
)

// Query is a question that the command line asks in place of a link.
type Query uint8

// The queries.
const (
	NoQuery Query = iota
	Help
	Version
	DumpVersion
	DumpConfig
	SearchDirs
	Sysroot
	OutputFormat
)

// Size is the value of a size option, if it was given.
type Size struct {
	Bytes uint64
	Given bool
}

// Or returns the size, or fallback if none was given.
func (s Size) Or(fallback uint64) uint64 {
	if s.Given {
		return s.Bytes
	}
	return fallback
}

// Command is a command line that has been read. The driver completes its Config from the other fields.
type Command struct {
	config.Config

	Query       Query
	Emulation   bool // -m was given
	ShowVersion bool // -v
	Emulations  bool // -V
	Verbose     bool
	NoFork      bool
	Threads     int // 0 for as many as the machine and make allow

	Dynamic     bool // --dynamic
	Static      bool // -static, anywhere on the line
	NoStdlib    bool
	DefaultDirs []string // -Y
	JustSymbols []string // files
	Plugin      string
	NoConfig    bool
	Root        string // --sys-root
	StdinName   string

	Stack, Heap, HeapLimit Size
	NoHeap                 bool

	state  config.Input   // the options in force for the next input
	pushed []config.Input // by --push-state
	groups int            // how many are open
}

// names lists the spellings of an option. A long name takes one dash or two, whichever it is listed with.
type names = []string

// Option is an entry of the table. One with no function is accepted and ignored.
type Option struct {
	Names names
	Off   names  // the spellings that undo it
	Value string // what its value is called, in brackets if it is optional and must then follow "="
	Help  string

	do     func(c *Command)
	toggle func(c *Command, on bool)
	text   func(c *Command, value string)
	parse  func(c *Command, value string) error
}

// Group holds the options on one subject.
type Group struct {
	Title   string
	Options []Option
}

// Table lists every option that is accepted, in the order of --help and the manual.
var Table = []Group{
	{"Inputs", inputOptions},
	{"Output", outputOptions},
	{"Symbols", symbolOptions},
	{"Dynamic linking", dynamicOptions},
	{"Sections and layout", layoutOptions},
	{"Particular architectures", archOptions},
	{"MELF and the system root", melfOptions},
	{"Messages and reports", reportOptions},
	{"The linker itself", linkerOptions},
	{"Accepted and ignored", ignoredOptions},
}

// Keywords lists what may follow -z.
var Keywords = []Group{
	{"Keywords of -z", keywords},
	{"Keywords of -z that are accepted and ignored", ignoredKeywords},
}

func (o *Option) optional() bool { return o.Value != "" && o.Value[0] == '[' }

func (o *Option) needsValue() bool { return o.Value != "" && o.Value[0] != '[' }

func (o *Option) apply(c *Command, on bool, value string) error {
	switch {
	case o.toggle != nil && (!on || o.parse == nil):
		o.toggle(c, on)
	case o.do != nil:
		o.do(c)
	case o.text != nil:
		o.text(c, value)
	case o.parse != nil:
		return o.parse(c, value)
	}
	return nil
}
