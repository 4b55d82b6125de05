package scripts

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mc/tests/toolchain"
)

const manual = "man/mc-script.5"

// readAll returns the text of the repository's files that match a pattern, other than tests.
func readAll(t *testing.T, pattern string) (text string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("../..", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(path, "_test.go") {
			text += string(data)
		}
	}
	return text
}

// captures returns the first group of each match of an expression, which must have some.
func captures(t *testing.T, expression, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(expression).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("nothing matches %s", expression)
	}
	return found
}

func TestManualHasEveryKeyword(t *testing.T) {
	toolchain.Output(t, "../..", "mandoc", "-Tlint", "-Wwarning", manual)
	page := readAll(t, manual)
	for _, keyword := range captures(t, `"([A-Z][A-Z_2]+)"`, readAll(t, "mc-ld/script/*.go")) {
		if !strings.HasPrefix(keyword, "SHF_") && !regexp.MustCompile(`\b`+keyword+`\b`).MatchString(page) {
			t.Errorf("%s does not mention %s", manual, keyword)
		}
	}
}

func TestManualsExamplesEqualGNUs(t *testing.T) {
	_, section, _ := strings.Cut(readAll(t, manual), ".Sh EXAMPLES")
	examples := captures(t, `(?s)\.Bd [^\n]*\n(.*?)\.Ed`, section)
	eachArch(t, func(t *testing.T, b bench) {
		for _, example := range examples {
			b.write(t, "example.ld", example)
			options := []string{"-T", "example.ld"}
			if strings.HasPrefix(example, "VERSION") {
				options = options[1:] // as an input, since with -T GNU ld would drop its default script
			}
			if diff := b.compare(t, options...); diff != "" {
				t.Errorf("%s%s", example, diff)
			}
		}
	})
}

// The example itself runs in testdata/script.
func TestGuideQuotesTheExample(t *testing.T) {
	example := readAll(t, "examples/firmware/*")
	for _, excerpt := range captures(t, "(?s)```(?:ld|c|make)\n(.*?)```", readAll(t, "docs/firmware.md")) {
		if !strings.Contains(example, excerpt) {
			t.Errorf("examples/firmware does not have:\n%s", excerpt)
		}
	}
}
