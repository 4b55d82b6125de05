package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mc/lib/output"
	"mc/lib/par"
	"mc/lib/tool"
)

// Run does the build. If the product is temporary, it returns its contents, for it leaves no temporary file.
func (p *Plan) Run() (temporary []byte, err error) {
	ctx, finish := holdSignals()
	defer finish()
	dir, err := filepath.Abs(os.TempDir())
	if err == nil {
		dir, err = os.MkdirTemp(dir, "mc-run-")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer os.RemoveAll(dir)
	if p.folder != "" {
		if err := os.MkdirAll(p.folder, 0o777); err != nil {
			return nil, err
		}
	}
	real := func(word string) string { return strings.ReplaceAll(word, scratch, dir) }

	errs := make([]error, len(p.compiles)) // a faulty source does not hide the faults of the others
	par.For(len(errs), func(i int) {
		for _, c := range p.compiles[i] {
			if errs[i] == nil {
				errs[i] = c.run(ctx, p.dir, real)
			}
		}
	})
	if err = cmp.Or(errs...); err == nil && p.combine != nil {
		err = p.combine.run(ctx, p.dir, real)
	}
	switch {
	case err != nil:
		return nil, err
	case p.draft != "":
		data, err := os.ReadFile(real(p.draft))
		if err != nil {
			return nil, err
		}
		return nil, output.Write(p.Product, data, 0o666)
	case strings.HasPrefix(p.Product, scratch):
		return os.ReadFile(real(p.Product))
	}
	return nil, nil
}

func (c command) run(ctx context.Context, dir string, real func(string) string) error {
	args := make([]string, len(c)-1)
	for i := range args {
		args[i] = real(c[i+1])
	}
	cmd := exec.CommandContext(ctx, c[0], args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	err := cmd.Run()
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch name := filepath.Base(c[0]); {
	case err == nil:
		return nil
	case !ran:
		return fmt.Errorf("cannot run %s: %w", c[0], cmp.Or(errors.Unwrap(err), err))
	case exit.ExitCode() == 1 && strings.HasPrefix(name, "mc-"): // it has said why
		return tool.Status(1)
	default:
		return fmt.Errorf("%s failed: %w", name, err)
	}
}

// holdSignals turns a signal that would end the process into the end of a context. finish then lets it act.
func holdSignals() (ctx context.Context, finish func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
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
