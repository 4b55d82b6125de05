package object

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxMangled is the length of the longest name that is demangled.
const maxMangled = 1 << 16

// maxDemangledLog cuts the result at 2 to this power, since substitutions let a short name stand for an enormous one.
const maxDemangledLog = 18

// Display returns a name as the user asked to see it.
func (f *File) Display(name string) string {
	if !f.Demangle || len(name) > maxMangled || !strings.HasPrefix(name, "_") {
		return name
	}
	if strings.HasPrefix(name, "_Z") {
		if disguised := disguiseScopes(name); disguised != name || strings.Contains(name, "JEE") {
			if text, ok := demangleAmended(disguised, disguised != name); ok {
				return text
			}
		}
	}
	return demangle.Filter(name, demangle.MaxLength(maxDemangledLog))
}

// Clang writes trait<T>::value as "sr5traitIT_EE5value". Package demangle counts "trait" as something that a later
// substitution can stand for, which the ABI does not, and so shows the wrong types for the parameters that follow.
// With "dtcl" in place of "sr" the same text reads as trait<T>().value, which it counts rightly.
const scopeCode, callCode = "sr", "dtcl"

func disguiseScopes(name string) string {
	if !strings.Contains(name, scopeCode) || strings.Contains(name, callCode) {
		return name
	}
	parts := strings.Split(name, scopeCode)
	var b strings.Builder
	b.WriteString(parts[0])
	for _, part := range parts[1:] {
		if part != "" && part[0] >= '1' && part[0] <= '9' {
			b.WriteString(callCode)
		} else {
			b.WriteString(scopeCode)
		}
		b.WriteString(part)
	}
	return b.String()
}

// demangleAmended takes off the disguise, and writes ">>" where GNU does: after an empty pack of arguments.
func demangleAmended(name string, disguised bool) (string, bool) {
	tree, err := demangle.ToAST(name)
	if err != nil {
		return "", false
	}
	const marker = "\x00"
	budget := 1 << maxDemangledLog // parts are shared, so a walk can be as long as the text
	amended := tree.Copy(func(node demangle.AST) demangle.AST {
		switch node := node.(type) {
		case *demangle.Template:
			if n := len(node.Args); n > 1 {
				if pack, ok := node.Args[n-1].(*demangle.ArgumentPack); ok && len(pack.Args) == 0 {
					return &demangle.Template{Name: node.Name, Args: append(node.Args[:n-1:n-1], &demangle.Name{Name: marker})}
				}
			}
		case *demangle.Binary:
			if disguised {
				return restoreScope(node)
			}
		}
		return nil
	}, func(demangle.AST) bool { budget--; return budget < 0 })
	if amended != nil {
		tree = amended
	}
	text := demangle.ASTToString(tree, demangle.MaxLength(maxDemangledLog))
	return strings.ReplaceAll(text, ", "+marker, ""), budget >= 0 && !strings.Contains(text, callCode)
}

// restoreScope turns a(b, c).d into a::b::c::d, and returns nil for anything else.
func restoreScope(access *demangle.Binary) demangle.AST {
	operator, _ := access.Op.(*demangle.Operator)
	call, _ := access.Left.(*demangle.Binary)
	if operator == nil || operator.Name != "." || call == nil {
		return nil
	}
	arguments, ok := call.Right.(*demangle.ExprList)
	if !ok {
		return nil
	}
	scope := call.Left
	for _, name := range arguments.Exprs {
		scope = &demangle.Qualified{Scope: scope, Name: name}
	}
	return &demangle.Qualified{Scope: scope, Name: access.Right}
}
