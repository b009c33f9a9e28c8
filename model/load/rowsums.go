package load

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
)

// How far from 1 a row of probabilities may sum.
const (
	exactSum   = 1e-12 // left as it is, so that rescaling twice changes no bit
	silentSum  = 1e-6  // rescaled in silence
	nearSum    = 0.01  // rescaled with a warning
	roundedSum = 0.03  // the same, if rounding the entries explains it
)

func total(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum
}

// nearOne reports whether weights may stand for a law.
func nearOne(weights []float64) bool {
	const slack = 1e-7 // of single precision
	miss := math.Abs(total(weights)-1) - slack
	if miss <= nearSum || miss > roundedSum {
		return miss <= nearSum
	}
	// Each entry was rounded by at most half a unit of the last decimal typed.
	for scale := 10.0; scale <= 1e6; scale *= 10 {
		typed, whole := 0.0, true
		for _, w := range weights {
			if w != 0 {
				typed++
				whole = whole && math.Abs(w-math.Round(w*scale)/scale) <= slack
			}
		}
		if whole {
			return miss <= typed*0.5/scale
		}
	}
	return false
}

// A rescaler scales the rows of one matrix to sum to 1, and warns once for all.
type rescaler struct {
	m         *Matrix
	count     int
	worst     float64
	worstName string
	worstLine int
}

// rescale scales weights in place. With force, any positive sum will do. hint
// gives the way out when the sum is refused.
func (r *rescaler) rescale(weights []float64, name string, line int, force bool, hint func() string) error {
	for _, w := range weights {
		if !(w >= 0) || math.IsInf(w, 0) {
			return r.m.errorf(line, "%s holds %v; a probability must be a finite number and cannot be negative", name, w)
		}
	}
	sum := total(weights)
	if !(force && sum > 0 && finite(sum)) && !nearOne(weights) {
		return r.m.errorf(line, "%s sums to %.6g, not 1; %s", name, sum, hint())
	}
	miss := math.Abs(sum - 1)
	if miss > exactSum {
		for i := range weights {
			weights[i] /= sum
		}
	}
	if miss > silentSum && !force {
		if r.count++; r.count == 1 || miss > math.Abs(r.worst-1) {
			r.worst, r.worstName, r.worstLine = sum, name, line
		}
	}
	return nil
}

func (r *rescaler) warn() {
	others := ""
	if r.count > 1 {
		others = fmt.Sprintf(", like %d more", r.count-1)
	}
	if r.count > 0 {
		r.m.warnf(r.worstLine, "%s sums to %.7g and was rescaled to 1%s", r.worstName, r.worst, others)
	}
}

func correctIt() string { return "correct its entries" }

// Law scales weights, which come from m, to sum to 1. It refuses a sum far from 1.
func (m *Matrix) Law(weights []float64) error {
	r := rescaler{m: m}
	defer r.warn()
	return r.rescale(weights, "the distribution", 0, false, correctIt)
}

// Laws returns m's rows by state, each a law. Those of terminal states are zero.
func (s *States) Laws(m *Matrix) (*mat.Dense, error) {
	laws, err := s.ByState(m)
	if err != nil {
		return nil, err
	}
	r := rescaler{m: m}
	defer r.warn()
	for _, state := range s.Live() {
		if err := r.rescale(laws.RawRowView(state), "the row of state "+s.Name(state), 0, false, correctIt); err != nil {
			return nil, err
		}
	}
	return laws, nil
}

// Normalize scales the probabilities out of each live state to sum to 1. Unless
// they are declared to be counts, it refuses a sum far from 1.
func (p *Process) Normalize(counts bool) error {
	r := rescaler{m: p.source}
	defer r.warn()
	// The hint is about the matrix as given, so nothing changes until all rows pass.
	weights := make([]float64, len(p.Outcomes))
	end := 0
	for state := range p.N {
		begin := end
		for ; end < len(p.Outcomes) && p.Outcomes[end].From == state; end++ {
			weights[end] = p.Outcomes[end].Probability
		}
		if p.Terminal[state] {
			continue
		}
		if m := p.source; m.RowLabels != nil && state >= m.Rows {
			return m.errorf(m.headerLine, "state %s is entered but has no row; if it ends an episode, set %s, and if not, spell it as the rows do (%s)",
				p.Name(state), p.EpisodeKeys([]int{state}), someOf(m.RowLabels))
		}
		hint := func() string { return p.sumHint(state, weights[begin:end]) }
		if err := r.rescale(weights[begin:end], "the row of state "+p.Name(state), p.source.line(state), counts, hint); err != nil {
			return err
		}
	}
	for i := range p.Outcomes {
		p.Outcomes[i].Probability = weights[i]
	}
	return nil
}

// sumHint guesses why the row of a state is not a law.
func (p *Process) sumHint(state int, row []float64) string {
	columns, whole := make([]float64, p.N), true
	for _, o := range p.Outcomes {
		columns[o.To] += o.Probability
		whole = whole && o.Probability == math.Trunc(o.Probability)
	}
	transposed := true
	for _, s := range p.Live() {
		transposed = transposed && math.Abs(columns[s]-1) <= roundedSum
	}
	switch {
	case transposed:
		return "the columns sum to 1, so the matrix looks transposed: give one row for each state that is left"
	case len(row) == 0:
		return "it is never left, so if it ends an episode, set " + p.EpisodeKeys([]int{state})
	case math.Abs(total(row)-100) <= 100*roundedSum:
		return "these look like percentages, so set problem.normalize: true"
	case whole:
		return "these look like counts, so set problem.normalize: true"
	}
	return "correct its entries or, if they are counts or weights, set problem.normalize: true"
}
