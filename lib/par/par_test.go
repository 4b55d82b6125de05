package par

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func withWorkers(t *testing.T, n int) {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func TestNestedLoopsDoEachItemOnceAndNeverShareAWorkerNumber(t *testing.T) {
	withWorkers(t, 8)
	const outer, inner = 50, 200
	done := make([]int, outer*inner)
	For(outer, func(i int) {
		busy := make([]atomic.Bool, Workers())
		ForWorker(inner, func(worker, j int) {
			if busy[worker].Swap(true) {
				t.Errorf("two goroutines are worker %d", worker)
			}
			done[i*inner+j]++
			runtime.Gosched()
			busy[worker].Store(false)
		})
	})
	if slices.Min(done) != 1 || slices.Max(done) != 1 {
		t.Errorf("items were done from %d to %d times", slices.Min(done), slices.Max(done))
	}
}

// Each item waits for all the others, so the loop ends only if every worker comes.
func TestHelpersComeWhetherOrNotEarlierOnesHaveLeft(t *testing.T) {
	withWorkers(t, 4)
	for _, pause := range []time.Duration{0, 0, patience, 10 * patience} {
		time.Sleep(pause)
		var arrived atomic.Int32
		For(Workers(), func(int) {
			for arrived.Add(1); int(arrived.Load()) < Workers(); {
				runtime.Gosched()
			}
		})
		if int(arrived.Load()) != Workers() {
			t.Fatalf("%d items were done", arrived.Load())
		}
	}
}

func TestAHelpersPanicReachesTheCaller(t *testing.T) {
	withWorkers(t, 2)
	defer func() {
		if r := recover(); r != "helper" {
			t.Errorf("recovered %v", r)
		}
	}()
	started := make(chan struct{})
	share(2, func(worker int) {
		if worker == 0 {
			<-started
			return
		}
		close(started)
		panic("helper")
	})
}

func TestDrainDoesWhatItsItemsPush(t *testing.T) {
	withWorkers(t, 4)
	done := make([]int, 1<<14)
	Drain(4, []int{1}, func(stack *Stack[int], i int) {
		if done[i]++; 2*i < len(done) {
			stack.Push(2 * i)
			stack.Push(2*i + 1)
		}
	})
	if slices.Min(done[1:]) != 1 || slices.Max(done) != 1 {
		t.Errorf("items were done from %d to %d times", slices.Min(done[1:]), slices.Max(done))
	}
}
