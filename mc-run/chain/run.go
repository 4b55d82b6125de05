package chain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mc/lib/output"
	"mc/lib/par"
)

// streamed reports whether the product is what the only pipeline prints, so that no file is involved.
func (p *Plan) streamed() bool {
	return len(p.pipelines) == 1 && p.pipelines[0][len(p.pipelines[0])-1].passes != ""
}

// Run does the build. If the product is temporary, it returns its contents, for it leaves no temporary file.
func (p *Plan) Run() (temporary []byte, err error) {
	r := runner{ctx: context.Background(), dir: p.dir}
	if p.streamed() {
		return r.run(p.pipelines[0])
	}
	var finish func()
	r.ctx, finish = holdSignals()
	defer finish()
	if p.combine != nil {
		if r.scratch, err = filepath.Abs(os.TempDir()); err == nil {
			r.scratch, err = os.MkdirTemp(r.scratch, "mc-run-")
		}
		if err != nil {
			return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
		}
		defer os.RemoveAll(r.scratch)
	}
	if p.folder != "" {
		if err := os.MkdirAll(p.folder, 0o777); err != nil {
			return nil, err
		}
	}
	errs := make([]error, len(p.pipelines)) // a faulty source does not hide the faults of the others
	par.For(len(errs), func(i int) { _, errs[i] = r.run(p.pipelines[i]) })
	if err = cmp.Or(errs...); err == nil && p.combine != nil {
		_, err = r.run([]stage{{command: p.combine}})
	}
	switch {
	case err != nil:
		return nil, err
	case p.draft != "":
		data, err := os.ReadFile(r.expand(p.draft))
		if err != nil {
			return nil, err
		}
		return nil, output.Write(p.Product, data, 0o666)
	case strings.HasPrefix(p.Product, scratch):
		return os.ReadFile(r.expand(p.Product))
	}
	return nil, nil
}

// holdSignals turns a signal that would end the process into the end of a context. finish then lets it act.
func holdSignals() (ctx context.Context, finish func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	caught := make(chan os.Signal)
	go func() {
		s := <-signals
		cancel()
		caught <- s
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		if s, ok := (<-caught).(syscall.Signal); ok {
			_ = syscall.Kill(os.Getpid(), s)
			time.Sleep(time.Second) // another thread may be the one that takes it
		}
	}
}
