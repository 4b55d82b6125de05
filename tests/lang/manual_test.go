package lang

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"mc/tests/toolchain"
)

func readRepo(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(inRepo(t, name)[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var (
	display  = regexp.MustCompile(`(?s)\n\.Bd -literal[^\n]*\n(.*?\n)\.Ed\n`)
	fromRoff = strings.NewReplacer(`\e`, `\`, `\&`, "", `\(aq`, "'")
)

// TestLanguageManual runs each example of mc-lang(7), or checks that it is refused with the error that it names.
func TestLanguageManual(t *testing.T) {
	examples := display.FindAllStringSubmatch(readRepo(t, "man/mc-lang.7"), -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for i, m := range examples {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			text := fromRoff.Replace(m[1])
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

// TestToolManual checks that mc-lower(1) has every option and every error code.
func TestToolManual(t *testing.T) {
	page := readRepo(t, "man/mc-lower.1")
	options := regexp.MustCompile(`(?m)^ +--?(\w+)`).FindAllStringSubmatch(toolchain.Output(t, "", "mc-lower", "--help"), -1)
	codes := regexp.MustCompile(`Code = (\d+)`).FindAllStringSubmatch(readRepo(t, "mc-lower/source/errors.go"), -1)
	if len(options) == 0 || len(codes) != strings.Count(page, "\n.It Sy E") {
		t.Errorf("found %d options and %d codes, and the page has %d codes", len(options), len(codes), strings.Count(page, "\n.It Sy E"))
	}
	for _, m := range options {
		if !regexp.MustCompile(`(?m)^\.It .*Fl -?` + m[1] + `\b`).MatchString(page) {
			t.Errorf("the page lacks -%s", m[1])
		}
	}
	for _, m := range codes {
		if !strings.Contains(page, "\n.It Sy E"+m[1]+"\n") {
			t.Errorf("the page lacks E%s", m[1])
		}
	}
	toolchain.Output(t, "", "mandoc", "-Tlint", "-Wwarning", inRepo(t, "man/mc-lower.1")[0], inRepo(t, "man/mc-lang.7")[0])
}
