package runner

import (
	"context"
	"errors"
	"syscall"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

// IsBadInput reports whether err lies in what was asked for (the experiment, the
// options or the folder), so that asking again will not help.
func IsBadInput(err error) bool {
	return refusal.Is(err) || errors.As(err, new(*experiment.Error)) ||
		errors.As(err, new(*slurm.InputError)) || errors.Is(err, tables.ErrNoTables) || errors.Is(err, syscall.ENOTDIR)
}

// interrupted reports whether err is only that ctx has ended.
func interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, context.Cause(ctx))
}
