package runner

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

func badInput(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// IsBadInput reports whether err lies in what was asked for (the experiment, the
// options or the folder), so that asking again will not help.
func IsBadInput(err error) bool {
	return errors.As(err, new(inputError)) || errors.As(err, new(*experiment.Error)) ||
		errors.As(err, new(*slurm.InputError)) || errors.Is(err, tables.ErrNoTables) || errors.Is(err, syscall.ENOTDIR)
}
