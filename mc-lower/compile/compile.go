// Package compile turns an .mc file into IR. It is the order of mc-lower's steps:
//
//	scan    every file into one stream of tokens
//	parse   the declarations, skipping the bodies of functions
//	check   the declarations; nothing outside a function changes after this
//	then, for each function and on every core: parse, check, borrow, lower
//
// A function goes through all four steps while its tree is in the cache, and the next one reuses its memory.
package compile

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"mc/lib/diag"
	"mc/lib/par"
	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/borrow"
	"mc/mc-lower/check"
	"mc/mc-lower/lower"
	"mc/mc-lower/parse"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
)

// Options say how to compile.
type Options struct {
	Target       target.Target
	Config       map[string]string // settings for #if, which override the target's
	IncludePaths []string
	Debug        bool // record source lines
	NoFiles      bool // refuse to include or embed anything but built-in headers
}

// Result is a compiled file.
type Result struct {
	IR     [][]byte // the text, in pieces
	Inputs []string // the files that it included or embedded
}

// File compiles a source file. The error, if there is one, holds every fault found.
func File(main *diag.Source, options Options) (*Result, error) {
	scanner := scan.New(&loader{options}, settings(options))
	if !scanner.Add(scan.Loaded{Path: main.Name, Key: fileKey(main.Name), Text: main.Text}) {
		return nil, errors.New(main.Name + " is larger than 2 GiB")
	}
	helpers, _ := builtinHeader("builtin")
	if !scanner.Add(helpers) {
		return nil, errors.New(main.Name + " and its headers are larger than 2 GiB")
	}
	stream, faults := scanner.Finish(), scanner.Errors
	if len(faults) > 0 {
		return nil, faults.Report(&stream.Files)
	}

	decls := parse.New(stream, new(ast.Arena), &faults).Decls()
	if len(faults) > 0 {
		return nil, append(faults, syntaxErrors(stream, decls)...).Report(&stream.Files)
	}

	unit := lower.NewUnit(check.Declarations(stream, decls, options.Target, &faults), options.Debug)
	functions, more := compileFunctions(unit, len(faults) == 0)
	if faults = append(faults, more...); len(faults) > 0 {
		return nil, faults.Report(&stream.Files)
	}
	return &Result{IR: unit.Finish(functions), Inputs: stream.Inputs}, nil
}

// settings returns what #if sees. The built-in headers are for the real machine, whatever the program is told.
func settings(options Options) scan.Settings {
	t := options.Target
	machine := map[string]string{"arch": t.Arch.String(), "ptr_size": strconv.Itoa(t.Arch.PtrSize())}
	program := maps.Clone(machine)
	program["os"] = t.OS.String()
	maps.Copy(program, options.Config)
	system := maps.Clone(program)
	maps.Copy(system, machine)
	return scan.Settings{Program: program, System: system}
}

// syntaxErrors parses the bodies of functions that cannot be checked, so that one run reports more.
func syntaxErrors(stream *scan.Stream, decls []*ast.Decl) (faults source.Errors) {
	var arena ast.Arena
	parser := parse.New(stream, &arena, &faults)
	for _, d := range decls {
		if d.Body != 0 {
			arena.Reset()
			parser.Body(d)
		}
	}
	return faults
}

// worker is one goroutine's tools.
type worker struct {
	arena   ast.Arena
	faults  source.Errors
	parser  *parse.Parser
	checker *check.Checker
	borrows *borrow.Checker
	lowerer *lower.Lowerer
}

func newWorker(unit *lower.Unit) *worker {
	w := &worker{}
	w.parser, w.checker = parse.New(unit.Stream, &w.arena, &w.faults), unit.NewChecker(&w.arena, &w.faults)
	w.borrows, w.lowerer = borrow.NewChecker(&unit.Names, &w.faults), unit.NewLowerer(&w.faults)
	return w
}

// compile takes a function through the steps, each only if all before have passed.
func (w *worker) compile(d *ast.Decl, declarationsPassed bool) (none lower.Function) {
	w.arena.Reset()
	before := len(w.faults)
	body := w.parser.Body(d)
	if len(w.faults) > before {
		return none
	}
	fn := w.checker.Func(d, body)
	if len(w.faults) > before || !declarationsPassed {
		return none
	}
	w.borrows.Func(fn)
	if len(w.faults) > before {
		return none
	}
	return w.lowerer.Func(fn)
}

// batch is how many functions a worker takes at a time. A small file is not worth a second thread.
const batch = 64

// compileFunctions compiles every function that is needed, in waves: one can make another needed.
// The results are indexed as the declarations are.
func compileFunctions(unit *lower.Unit, declarationsPassed bool) ([]lower.Function, source.Errors) {
	functions, workers := make([]lower.Function, len(unit.Decls)), make([]*worker, par.Workers())
	var waiting []int
	for i, d := range unit.Decls {
		if d.Body != 0 {
			waiting = append(waiting, i)
		}
	}
	for {
		var wave []int
		waiting = slices.DeleteFunc(waiting, func(i int) bool {
			ready := unit.Decls[i].IsNeeded()
			if ready {
				wave = append(wave, i)
			}
			return ready
		})
		if len(wave) == 0 {
			break
		}
		par.ForWorker((len(wave)+batch-1)/batch, func(id, n int) {
			if workers[id] == nil {
				workers[id] = newWorker(unit)
			}
			for _, i := range wave[n*batch : min(len(wave), (n+1)*batch)] {
				functions[i] = workers[id].compile(unit.Decls[i], declarationsPassed)
			}
		})
	}
	var faults source.Errors
	for _, w := range workers {
		if w != nil {
			faults = append(faults, w.faults...)
		}
	}
	return functions, faults
}
