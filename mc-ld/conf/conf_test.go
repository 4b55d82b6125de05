package conf

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/target"
)

func TestLaterFilesWinKeyByKey(t *testing.T) {
	dir := t.TempDir()
	var files []string
	for _, file := range [][2]string{
		{"tree", "root = '/tree'\nlibrary-path = ['first']\n"},
		{"machine", "\ufeffroot = '/machine'\r\nlibrary-path = ['lib/$TARGET', '/opt/lib']\r\n"},
		{"user", "root = 'mine'\n"},
	} {
		files = append(files, filepath.Join(dir, file[0]), filepath.Join(dir, "absent"))
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	s := Default("/")
	if err := s.Load(files); err != nil {
		t.Fatal(err)
	}
	got := s.LibraryDirs(target.Target{Arch: target.ARM, OS: target.MELF})
	if want := []string{dir + "/mine/lib/arm-melf", "/opt/lib"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilesAreTreeMachineUser(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	want := []string{"/r/etc/mc-ld.conf", "/etc/mc/mc-ld.conf", "/home/u/.mc/etc/mc-ld.conf"}
	if got := Files("/r"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFaultsHaveAPlace(t *testing.T) {
	for text, want := range map[string]string{
		"\nroot = \n":                "f:2:",
		"# c\n\nroots = 'x'\n":       `f:3:1: error: unknown key "roots"`,
		"\nlibrary-path = 'x'\n":     "f:2:16: error: wrong type",
		"root = 'a'\nroot = 'b'\n":   "f:2:",
		"root = 'a'\n[table]\nk=1\n": "f:2:",
	} {
		var s Settings
		if err := s.apply(diag.NewSource("f", text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzApply(f *testing.F) {
	f.Add("root = '..'\nlibrary-path = ['a', \"b\"]\n")
	f.Fuzz(func(t *testing.T, text string) {
		var s Settings
		if err := s.apply(diag.NewSource("f", text)); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
