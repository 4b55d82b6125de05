package script

import "strings"

// Demangling takes a hundred times as long as matching, and most symbols match no extern "C++" pattern.
// A pattern such as "app::Widget::*" can only match a name whose mangled form holds "6Widget": its witness.

// witnesses holds a witness of every pattern, or is nil if some pattern has none.
type witnesses map[string]bool

// witnessOf returns the last whole identifier in a pattern's literal start that the demangler cannot have made up.
func witnessOf(p Pattern) (witness string) {
	text := p.Text
	if i := strings.IndexAny(text, `*?[\`); i >= 0 && !p.Exact {
		text = text[:i]
	}
	for {
		end := strings.IndexFunc(text, func(r rune) bool { return r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') })
		if end <= 0 {
			return witness
		}
		word := text[:end]
		rest, more := strings.CutPrefix(text[end:], "::")
		if word == "std" || word == "operator" || word == "decltype" || !more && text[end] != '(' {
			return witness
		}
		witness, text = word, rest
		if !more {
			return witness
		}
	}
}

// mayMatch reports whether a symbol is worth demangling.
func (w witnesses) mayMatch(name string) bool {
	if w == nil || !strings.HasPrefix(name, "_Z") || strings.ContainsAny(name, "$.") { // Rust escapes its names
		return true
	}
	for end := 1; end < len(name); end++ {
		if name[end]-'0' <= 9 {
			continue
		}
		// The digits before end may be a length, or the end of an identifier and then a length.
		length, scale := 0, 1
		for at := end - 1; name[at]-'0' <= 9 && scale <= 1000; at, scale = at-1, scale*10 {
			if length += scale * int(name[at]-'0'); end+length <= len(name) && w[name[end:end+length]] {
				return true
			}
		}
	}
	return false
}
