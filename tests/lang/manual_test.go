package lang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mc/tests/toolchain"
)

// TestLanguageManual runs each example of mc-lang(7), or checks that it is refused with the error that it names.
func TestLanguageManual(t *testing.T) {
	for i, text := range toolchain.Displays(t, "mc-lang.7", "") {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			source := writeFile(t, "example.mc", text)
			code := header(text, "expect-error")
			if code == "" {
				checkProgram(t, source, bare())
				return
			}
			output, err := toolchain.Command(t, "", "mc-lower", source).CombinedOutput()
			if err == nil || strings.Count(string(output), "error[") != 1 || !strings.Contains(string(output), "error["+code+"]") {
				t.Errorf("want one error %s, got %v\n%s", code, err, output)
			}
		})
	}
}

func TestManualListsTheErrorCodes(t *testing.T) {
	codes := toolchain.Captures(t, `Code = (\d+)`, toolchain.Text(t, "mc-lower/source/errors.go"))
	listed := toolchain.Captures(t, `\n\.It Sy E(\d+)\n`, toolchain.Text(t, "man/mc-lower.1"))
	if slices.Sort(codes); !slices.Equal(codes, listed) {
		t.Errorf("the compiler has\n%v\nbut mc-lower(1) lists\n%v", codes, listed)
	}
}
