package generate

import (
	"testing"

	"mc/tests/bench/work"
)

// The benchmark judges our tools by Output, so gcc vouches for it.
func TestOutputIsWhatGCCComputes(t *testing.T) {
	program := NewProgram(chain+3, 8)
	f := &work.Folder{Dir: t.TempDir()}
	f.Run("gcc", "-c", f.Write("in.c", program.C()), "-o", "out.o")
	if ObjectPrints(program.Output())(f); f.Err != nil {
		t.Fatal(f.Err)
	}
}
