package toolchain

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Read returns the contents of a file.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Write makes a file, and its folder if need be, and returns its path.
func Write[Contents string | []byte](t testing.TB, path string, data Contents) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(data), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Repo returns the checkout.
func Repo(t testing.TB) string {
	t.Helper()
	return filepath.Dir(Root(t))
}

// InRepo returns the full paths of the checkout's files that match a pattern. There must be some.
func InRepo(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(Repo(t), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

// Text returns the text of the checkout's files that match a pattern, other than tests.
func Text(t testing.TB, pattern string) (text string) {
	t.Helper()
	for _, path := range InRepo(t, pattern) {
		if !strings.HasSuffix(path, "_test.go") {
			text += string(Read(t, path))
		}
	}
	return text
}

// Captures returns the first group of each match of an expression. There must be some.
func Captures(t testing.TB, expression, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(expression).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("nothing matches %s", expression)
	}
	return found
}

// Displays returns the literal blocks of a man page, such as "mc.7", as a reader sees them.
// They come from one section, or from all if that is "".
func Displays(t testing.TB, page, section string) []string {
	t.Helper()
	text := Text(t, "man/"+page)
	if section != "" {
		text = Captures(t, `(?s)\n\.Sh `+section+`(\n.*?\n)(?:\.Sh |$)`, text)[0]
	}
	blocks := Captures(t, `(?ms)^\.Bd -literal[^\n]*\n(.*?)^\.Ed$`, text)
	escapes := strings.NewReplacer(`\e`, `\`, `\&`, "", `\(aq`, "'", `\(dq`, `"`)
	for i, block := range blocks {
		blocks[i] = escapes.Replace(block)
	}
	return blocks
}

// CodeBlocks returns the fenced blocks in a Markdown file of the checkout. languages is an expression, such as "c|ld".
func CodeBlocks(t testing.TB, name, languages string) []string {
	t.Helper()
	return Captures(t, "(?s)```(?:"+languages+")\n(.*?)```", Text(t, name))
}
