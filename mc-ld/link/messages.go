package link

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"mc/lib/diag"
	"mc/lib/printable"
	"mc/mc-ld/config"
)

// ErrReported is the result of a link that has printed its errors.
var ErrReported = errors.New("the link failed")

// NeedsLTOError is the result of a link that needs an object with no machine code in it.
// Nothing has been written, and no message printed.
type NeedsLTOError struct{ File string }

func (e *NeedsLTOError) Error() string {
	return e.File + " holds only compiler IR for link-time optimisation, and no machine code"
}

// maxMessages bounds what a link of hopeless input keeps in memory.
const maxMessages = 100_000

// reporter collects messages from any goroutine. They are printed sorted, so that every run says the same.
type reporter struct {
	cfg      *config.Config
	mu       sync.Mutex
	errors   []string
	warnings []string
}

func (r *reporter) add(list *[]string, label string, err error) {
	text := err.Error()
	if _, located := errors.AsType[*diag.Error](err); !located {
		text = r.cfg.Program + ": " + label + ": " + text
	} else if label != "error" {
		text = strings.Replace(text, "error: ", label+": ", 1)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(*list) < maxMessages {
		*list = append(*list, text)
	}
}

// fail records err, or each of the errors joined in it. A nil err is no failure.
func (r *reporter) fail(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // only the outermost
		for _, err := range joined.Unwrap() {
			r.fail(err)
		}
	} else if err != nil {
		r.add(&r.errors, "error", err)
	}
}

func (r *reporter) warn(err error) {
	switch {
	case r.cfg.NoWarnings:
	case r.cfg.FatalWarnings:
		r.fail(err)
	default:
		r.add(&r.warnings, "warning", err)
	}
}

func (r *reporter) errorf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *reporter) warnf(format string, args ...any) { r.warn(fmt.Errorf(format, args...)) }

// reportf reports a warning that an option may make an error.
func (r *reporter) reportf(isError bool, format string, args ...any) {
	if isError {
		r.errorf(format, args...)
	} else {
		r.warnf(format, args...)
	}
}

// faultf reports an error that leaves the output writable, which --noinhibit-exec turns into a warning.
func (r *reporter) faultf(format string, args ...any) {
	r.reportf(!r.cfg.NoInhibitExec, format, args...)
}

func (r *reporter) failed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.errors) > 0
}

func (r *reporter) flush() error {
	slices.Sort(r.warnings)
	slices.Sort(r.errors)
	lines := slices.Compact(r.errors)
	if limit := r.cfg.ErrorLimit; limit > 0 && len(lines) > limit {
		more := fmt.Sprintf("%s: %d more errors; --error-limit=0 shows them all", r.cfg.Program, len(lines)-limit)
		lines = append(lines[:limit], more)
	}
	for _, line := range slices.Concat(slices.Compact(r.warnings), lines) {
		fmt.Fprintln(r.cfg.Stderr, printable.Text(line))
	}
	if len(lines) > 0 {
		return ErrReported
	}
	return nil
}

// printf writes a line of a report that the user asked for.
func (l *linker) printf(format string, args ...any) {
	fmt.Fprintln(l.cfg.Stdout, printable.Text(fmt.Sprintf(format, args...)))
}

// pretty returns a symbol's name as its author wrote it.
func (l *linker) pretty(name string) string {
	if l.cfg.NoDemangle {
		return name
	}
	return demangle.Filter(name, demangle.MaxLength(14))
}

func (l *linker) nameOf(id symID) string { return l.pretty(l.names.Text[id]) }
