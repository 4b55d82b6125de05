package faults

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mc/lib/version"
	"mc/tests/toolchain"
)

// readers holds, for each tool, the words after which it takes a file to read.
var readers = map[string][]string{
	"mc-lower": nil, "mc-as": {"-o", "out/file"}, "mc-ar": {"rc", "out/new.a"}, "mc-ld": nil, "mc-readelf": {"-h"}, "mc-run": {"-o", "out/file"},
}

func TestEveryToolWordsAMistakeAlike(t *testing.T) {
	p := newProject(t, 1)
	toolchain.Output(t, p.dir, "mkdir", "folder.o")
	for name, words := range readers {
		mistakes := map[string]string{
			"--bogus":  "unrecognized option '--bogus'; see " + name + " --help",
			"gone.o":   "cannot open gone.o: no such file or directory",
			"":         `cannot open "": no such file or directory`,
			"folder.o": "cannot open folder.o: is a directory",
		}
		for arg, want := range mistakes {
			cmd := p.command(name, append(words, arg)...)
			if out, _ := cmd.CombinedOutput(); string(out) != name+": error: "+want+"\n" || cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("%s: %v, with output %q; want %q", cmd, cmd.ProcessState, out, want)
			}
		}
		if got := toolchain.Output(t, "", name, "--version"); !strings.HasPrefix(got, name+" "+version.Number) {
			t.Errorf("%s --version prints %q", name, got)
		}
	}
	for name, input := range map[string]string{"mc-lower": "big.mc", "mc-as": "big.ir", "mc-ld": "big.o", "mc-run": "big.mc"} {
		p.expectFailure(p.command(name, input, "-o"), "option '-o' needs a value")
		p.expectFailure(p.command(name, input, "-o", ""), "-o")
	}
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	p := newProject(t, 1)
	p.write("rules.ld", "SECTIONS { .text : { *(.text) } }")
	toolchain.Output(t, p.dir, "mc-ar", "rc", "lib.a", "big.o")
	for _, c := range []struct{ victim, line string }{
		{"big.mc", "mc-lower big.mc -o ./big.mc"},
		{"big.mc", "mc-lower -o big.mc <big.mc"},
		{"big.mc", "mc-lower big.mc -MF big.mc"},
		{"blob", "mc-lower big.mc -o blob"},
		{"big.ir", "mc-as big.ir -o ./big.ir"},
		{"big.ir", "mc-as -o big.ir <big.ir"},
		{"big.o", "mc-ld big.o -o ./big.o"},
		{"big.o", "mc-ld big.o -Map big.o"},
		{"big.o", "mc-ld big.o --dependency-file big.o"},
		{"big.o", "mc-ld big.o --why-extract=big.o"},
		{"lib.a", "mc-ld -r lib.a -o lib.a"},
		{"rules.ld", "mc-ld -r big.o -T rules.ld -o rules.ld"},
		{"blob", "mc-ld -r big.o -b binary blob -o blob"},
		{"big.o", "mc-run big.o -o big.o"},
	} {
		before := p.read(c.victim)
		p.expectFailure(p.command("sh", "-c", c.line), c.victim+" is also an input")
		if !bytes.Equal(p.read(c.victim), before) {
			t.Fatalf("%s has changed %s", c.line, c.victim)
		}
	}
}

func TestOutputIsAPipe(t *testing.T) {
	p := newProject(t, 1)
	file := filepath.Join(p.dir, "out", "file")
	for name, args := range writers {
		toolchain.Output(t, p.dir, name, args...)
		want := p.read("out/file")
		script := `rm out/file; mkfifo out/file; timeout 60 "$@" & timeout 60 cat out/file; wait $! && test -p out/file`
		got, err := p.command("sh", append([]string{"-ec", script, "sh", name}, args...)...).Output()
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: %v, with %d bytes through the pipe; want the file's %d", name, err, len(got), len(want))
		}
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
}
