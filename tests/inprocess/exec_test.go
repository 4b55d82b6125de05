package inprocess

import (
	"os"
	"strings"
	"testing"

	"mc/mc-ld/inprocess"
)

// mc-run's scripts test Exec closely, but only for the host.
func TestExec(t *testing.T) {
	if object := os.Getenv("MC_TEST_OBJECT"); object != "" {
		t.Fatal(inprocess.Exec(inprocess.Options{Inputs: files(object)}, []string{"name", "word"}))
	}
	cmd := again(t, "MC_TEST_OBJECT="+compile(t, "a.c", `#include <signal.h>
		#include <stdio.h>
		static _Thread_local int each = 4;
		static void note(int signal) { each++; }
		__attribute__((constructor)) static void before(int argc) { printf("before %d, ", argc); }
		__attribute__((destructor)) static void after(void) { printf(", after"); }
		int main(int argc, char **argv) { signal(SIGUSR1, note); raise(SIGUSR1); printf("%s %s", argv[0], argv[1]); return each; }`))
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 5 || !strings.HasSuffix(string(out), "before 2, name word, after") {
		t.Errorf("%v:\n%s", err, out)
	}
}
