package load

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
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

	rescaled  int
	worst     float64
	worstName string
	worstLine int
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
	miss, explained := math.Abs(total(weights)-1), singleRounding
	if miss <= silentSum {
		return true
	}
	for _, w := range weights {
		if w > 0 {
			explained += max(math.Pow10(-r.decimals), lastDigit(w, r.digits))/2 + r.m.Rounding*w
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
	isCount := r.counts && sum > 0 && cell.Finite(sum)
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
		if r.rescaled == 1 || miss > math.Abs(r.worst-1) {
			r.worst, r.worstName, r.worstLine = sum, name, line
		}
	}
	return nil
}

func (r *rescaler) warn() {
	others := ""
	if r.rescaled > 1 {
		others = fmt.Sprintf(", like %d more", r.rescaled-1)
	}
	if r.rescaled > 0 {
		r.m.warnf(r.worstLine, "%s sums to %.7g and was rescaled to 1%s", r.worstName, r.worst, others)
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
func (p *Process) Normalize(counts bool) error {
	// A hint is about the matrix as given, so nothing changes until all rows pass.
	weights := make([]float64, len(p.Outcomes))
	for i, o := range p.Outcomes {
		weights[i] = o.Probability
	}
	r := newRescaler(p.source, weights)
	r.counts = counts
	defer r.warn()
	rest := weights
	for state := range p.N {
		outcomes := p.leaving(state)
		if len(outcomes) == 0 && !p.Terminal[state] {
			return p.neverLeft(state)
		}
		for action, ofAction := range byAction(outcomes) {
			row := rest[:len(ofAction)]
			rest = rest[len(ofAction):]
			if p.Terminal[state] {
				continue
			}
			name, line := "the row of state "+p.Name(state), p.source.Line(slices.Index(p.rows, state))
			if p.Actions != nil {
				name, line = name+" under action "+p.Actions.Name(action), int(ofAction[0].line)
			}
			if err := r.rescale(row, name, line, func() string { return p.sumHint(state, row) }); err != nil {
				return err
			}
		}
	}
	for i := range p.Outcomes {
		p.Outcomes[i].Probability = weights[i]
	}
	return nil
}

func (p *Process) neverLeft(state int) error {
	m, row := p.source, slices.Index(p.rows, state)
	switch {
	case row < 0 && m.RowLabels != nil:
		return m.errorf(m.HeaderLine, "state %s is entered but has no row; if it ends an episode, set %s, "+
			"and if not, spell it as the rows do (%s)", p.Name(state), p.EpisodeKeys([]int{state}), someOf(m.RowLabels))
	case p.looksTransposed():
		return m.errorf(m.Line(row), "the row of state %s sums to 0, not 1; %s", p.Name(state), transposedHint)
	}
	return m.errorf(m.Line(row), "the row of state %s sums to 0, not 1; "+
		"it is never left, so if it ends an episode, set %s",
		p.Name(state), p.EpisodeKeys([]int{state}))
}

const transposedHint = "the columns sum to 1, so the matrix looks transposed: give one row for each state that is left"

func (p *Process) looksTransposed() bool {
	columns, actions := make([]float64, p.N), max(1, p.source.Layers)
	for _, o := range p.Outcomes {
		columns[o.To] += o.Probability / float64(actions)
	}
	return !slices.ContainsFunc(p.Live(), func(s int) bool { return math.Abs(columns[s]-1) > roundedSum })
}

// sumHint guesses why a row of a state is not a law.
func (p *Process) sumHint(state int, row []float64) string {
	sum, ofState := total(row), 0.0
	for _, o := range p.leaving(state) {
		ofState += o.Probability
	}
	isNear := func(x, y float64) bool { return math.Abs(x-y) <= roundedSum }
	allWhole := !slices.ContainsFunc(p.Outcomes, func(o Outcome) bool { return o.Probability != math.Trunc(o.Probability) })
	// A list's lines may belong to several actions, in a column whose name is not known.
	isSeveralLaws := sum > 1.5 && isNear(sum, math.Round(sum)) && slices.Max(row) <= 1
	ofActions := p.source.isList() && p.Actions == nil && isSeveralLaws
	switch {
	case isNear(sum, 1):
		return "rounding to the decimals given does not explain that, so correct its entries or, to rescale it, " +
			"set problem.normalize: true"
	case p.looksTransposed():
		return transposedHint
	case p.Actions != nil && isNear(ofState, 1):
		return "its actions sum to 1 together, so give each one's probabilities on their own, or leave out the actions"
	case ofActions:
		return "if its lines belong to several actions, head their column action, and if they are counts, " +
			"set problem.normalize: true"
	case isNear(sum/100, 1):
		return "these look like percentages, so set problem.normalize: true"
	case allWhole:
		return "these look like counts, so set problem.normalize: true"
	}
	return "correct its entries or, if they are counts or weights, set problem.normalize: true"
}
