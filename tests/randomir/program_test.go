// Package randomir holds mc-as against random programs, whose results it works out for itself.
// It shares no code with the toolchain: programs have a form of their own, which is printed for mc-as and interpreted here.
package randomir

import (
	"fmt"
	"strings"
)

// class is a class of the IR, or 'p' for an address, whose class depends on the target.
type class byte

func (c class) isFloat() bool { return c == 's' || c == 'd' }

func (c class) width() int {
	if c == 'w' || c == 's' {
		return 32
	}
	return 64
}

func (c class) integer() class {
	if c.width() == 32 {
		return 'w'
	}
	return 'l'
}

// operand is a temporary, the address of data or of a function, or else a constant.
type operand struct {
	class class
	temp  int
	data  *data
	fn    *function
	bits  uint64
}

type instr struct {
	result operand
	op     string
	args   []operand
	from   []*block // of a phi's arguments
}

// block ends in a return of value, a jump, or a choice by value between two successors.
type block struct {
	id     int
	instrs []instr
	value  operand
	succs  []*block
}

type function struct {
	name, linkage string
	result        class
	params        []operand
	env           bool // the first parameter is the environment
	fixed         int  // how many parameters are named; vaarg fetches the others
	blocks        []*block
	temps         int
}

// data is zeros followed by words.
type data struct {
	name   string
	thread bool
	zeros  int
	words  []uint64
}

// program is run by calling its last function, which takes nothing and returns an l.
type program struct {
	data  []*data
	funcs []*function
}

func (p *program) root() *function { return p.funcs[len(p.funcs)-1] }

type printer struct {
	strings.Builder
	pointer class
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *printer) class(c class) string {
	if c == 'p' {
		c = p.pointer
	}
	return string(c)
}

func (o operand) String() string {
	switch {
	case o.temp != 0:
		return fmt.Sprintf("%%t%d", o.temp)
	case o.fn != nil:
		return "$" + o.fn.name
	case o.data != nil && o.data.thread:
		return "thread $" + o.data.name
	case o.data != nil:
		return "$" + o.data.name
	}
	return fmt.Sprint(int64(o.bits))
}

func (p *printer) program(prog *program) {
	for _, d := range prog.data {
		if d.thread {
			p.printf("thread ")
		}
		p.printf("data $%s = { z %d, l", d.name, d.zeros)
		for _, word := range d.words {
			p.printf(" %d", int64(word))
		}
		p.printf(" }\n")
	}
	for _, f := range prog.funcs {
		p.printf("%s function %c $%s(%s) {\n", f.linkage, f.result, f.name, p.list(f, f.params[:f.fixed]))
		for _, b := range f.blocks {
			p.block(b)
		}
		p.printf("}\n")
	}
}

// list prints the parameters of a function, or the arguments of a call of it.
func (p *printer) list(f *function, values []operand) string {
	var items []string
	for i := range f.params {
		if i == f.fixed {
			items = append(items, "...")
		}
		if i == 0 && f.env {
			items = append(items, fmt.Sprint("env ", values[i]))
		} else if i < len(values) {
			items = append(items, fmt.Sprint(p.class(f.params[i].class), " ", values[i]))
		}
	}
	return strings.Join(items, ", ")
}

func (p *printer) block(b *block) {
	p.printf("@b%d\n", b.id)
	for _, in := range b.instrs {
		if p.printf("\t"); in.result.temp != 0 {
			p.printf("%v =%s ", in.result, p.class(in.result.class))
		}
		if in.op == "call" {
			// The first argument is the callee itself, and the second is its address, which may have been computed.
			p.printf("call %v(%s)\n", in.args[1], p.list(in.args[0].fn, in.args[2:]))
			continue
		}
		var args []string
		for i, arg := range in.args {
			if args = append(args, arg.String()); in.op == "phi" {
				args[i] = fmt.Sprintf("@b%d %v", in.from[i].id, arg)
			}
		}
		op := in.op
		if in.result.class == 'p' && p.pointer == 'w' && strings.HasPrefix(op, "ext") {
			op = "copy"
		}
		p.printf("%s %s\n", op, strings.Join(args, ", "))
	}
	switch len(b.succs) {
	case 0:
		p.printf("\tret %v\n", b.value)
	case 1:
		p.printf("\tjmp @b%d\n", b.succs[0].id)
	default:
		p.printf("\tjnz %v, @b%d, @b%d\n", b.value, b.succs[0].id, b.succs[1].id)
	}
}
