// Package respfile expands @file arguments as the GNU tools do.
package respfile

import (
	"fmt"
	"strings"

	"mc/lib/mem"
)

// MaxDepth is how deeply response files may name further response files.
const MaxDepth = 64

// maxFiles stops a few files that name each other many times over from expanding without end.
const maxFiles = 100_000

// Expand replaces each @file by the words in that file. An argument whose file cannot be read stays as it is.
// It also returns the files that it has read.
func Expand(args []string) (words, files []string, err error) {
	var expand func(args []string, depth int) error
	expand = func(args []string, depth int) error {
		for _, arg := range args {
			if len(arg) < 2 || arg[0] != '@' {
				words = append(words, arg)
				continue
			}
			text, err := mem.Open(arg[1:])
			if err != nil {
				words = append(words, arg)
				continue
			}
			if files = append(files, arg[1:]); depth == MaxDepth || len(files) > maxFiles {
				return fmt.Errorf("%s: response files nest too deeply; does one name itself?", arg[1:])
			}
			inner := Split(mem.String(text.Data))
			text.Close()
			if err := expand(inner, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	err = expand(args, 0)
	return words, files, err
}

// Split cuts text into words at white space. Quotes may start mid-word, and a backslash escapes the next character.
func Split(text string) []string {
	text = strings.TrimPrefix(text, "\ufeff")
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote == 0 && (c == ' ' || c >= '\t' && c <= '\r'):
			if inWord {
				words, word, inWord = append(words, string(word)), word[:0], false
			}
		default:
			start := i
			for i+1 < len(text) && text[i+1] > '\'' && text[i+1] != '\\' { // white space and quotes are lower
				i++
			}
			word, inWord = append(word, text[start:i+1]...), true
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}
