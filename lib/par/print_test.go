package par

import (
	"bytes"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestEntriesComeOutInOrderHoweverLongOrSlow(t *testing.T) {
	withWorkers(t, 4)
	text := func(i int) string {
		if i%499 == 0 { // too long to hold back
			return strings.Repeat("x", 1<<20) + strconv.Itoa(i)
		}
		return strconv.Itoa(i)
	}
	var got, want bytes.Buffer
	p := Printer{Out: &got}
	for _, count := range []int{0, 1, 3000, 7, 1000} {
		p.Print(count, 7, func(s *Sheet, i int) {
			for range i * 7919 % 5 {
				runtime.Gosched()
			}
			s.Keep(append(s.Text, text(i)...))
		})
		for i := range count {
			want.WriteString(text(i))
		}
	}
	if !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("%d bytes came out, which differ from the %d wanted", got.Len(), want.Len())
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("full") }

func TestPrintingStopsSoonAfterAFailure(t *testing.T) {
	withWorkers(t, 4)
	var calls atomic.Int32
	p := Printer{Out: fullDisk{}}
	p.Print(10_000, 1, func(*Sheet, int) { calls.Add(1) })
	if n := int(calls.Load()); n > sheetsPerWorker*Workers() {
		t.Errorf("%d entries were formatted", n)
	}
}

func TestAPanicInAnEntryLeavesNoWorkerWaiting(t *testing.T) {
	withWorkers(t, 4)
	defer func() {
		if r := recover(); r != "cut short" {
			t.Errorf("the caller saw %v", r)
		}
	}()
	p := Printer{Out: new(bytes.Buffer)}
	p.Print(1000, 1, func(_ *Sheet, i int) {
		if i == 100 {
			panic("cut short")
		}
	})
}
