package measure

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMedian(t *testing.T) {
	if got := Median([]time.Duration{9, 1, 4}); got != 4 {
		t.Errorf("of three: %d, want 4", got)
	}
	if got := Median([]time.Duration{100, 2, 6, 4}); got != 5 {
		t.Errorf("of four: %d, want 5", got)
	}
}

func TestRatiosUseTheBestPeerForEach(t *testing.T) {
	r := Result{Figures: []Figure{{"ours", 10, 50}, {"lean", 40, 100}, {"fast", 25, 400}}}
	if r.Speed() != 2.5 || r.Memory() != 0.5 {
		t.Errorf("speed %v and memory %v, want 2.5 and 0.5", r.Speed(), r.Memory())
	}
}

func TestAFailedStepEndsTheTurn(t *testing.T) {
	e := Entrant{Dir: t.TempDir()}
	_, err := e.turn([][]string{{"sh", "-c", "echo out of $((6 * 7)) >&2; exit 3"}, {"true"}})
	if err == nil || !strings.Contains(err.Error(), "out of 42") {
		t.Errorf("got %v, want the step's complaint", err)
	}
}

func TestATurnOutlastsWhatItLeavesBehind(t *testing.T) {
	e := Entrant{Dir: t.TempDir()}
	if _, err := e.turn([][]string{{"sh", "-c", "(sleep 0.05; : > late) >&- 2>&- &"}}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(e.Dir, "late")); err != nil {
		t.Error(err)
	}
}
