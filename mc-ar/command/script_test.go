package command

import (
	"testing"

	"mc/lib/diag"
)

func FuzzScript(f *testing.F) {
	f.Add("create lib.a\r\nADDLIB other.a (a.o, b.o) ; comment\nADDMOD \"a b.o\", +\n c.o\n* comment\nSAVE\nEND\n")
	f.Add("DIRECTORY lib.a (a.o) listing\nADDMOD +")
	f.Add("OPEN \"lib.a")
	f.Fuzz(func(t *testing.T, text string) {
		script, err := parseScript(diag.NewSource("script", text))
		if err != nil && err.Error() == "" {
			t.Fatal("an error has no text")
		}
		for _, s := range script {
			if rule, known := syntax[s.command]; !known || len(s.words) < rule.least || len(s.words) > rule.most {
				t.Fatalf("%+v was accepted", s)
			}
		}
	})
}
