package compile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/ir"
	"mc/lib/target"
)

// sample is one program of a file in testdata, where lines of "// ----" part them.
type sample struct {
	place string
	text  string
}

func samples(t testing.TB) (all []sample) {
	files, err := filepath.Glob("testdata/*.mc")
	if err != nil || len(files) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		line := 1
		for text := range strings.SplitSeq(string(data), "// ----\n") {
			all = append(all, sample{fmt.Sprintf("%s:%d", filepath.Base(file), line), text})
			line += strings.Count(text, "\n") + 1
		}
	}
	return all
}

// compileText compiles a program that names no files. It fails the test if that gives IR that mc-as would refuse.
func compileText(t testing.TB, text string, options Options) (string, error) {
	t.Helper()
	options.NoFiles = true
	result, err := File(diag.NewSource("test.mc", text), options)
	if err != nil {
		return "", err
	}
	output := string(slices.Concat(result.IR...))
	module, err := ir.Parse(diag.NewSource("test.ir", output))
	if err == nil {
		err = module.Verify(options.Target.Arch)
	}
	if err != nil {
		t.Fatalf("bad IR: %v\n%s", err, output)
	}
	return output, nil
}

func located(err error) (list []*diag.Error) {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		for _, one := range joined.Unwrap() {
			if e, ok := errors.AsType[*diag.Error](one); ok {
				list = append(list, e)
			}
		}
	}
	return list
}

var (
	targetLine  = regexp.MustCompile(`(?m)^// target: (.*)$`)
	expectation = regexp.MustCompile(`//~ (E\d+|note) ?([^/]*)`)
)

// TestRejections holds each sample to its marks. "//~ E3000 words" is an error on that line whose message has the
// words, and "//~ note words" is a note. Every error needs a mark, so what has none must be accepted.
func TestRejections(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.place, func(t *testing.T) {
			options := Options{Target: target.Target{Arch: target.X86_64, OS: target.Linux}}
			if m := targetLine.FindStringSubmatch(s.text); m != nil {
				var err error
				if options.Target, err = target.Parse(m[1]); err != nil {
					t.Fatal(err)
				}
			}
			_, err := compileText(t, s.text, options)
			type report struct {
				line          int
				code, message string
			}
			var reports []report
			add := func(at diag.Span, code, message string) {
				line, _ := at.Source.Position(at.Start)
				reports = append(reports, report{line, code, message})
			}
			for _, e := range located(err) {
				add(e.Span, e.Code, e.Message)
				for _, note := range e.Notes {
					add(note.Span, "note", note.Message)
				}
			}
			for i, line := range strings.Split(s.text, "\n") {
				for _, m := range expectation.FindAllStringSubmatch(line, -1) {
					found := slices.IndexFunc(reports, func(r report) bool {
						return r.line == i+1 && r.code == m[1] && strings.Contains(r.message, strings.TrimSpace(m[2]))
					})
					if found < 0 {
						t.Errorf("not reported: %s", line)
					} else {
						reports = slices.Delete(reports, found, found+1)
					}
				}
			}
			for _, r := range reports {
				if r.code != "note" {
					t.Errorf("unexpected %s %s\n%s", r.code, r.message, strings.Split(s.text, "\n")[r.line-1])
				}
			}
		})
	}
}
