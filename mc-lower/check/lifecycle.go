package check

import (
	"mc/lib/target"
	"mc/mc-lower/ast"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// entryParams is the most parameters that each function which the start files call can have.
var entryParams = map[string]int{"main": 3, "init": 3, "life": 0}

// fitsEntry reports whether the start files could call a function.
func (c *Checker) fitsEntry(d *ast.Decl) bool {
	most, named := entryParams[c.Text(d.Name)]
	fits := named && !d.Variadic && len(d.Params) <= most && (d.Type.Kind == types.Int || d.Type == c.Bool || !d.Type.HasValues())
	for i, t := range d.Params {
		fits = fits && (t == c.Invalid || i == 0 && t.Kind == types.Int || i > 0 && t == c.Uptr)
	}
	return fits
}

// exported returns the function that the program exports under a name, if it defines one.
func (c *Checker) exported(name string) *ast.Decl {
	if d := c.globals[c.Names.Find(name)]; d != nil && d.Body != 0 && !d.Has(ast.Static|ast.Inline) {
		return d
	}
	return nil
}

// lifecycle checks the functions that the start files call.
func (c *Checker) lifecycle() {
	fini := c.exported("fini")
	if fini != nil && len(fini.Params) == 0 && !fini.Type.IsAggregate() && fini.Type.Kind != types.Float {
		c.Fini = fini
	}
	if c.Main = c.exported("main"); c.Main != nil {
		c.requireEntry(c.Main)
		if c.WrapsMain = c.Fini != nil && c.Target.OS != target.MELF; c.WrapsMain {
			c.Main.Symbol, c.Main.Modifiers = "main.body", ast.Static
		}
		named := c.Lookup(c.Names.Find("fini"), false)
		if c.Target.OS == target.MELF && c.Fini == nil && named != nil && named.IsDefinition() && named.Kind <= ast.VarDecl {
			c.errors.Add(named.Span, source.BadDeclaration, "in a MELF program, fini must be an exported function with no parameters")
		}
	} else if first, life := c.exported("init"), c.exported("life"); first != nil && life != nil {
		c.IsModel = first.IsEntry && life.IsEntry
		if fini != nil { // or else they may be a library's functions that happen to have these names
			c.requireEntry(first)
			c.requireEntry(life)
		}
	}
}

func (c *Checker) requireEntry(d *ast.Decl) {
	if name := c.Text(d.Name); !d.IsEntry {
		takes := "nothing"
		if entryParams[name] > 0 {
			takes = "at most an integer count, uptr argv and uptr envp"
		}
		c.errors.Add(d.Span, source.BadDeclaration, "%s must return an integer or nothing, and take %s", name, takes)
	}
}
