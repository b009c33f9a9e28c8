package runner

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

// ErrCheckFailed is what the error of Check wraps.
var ErrCheckFailed = errors.New("check failed")

// Check fails if the SDE is refuted, or if the simulation disagrees with the exact values.
func Check(set *tables.Set) error {
	for _, p := range set.Problems {
		if SelfCheckFailed(p) {
			where := strings.TrimSpace(p.Variant + " " + p.CheckWhere)
			return fmt.Errorf("%w: the simulation disagrees with the exact values at %s", ErrCheckFailed, where)
		}
	}
	for _, f := range verdict.Findings(set.Rates) {
		if f.Model == model.SDE.String() && f.Verdict == estimators.Inconsistent {
			return fmt.Errorf("%w: a verdict on sde is inconsistent", ErrCheckFailed)
		}
	}
	return nil
}

// SelfCheckFailed reports whether a variant's simulated values disagree with its exact ones.
func SelfCheckFailed(p tables.Problem) bool { return verdict.SelfCheckFailed(p) }

// JoinVerdicts gives the joined verdict to the rates of an earlier release, which lack it.
func JoinVerdicts(rates []tables.Rate) { verdict.FillJoined(rates) }
