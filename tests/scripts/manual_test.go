package scripts

import (
	"regexp"
	"strings"
	"testing"

	"mc/tests/toolchain"
)

const manual = "man/mc-script.5"

func TestManualHasEveryKeyword(t *testing.T) {
	page := toolchain.Text(t, manual)
	for _, keyword := range toolchain.Captures(t, `"([A-Z][A-Z_2]+)"`, toolchain.Text(t, "mc-ld/script/*.go")) {
		if !strings.HasPrefix(keyword, "SHF_") && !regexp.MustCompile(`\b`+keyword+`\b`).MatchString(page) {
			t.Errorf("%s does not mention %s", manual, keyword)
		}
	}
}

func TestManualsExamplesEqualGNUs(t *testing.T) {
	examples := toolchain.Displays(t, "mc-script.5", "EXAMPLES")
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
	example := toolchain.Text(t, "examples/firmware/*")
	for _, excerpt := range toolchain.CodeBlocks(t, "docs/firmware.md", "ld|c|make") {
		if !strings.Contains(example, excerpt) {
			t.Errorf("examples/firmware does not have:\n%s", excerpt)
		}
	}
}
