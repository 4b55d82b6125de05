package scan

import (
	"strings"

	"mc/mc-lower/source"
)

// maxIncludeDepth is how deeply files may include one another.
const maxIncludeDepth = 200

// condition is an #if whose #endif has not come yet.
type condition struct {
	at      source.Span
	taken   bool // one of its branches has been chosen
	hasElse bool
}

var parsedDirectives = map[string]Kind{"define": Define, "section": Section, "opcode": Opcode}

// directiveName reads a '#' and the word after it.
func (l *lexer) directiveName() (name string, start int) {
	start = l.at
	l.at++
	l.skipSpace(true)
	return l.word(), start
}

func (l *lexer) directive() {
	name, start := l.directiveName()
	at := l.span(start)
	switch name {
	case "if":
		l.conditions = append(l.conditions, condition{at: at})
		fallthrough
	case "elif", "else", "endif":
		if !l.branch(name, at) {
			l.skipBranches()
		}
	case "include":
		l.include(at)
	case "embed":
		l.embed(start)
	case "define", "section", "opcode":
		l.emit(parsedDirectives[name], start, 0)
		if tokens := l.line(); name == "define" && len(tokens) > 0 && tokens[0].Kind == Ident && !l.file.System {
			l.defined[Name(tokens[0].Value)] = true
		}
		l.emit(LineEnd, l.at, 0)
	case "error":
		l.Errors.Add(at, source.ErrorDirective, "%s", strings.Trim(l.restOfLine(), " \t\r\""))
		l.at += len(l.restOfLine())
	case "rule", "token", "infix", "prefix":
		l.Errors.Add(at, source.RefusedDirective, "#%s is not supported: a program cannot extend the syntax", name)
		l.at += len(l.restOfLine())
	case "ifdef", "ifndef":
		l.Errors.Add(at, source.BadDirective, "there is no #%s: #if tests a setting, and a file is included only once anyway", name)
		l.conditions = append(l.conditions, condition{at: at})
		l.at += len(l.restOfLine())
	default:
		l.Errors.Add(at, source.BadDirective, "unknown directive #%s", name)
		l.at += len(l.restOfLine())
	}
}

// line reads the rest of a directive's tokens and returns them. Its braces pair with none outside.
func (l *lexer) line() []Token {
	first, outer := len(l.Tokens), l.braces
	l.braces, l.inDirective = nil, true
	for l.skipSpace(true); l.at < len(l.text) && l.text[l.at] != '\n'; l.skipSpace(true) {
		l.token()
	}
	for _, open := range l.braces {
		l.Tokens[open].Value = uint32(len(l.Tokens) - 1)
	}
	l.braces, l.inDirective = outer, false
	return l.Tokens[first:]
}

// takeLine is line for tokens that the parser is not to see. They last until the next one is read.
func (l *lexer) takeLine() []Token {
	tokens := l.line()
	l.Tokens = l.Tokens[:len(l.Tokens)-len(tokens)]
	return tokens
}

func (l *lexer) endOfDirective() {
	if extra := l.takeLine(); len(extra) > 0 {
		l.Errors.Add(extra[0].Span(), source.BadDirective, "expected the end of the line, found %s", extra[0].Kind)
	}
}

// branch reads the rest of an #if, #elif, #else or #endif, and reports whether the text after it counts.
func (l *lexer) branch(name string, at source.Span) bool {
	if len(l.conditions) == 0 {
		l.Errors.Add(at, source.BadDirective, "#%s has no #if", name)
		l.takeLine()
		return true
	}
	c := &l.conditions[len(l.conditions)-1]
	if name == "endif" {
		l.conditions = l.conditions[:len(l.conditions)-1]
		l.endOfDirective()
		return true
	}
	if c.hasElse {
		l.Errors.Add(at, source.BadDirective, "#%s comes after #else", name)
	}
	holds := true
	if c.hasElse = name == "else"; c.hasElse {
		l.endOfDirective()
	} else {
		holds = l.evaluate(l.takeLine())
	}
	chosen := holds && !c.taken
	c.taken = c.taken || holds
	return chosen
}

// skipBranches passes text up to the next branch of the innermost #if that counts.
func (l *lexer) skipBranches() {
	nested := 0
	for l.skipSpace(false); l.at < len(l.text); l.skipSpace(false) {
		switch l.text[l.at] {
		case '"', '\'':
			reported := len(l.Errors)
			l.quoted()
			l.Errors = l.Errors[:reported]
		case '#':
			switch name, start := l.directiveName(); {
			case name == "if":
				nested++
			case name == "endif" && nested > 0:
				nested--
			case nested == 0 && (name == "elif" || name == "else" || name == "endif") && l.branch(name, l.span(start)):
				return
			}
		default:
			l.at++
		}
	}
}

// load reads "name" or <name>, which ends the directive, and finds that file.
func (l *lexer) load() (file Loaded, at source.Span, ok bool) {
	l.skipSpace(true)
	start, line := l.at, l.restOfLine()
	angled := strings.HasPrefix(line, "<")
	closing := `"`
	if angled {
		closing = ">"
	}
	name, _, closed := strings.Cut(line[min(1, len(line)):], closing)
	if !closed || !angled && line[0] != '"' {
		l.at += len(line)
		l.Errors.Add(l.span(start), source.BadDirective, `expected "file" or <name>`)
		return file, at, false
	}
	l.at += len(name) + 2
	at = l.span(start)
	l.endOfDirective()
	file, err := l.loader.Load(name, angled, l.file)
	if err != nil {
		l.Errors.Add(at, source.MissingFile, "%v", err)
		return file, at, false
	}
	if !file.System && !l.included[file.Key] {
		l.Inputs = append(l.Inputs, file.Path)
	}
	return file, at, true
}

func (l *lexer) include(directive source.Span) {
	file, at, ok := l.load()
	switch {
	case !ok:
	case len(l.braces) > 0:
		l.Errors.Add(directive, source.BadDirective, "#include cannot stand inside braces")
	case l.depth == maxIncludeDepth:
		l.Errors.Add(at, source.OverLimit, "files are included more than %d deep", maxIncludeDepth)
	default:
		l.depth++
		if !l.Add(file) {
			l.Errors.Add(at, source.OverLimit, "the source is larger than 2 GiB")
		}
		l.depth--
	}
}

func (l *lexer) embed(start int) {
	l.emit(Embed, start, 0)
	l.skipSpace(true)
	if isWordByte[l.peek(0)] {
		l.token()
		if name := l.Tokens[len(l.Tokens)-1]; name.Kind == Ident {
			size := l.Names.Text(Name(name.Value)) + "_size"
			name.Value = uint32(l.Names.add(size, hashOf(size)))
			l.Tokens = append(l.Tokens, name)
		}
	}
	file, _, _ := l.load()
	l.emit(String, l.at, uint32(len(l.Strings)))
	l.Strings = append(l.Strings, file.Text)
	l.emit(LineEnd, l.at, 0)
}
