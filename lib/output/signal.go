package output

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

var pending struct {
	sync.Mutex
	names []string
}

// removeOnSignal sees to it that a temporary file does not outlive an interrupted process.
func removeOnSignal(name string) {
	pending.Lock()
	defer pending.Unlock()
	if pending.names = append(pending.names, name); len(pending.names) > 1 {
		return
	}
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		s := <-signals
		pending.Lock()
		for _, name := range pending.names {
			_ = os.Remove(name) // gone already if it was committed
		}
		signal.Stop(signals)
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			_ = self.Signal(s)
		}
	}()
}
