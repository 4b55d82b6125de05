package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"mc/lib/tool"
)

// runner runs the commands of a plan.
type runner struct {
	ctx          context.Context
	dir, scratch string
}

// expand puts the temporary folder into a word of the plan.
func (r *runner) expand(word string) string { return strings.ReplaceAll(word, scratch, r.scratch) }

// process is a stage that has started.
type process struct {
	*exec.Cmd
	pipe *os.File // the end that it writes, if any
}

// run starts the stages of a pipeline together, and returns what the last one passes on. A pipe stays open until its
// writer has succeeded, so the next stage never takes the little that a failed one wrote for the whole.
func (r *runner) run(pipeline []stage) (output []byte, err error) {
	var started []process
	input := os.Stdin
	for i := 0; i < len(pipeline) && err == nil; i++ {
		var p process
		if p, input, err = r.start(pipeline[i], input); err == nil {
			started = append(started, p)
		}
	}
	for i, p := range started {
		if err == nil && i == len(started)-1 && p.pipe != nil {
			_ = p.pipe.Close()
			output, err = io.ReadAll(input)
		}
		if err != nil {
			for _, rest := range started[i:] {
				_ = rest.Process.Kill() // none has begun to write a file
			}
		}
		if err = cmp.Or(err, p.wait()); err == nil {
			_ = p.pipe.Close()
		}
		defer p.pipe.Close()
	}
	if input != os.Stdin {
		_ = input.Close()
	}
	return output, err
}

// start takes over input, and returns the pipe that the stage's output comes from, if it passes that on.
func (r *runner) start(s stage, input *os.File) (p process, output *os.File, err error) {
	if input != os.Stdin {
		defer input.Close()
	}
	args := make([]string, len(s.command)-1)
	for i := range args {
		args[i] = r.expand(s.command[i+1])
	}
	cmd := exec.CommandContext(r.ctx, s.command[0], args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.dir, input, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	p.Cmd = cmd
	if s.passes != "" {
		output, p.pipe, err = os.Pipe()
		cmd.Stdout = p.pipe
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = p.pipe.Close()
		return p, output, fmt.Errorf("cannot run %s: %w", s.command[0], cmp.Or(errors.Unwrap(err), err))
	}
	return p, output, nil
}

func (p process) wait() error {
	err := p.Wait()
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch name := filepath.Base(p.Path); {
	case err == nil:
		return nil
	case ran && p.pipe != nil && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGPIPE:
		return nil // the next stage has failed, and its reason is the one to give
	case ran && exit.ExitCode() == 1 && strings.HasPrefix(name, "mc-"): // it has said why
		return tool.Status(1)
	default:
		return fmt.Errorf("%s failed: %w", name, err)
	}
}
