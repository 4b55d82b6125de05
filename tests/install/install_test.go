// Package install checks the product as a stranger gets it: installed, unpacked, moved, and imported.
package install

import (
	"path/filepath"
	"strings"
	"testing"

	"mc/lib/version"
	"mc/tests/toolchain"
)

// expectWorkingTree moves a tree to a path with spaces, and runs the chain through symbolic links with nothing else on PATH.
func expectWorkingTree(t *testing.T, tree string) {
	got := toolchain.Shell(t, t.TempDir(), `
		mv "$1" "moved tree" && mkdir links && ln -s "$PWD/moved tree"/bin/* links
		printf '#include <sys>\nextern i64 answer();\ni64 main() { putnum(answer()); return 0; }\n' >a.mc
		printf 'i64 answer() { return 42; }\n' >foo.mc
		test -f "moved tree/share/man/man7/mc.7"
		PATH=$PWD/links
		mc-lower a.mc | mc-as -o a.o
		mc-lower foo.mc | mc-as -o foo.o && mc-ar rcs libfoo.a foo.o
		mc-ld -o prog a.o -L. -lfoo && mc-run ./prog && mc-readelf -h prog
		echo 'i64 main() { return 0; }' >single.mc && mc-run single.mc`, tree)
	if !strings.HasPrefix(got, "42ELF Header") {
		t.Errorf("the chain printed %q", got)
	}
}

// The tree is built already, and other tests are using it: "-o all" keeps make from building it again.
func TestInstall(t *testing.T) {
	stage := filepath.Join(t.TempDir(), "staging area")
	toolchain.Output(t, toolchain.Repo(t), "make", "-o", "all", "install", "DESTDIR="+stage, "PREFIX=/opt/mc")
	expectWorkingTree(t, stage+"/opt/mc")
}

func TestInstallInAUsedHome(t *testing.T) {
	got := toolchain.Shell(t, t.TempDir(), `
		mkdir -p "a home"/{.local/etc,dotfiles} && ln -s ../dotfiles "a home/.local/share"
		echo '# edited' >"a home/.local/etc/mc-ld.conf"
		HOME="$PWD/a home" make -s -C "$1" -o all install 'PREFIX=~/.local'
		cd "a home" && cat .local/etc/mc-ld.conf && ls dotfiles/man/man1/ld.mc.1 && .local/bin/mc-run "$1/examples/hello.mc"`, toolchain.Repo(t))
	if want := "# edited\ndotfiles/man/man1/ld.mc.1\nHello, world!\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDist(t *testing.T) {
	dir := t.TempDir()
	toolchain.Output(t, toolchain.Repo(t), "make", "-o", "all", "dist", "DISTDIR="+dir)
	top := strings.Fields(toolchain.Shell(t, dir, `mkdir unpacked && tar -C unpacked -xzf mc-"$1"-*-*.tar.gz && ls -A unpacked`, version.Number))
	if len(top) != 1 {
		t.Fatalf("the archive unpacks to %q", top)
	}
	expectWorkingTree(t, filepath.Join(dir, "unpacked", top[0]))
}

func TestCompletion(t *testing.T) {
	for tool, want := range map[string]string{
		"mc-lower": "--target", "mc-as": "--target", "mc-ar": "--version", "mc-ld": "--gc-sections", "mc-readelf": "--json", "mc-run": "--build",
	} {
		got := toolchain.Shell(t, toolchain.Root(t), `source share/bash-completion/completions/$1; COMP_WORDS=($1 $2) COMP_CWORD=1
			_mc_complete bin/$1; echo "${COMPREPLY[@]}"`, tool, want[:len(want)-1])
		if !strings.Contains(got, want) {
			t.Errorf("%s completes to %q, without %s", tool, got, want)
		}
	}
}

// TestImportRecipe follows docs/go-packages.md.
func TestImportRecipe(t *testing.T) {
	dir := t.TempDir()
	toolchain.Write(t, filepath.Join(dir, "main.go"), toolchain.CodeBlocks(t, "docs/go-packages.md", "go")[0])
	got := toolchain.Shell(t, dir, "export GOWORK=off MC=$1\n"+toolchain.CodeBlocks(t, "docs/go-packages.md", "sh")[0], toolchain.Repo(t))
	if !strings.HasSuffix(got, "42\n") {
		t.Errorf("the recipe printed %q", got)
	}
}
