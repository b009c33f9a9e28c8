package load

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// How far from 1 a law may sum.
const (
	exactSum   = 1e-12 // left as it is, so that rescaling twice changes no bit
	silentSum  = 1e-6  // rescaled in silence
	roundedSum = 0.03  // rescaled with a warning, if rounding the entries explains it

	singleRounding = 1e-7 // the relative error of a number saved in single precision
)

func total(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum
}

// The precisions that a file's numbers are tried for. Fewer digits are no way to round, and more cannot be told
// from single precision.
const (
	mostDecimals = 7
	fewestDigits = 3
	mostDigits   = 7
)

// A rescaler scales the laws of one file to sum to 1, and warns once for all.
type rescaler struct {
	m      *Matrix
	counts bool // any positive sum will do
	// The file's numbers may have been rounded to so many decimals, or significant digits.
	decimals, digits int

	rescaled int // laws that call for a warning
	// Of those, the sum that was furthest from 1, and the warning of it.
	worstSum     float64
	worstWarning string
}

// newRescaler finds the precision of m from all its probabilities.
func newRescaler(m *Matrix, probabilities []float64) *rescaler {
	r := &rescaler{m: m, digits: fewestDigits}
	isMultiple := func(x, unit float64) bool { return math.Abs(x-math.Round(x/unit)*unit) <= singleRounding*x }
	for _, x := range probabilities {
		if !(x > 0) {
			continue
		}
		for r.decimals < mostDecimals && !isMultiple(x, math.Pow10(-r.decimals)) {
			r.decimals++
		}
		for r.digits < mostDigits && !isMultiple(x, lastDigit(x, r.digits)) {
			r.digits++
		}
	}
	return r
}

// lastDigit returns the unit of the last of x's significant digits.
func lastDigit(x float64, digits int) float64 {
	return math.Pow10(int(math.Ceil(math.Log10(x))) - digits)
}

// roundingExplains reports whether weights may be a law whose entries were each rounded by up to half a unit.
func (r *rescaler) roundingExplains(weights []float64) bool {
	miss := math.Abs(total(weights) - 1)
	if miss <= silentSum {
		return true
	}
	explained := singleRounding
	for _, w := range weights {
		if w > 0 {
			unit := max(math.Pow10(-r.decimals), lastDigit(w, r.digits))
			explained += unit/2 + r.m.Rounding*w
		}
	}
	return miss <= min(explained, roundedSum+singleRounding)
}

// rescale scales weights in place. hint gives the way out when their sum is refused.
func (r *rescaler) rescale(weights []float64, name string, line int, hint func() string) error {
	for _, w := range weights {
		if !(w >= 0) || math.IsInf(w, 0) {
			return r.m.errorf(line, "%s holds %v; a probability must be a finite number and cannot be negative",
				name, w)
		}
	}
	sum := total(weights)
	isCount := r.counts && sum > 0 && numeric.Finite(sum)
	if !isCount && !r.roundingExplains(weights) {
		return r.m.errorf(line, "%s sums to %.7g, not 1; %s", name, sum, hint())
	}
	miss := math.Abs(sum - 1)
	if miss > exactSum {
		for i := range weights {
			weights[i] /= sum
		}
	}
	if miss > silentSum && !isCount {
		r.rescaled++
		if r.rescaled == 1 || miss > math.Abs(r.worstSum-1) {
			r.worstSum = sum
			r.worstWarning = r.m.warning(line, "%s sums to %.7g and was rescaled to 1", name, sum)
		}
	}
	return nil
}

func (r *rescaler) warn() {
	if r.rescaled > 1 {
		r.worstWarning += fmt.Sprintf(", like %d more", r.rescaled-1)
	}
	if r.rescaled > 0 {
		r.m.warnings = append(r.m.warnings, r.worstWarning)
	}
}

func correctIt() string { return "correct its entries" }

// Law scales weights, which come from m, to sum to 1. It refuses a sum that rounding does not explain.
func (m *Matrix) Law(weights []float64) error {
	r := newRescaler(m, weights)
	defer r.warn()
	return r.rescale(weights, "the distribution", 0, correctIt)
}

// Normalize scales the probabilities out of each live state, under each action, to sum to 1. Unless
// they are declared to be counts, it refuses a sum that rounding does not explain.
func (env *Environment) Normalize(counts bool) error {
	// A hint is about the matrix as given, so nothing changes until all rows pass.
	weights := each.Map(env.Outcomes, func(o Outcome) float64 { return o.Probability })
	r := newRescaler(env.source, weights)
	r.counts = counts
	defer r.warn()
	for _, state := range env.Live() {
		actions := env.offered(state)
		if len(actions) == 0 {
			return env.neverLeft(state)
		}
		line := env.source.Line(slices.Index(env.rows, state))
		for _, action := range actions {
			first := env.first(state, action)
			row := weights[first:env.first(state, action+1)]
			name := "the row of state " + env.Name(state)
			if env.Actions != nil {
				name += " under action " + env.Actions.Name(action)
				line = int(env.Outcomes[first].line)
			}
			if err := r.rescale(row, name, line, func() string { return env.sumHint(state, row) }); err != nil {
				return err
			}
		}
	}
	for i := range env.Outcomes {
		env.Outcomes[i].Probability = weights[i]
	}
	return nil
}

func (env *Environment) neverLeft(state int) error {
	m, row := env.source, slices.Index(env.rows, state)
	keys := env.EpisodeKeys([]int{state})
	switch {
	case row < 0 && m.RowLabels != nil:
		return m.errorf(m.HeaderLine, "state %s is entered but has no row; if it ends an episode, set %s, "+
			"and if not, spell it as the rows do (%s)", env.Name(state), keys, cell.SomeOf(m.RowLabels))
	case env.looksTransposed():
		return m.errorf(m.Line(row), "the row of state %s sums to 0, not 1; %s", env.Name(state), transposedHint)
	}
	return m.errorf(m.Line(row), "the row of state %s sums to 0, not 1; "+
		"it is never left, so if it ends an episode, set %s", env.Name(state), keys)
}

const transposedHint = "the columns sum to 1, so the matrix looks transposed: give one row for each state that is left"

func (env *Environment) looksTransposed() bool {
	columns, actions := make([]float64, env.N), max(1, env.source.Layers)
	for _, o := range env.Outcomes {
		columns[o.To] += o.Probability / float64(actions)
	}
	return !slices.ContainsFunc(env.Live(), func(s int) bool { return math.Abs(columns[s]-1) > roundedSum })
}

// sumHint guesses why a row of a state is not a law.
func (env *Environment) sumHint(state int, row []float64) string {
	sum, ofState := total(row), 0.0
	for _, o := range env.leaving(state) {
		ofState += o.Probability
	}
	isNear := func(x, y float64) bool { return math.Abs(x-y) <= roundedSum }
	isWhole := func(o Outcome) bool { return o.Probability == math.Trunc(o.Probability) }
	// A list's lines may belong to several actions, in a column whose name is not known.
	isSeveralLaws := sum > 1.5 && isNear(sum, math.Round(sum)) && slices.Max(row) <= 1
	switch {
	case isNear(sum, 1):
		return "rounding to the decimals given does not explain that, so correct its entries or, to rescale it, " +
			"set problem.normalize: true"
	case env.looksTransposed():
		return transposedHint
	case env.Actions != nil && isNear(ofState, 1):
		return "its actions sum to 1 together, so give each one's probabilities on their own, or leave out the actions"
	case isSeveralLaws && env.source.isList() && env.Actions == nil:
		return "if its lines belong to several actions, head their column action, and if they are counts, " +
			"set problem.normalize: true"
	case isNear(sum/100, 1):
		return "these look like percentages, so set problem.normalize: true"
	case each.All(env.Outcomes, isWhole):
		return "these look like counts, so set problem.normalize: true"
	}
	return "correct its entries or, if they are counts or weights, set problem.normalize: true"
}
