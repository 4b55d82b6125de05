package depfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Each name takes a turn as the first file of a rule and as a later one, and is part of the product's name.
func TestMakeReadsNamesAsNames(t *testing.T) {
	for _, name := range []string{"a b", "$(error x)#", "50%:", "x=y", "x|y", `x\ y`, "*[?", `it's "so"`} {
		for _, found := range [][]string{{name}, {"other", name}} {
			dir, product := t.TempDir(), "made "+name
			rule, err := Rule(product, nil, found)
			if err != nil {
				t.Fatal(err)
			}
			write := func(name, text string, age time.Duration) {
				path, when := filepath.Join(dir, name), time.Now().Add(-age)
				if os.WriteFile(path, []byte(text), 0o666) != nil || os.Chtimes(path, when, when) != nil {
					t.Fatal("cannot write", path)
				}
			}
			expect := func(state string, remade bool) {
				out, err := exec.Command("make", "-rsC", dir, "--", "all").CombinedOutput()
				if err != nil || strings.Contains(string(out), "remade") != remade {
					t.Errorf("%q is %s: %v, %s\n%s", name, state, err, out, rule)
				}
			}
			write("Makefile", "all: ./made*\n"+target(product)+" ; @echo remade\n"+rule, 0)
			write("other", "", 2*time.Hour)
			write(name, "", 2*time.Hour)
			write(product, "", time.Hour)
			expect("old", false)
			write(name, "", 0)
			expect("new", true)
		}
	}
}

func TestRefusesWhatWouldBeACommand(t *testing.T) {
	for _, name := range []string{"x; false", "x\nall:", "x\tfalse", `x\`} {
		if rule, err := Rule("a.o", []string{name}, nil); err == nil {
			t.Errorf("%q gave %q", name, rule)
		}
	}
}
