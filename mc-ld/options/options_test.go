package options

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mc/mc-ld/config"
)

func parse(t *testing.T, line string) *Command {
	t.Helper()
	c, err := Parse(strings.Fields(line))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return c
}

func TestSpellingsAgree(t *testing.T) {
	for _, lines := range [][]string{
		{"-o x", "-ox", "--output x", "--output=x"},
		{"-o utput=x", "-output=x"},
		{"-o magic", "-omagic"},
		{"-l ibrary", "-library", "--library=ibrary"},
		{"-L=/lib", "-L =/lib", "--library-path==/lib"},
		{"-z relro -z now", "-zrelro -znow", "-z lazy -z now"},
		{"-h n", "-hn", "-soname n", "--soname=n", "-soname=n"},
		{"-e main", "-emain", "--entry=main", "-entry main"},
		{"-E", "-export-dynamic", "--export-dynamic"},
		{"-T x.ld", "-Tx.ld", "--script=x.ld"},
		{"-Ttext 1000", "-Ttext=0x1000", "--section-start=.text=1000"},
		{"-Ttext-segment=1000", "--image-base=4096", "--image-base 0x1000"},
		{"-maarch64linux", "-m aarch64linux"},
		{"-O1", "-O 1", "-plugin-opt=-fresolution=x", "--no-gc-sections", "--gc-sections --no-gc-sections", "-pie -no-pie"},
		{"--gc-sections", "-gc-sections", "--gc-sec"},
		{"-s -X", "-sX"},
		{"--defsym a=1", "--defsym=a=1", "-defsym a=1"},
		{"-rpath a -rpath b", "-rpath=a:b:a", "-R a -Rb"},
		{"--build-id=0x01AB", "--build-id=0x01-ab"},
		{"--build-id=none", "--build-id --no-build-id"},
		{"--stack-size=65536", "--stack-size 64K", "--stack-size=64KiB", "--stack-size=0x10000"},
		{"--heap-size=1073741824", "--heap-size=1G", "--heap-size=1GiB", "--heap-size=1024M", "--heap-size=1024MiB"},
		{"--package-metadata={1,2}", "--package-metadata=%7B1%2c2%[rbrace]"},
		{"-( a -)", "--start-group a --end-group", "--start-group a"},
		{"--threads=1", "--no-threads", "--thread-count 1"},
		{"--help", "-h"},
	} {
		want := parse(t, lines[0])
		for _, line := range lines[1:] {
			if got := parse(t, line); !reflect.DeepEqual(got, want) {
				t.Errorf("%q differs from %q:\n%+v\n%+v", line, lines[0], got, want)
			}
		}
	}
}

func TestStateFollowsPosition(t *testing.T) {
	got := parse(t, "a.o --as-needed --push-state -Bstatic --whole-archive -lb --pop-state -lc --start-lib d.o --end-lib -b binary e -- -f").Inputs
	want := []config.Input{
		{Name: "a.o"},
		{Kind: config.Library, Name: "b", AsNeeded: true, Static: true, WholeArchive: true},
		{Kind: config.Library, Name: "c", AsNeeded: true},
		{Name: "d.o", AsNeeded: true, Lazy: true},
		{Name: "e", AsNeeded: true, Binary: true},
		{Name: "-f", AsNeeded: true, Binary: true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"--no-such":                   "unrecognized option '--no-such'",
		"-no-such":                    "unrecognized option '-no-such'",
		"--no-":                       "unrecognized",
		"--print":                     "unrecognized",
		"-z nothing":                  "unrecognized option '-z nothing'",
		"-z now=1":                    "takes no value",
		"-z max-page-size":            "needs a value",
		"-z max-page-size=3":          "-z max-page-size: 3 is not a power of two",
		"-embedded-relocs":            "unrecognized",
		"-EB":                         "little-endian",
		"-m elf32_x86_64":             "unrecognized emulation",
		"--icf=some":                  "unrecognized value 'some'",
		"--pack-dyn-relocs=android":   "unrecognized",
		"--gc-sections=yes":           "takes no value",
		"-o":                          "needs a value",
		"--pop-state":                 "no --push-state",
		"-)":                          "no --start-group",
		"-r -shared":                  "cannot be combined",
		"--build-id=0x123":            "whole number of bytes",
		"--threads=0":                 "not between",
		"--stack-size=0":              "positive multiple of 16",
		"--stack-size=24":             "positive multiple of 16",
		"--heap-size=1.5M":            "not a size",
		"--heap-size=-1":              "not a size",
		"--heap-size=K":               "not a size",
		"--heap-size=99999999999999G": "too large",
		"a.o --run make":              "first argument",
	} {
		if _, err := Parse(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestEachSpellingIsListedOnce(t *testing.T) {
	for _, table := range [][]Group{Table, Keywords} {
		for m := range spellings(table) {
			if found, _ := find(table, undashed(m.name)); found != m {
				t.Errorf("%s is listed twice", m.name)
			}
			if _, refused := whyRefused(undashed(m.name)); refused {
				t.Errorf("%s is both accepted and refused", m.name)
			}
		}
	}
}

func TestPortable(t *testing.T) {
	kept, dropped := Portable(strings.Fields("a.o --icf all -o --threads --no-threads -sX --error-limit=0 -lc -- --time"))
	if got := strings.Join(kept, " ") + " | " + strings.Join(dropped, " "); got != "a.o -o --threads -sX -lc -- --time | --icf all --no-threads --error-limit=0" {
		t.Errorf("got %s", got)
	}
	for _, name := range dispensable {
		if m, ok := find(Table, undashed(name)); !ok || m.name != name {
			t.Errorf("%s is no option", name)
		}
	}
}

// The page must head an entry with each spelling, and with no other.
func TestManualListsTheTable(t *testing.T) {
	page, err := os.ReadFile("../../man/mc-ld.1")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "\n.Sh OPTIONS\n")
	text, _, _ = strings.Cut(text, "\n.Sh ")
	var listed, want []string
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.ReplaceAll(line, `\&`, ""))
		for i := 1; words[0] == ".It" && i+1 < len(words); i++ {
			switch words[i] {
			case "Fl":
				listed = append(listed, "-"+words[i+1])
			case "Cm":
				listed = append(listed, words[i+1])
			}
		}
	}
	for m := range spellings(slices.Concat(Table, Keywords)) {
		if want = append(want, m.name); !slices.Contains(listed, m.name) {
			t.Errorf("the manual lacks %s", m.name)
		}
	}
	for _, name := range listed {
		if !slices.Contains(want, name) {
			t.Errorf("the manual lists %s, which is no option", name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-o a --start-group -lb -z max-page-size=4096 --push-state --heap-size=1K -Ttext=10 -sX --build-id=0x00")
	f.Fuzz(func(t *testing.T, line string) {
		c, err := Parse(strings.Split(line, " "))
		if (c == nil) == (err == nil) {
			t.Errorf("got %v and %v", c, err)
		}
	})
}
