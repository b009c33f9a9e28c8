package observable

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
)

func squaredError(s *model.System) expr {
	q := make(quadratic, s.D)
	for i := range q {
		q[i].form = linear{{i, 1}}
	}
	return expr{node: q, degree: 2, rows: 1}
}

// valueError returns Σμ(s)(φ(s)ᵀe + r(s))² with r(s) = φ(s)ᵀθ* − V(s). Only the
// nonzero upper triangle of ΦᵀDΦ is kept.
func valueError(s *model.System) expr {
	truth := s.TrueValues()
	q := make(quadratic, s.D)
	gram := make([]float64, s.D*s.D)
	offset := 0.0
	for state, mu := range s.Stationary {
		if mu == 0 {
			continue
		}
		features := sparse(s.Features.RawRowView(state))
		miss := features.dot(s.ThetaStar) - truth[s.UserState[state]]
		offset += float64(mu * miss * miss)
		for k, f := range features {
			q[f.index].slope += float64(2 * mu * miss * f.weight)
			row := gram[f.index*s.D:]
			row[f.index] += float64(mu * f.weight * f.weight)
			features[k+1:].addGradient(row, nil, 2*mu*f.weight)
		}
	}
	for i := range q {
		q[i].form = sparse(gram[i*s.D : (i+1)*s.D])
	}
	return expr{node: q, offset: offset, degree: 2, rows: 1}
}

func (l linear) dot(x []float64) float64 {
	total := 0.0
	for _, term := range l {
		total += float64(term.weight * x[term.index])
	}
	return total
}

// stateValue returns φ(s)ᵀθ for the state of that name.
func stateValue(s *model.System, name string) (expr, error) {
	p := s.Problem
	state, err := findState(p, name)
	if err != nil {
		return expr{}, err
	}
	if !slices.ContainsFunc(p.Outcomes, func(o model.Outcome) bool { return o.From == state }) {
		return expr{}, fmt.Errorf("state %s is terminal, so its value is 0 and is not learned; name another state", p.StateName(state))
	}
	features := sparse(s.UserFeatures.RawRowView(state))
	if p.Features == nil && len(features) == 0 {
		return expr{}, fmt.Errorf("state %s is not recurrent, so tabular features give it no value; name another state", p.StateName(state))
	}
	return affine(features.dot(s.ThetaStar), features), nil
}

// findState looks a state up by label, or else by number. Where some label is
// itself a number, a position would be ambiguous and only labels count.
func findState(p *model.Problem, name string) (int, error) {
	if name == "" {
		return 0, errors.New("value needs a state; write its number or label, as in value(0)")
	}
	if state := slices.Index(p.Labels, name); state >= 0 {
		return state, nil
	}
	isNumber := func(text string) bool {
		_, err := strconv.ParseFloat(text, 64)
		return err == nil
	}
	state, err := strconv.Atoi(name)
	if err == nil && state >= 0 && state < p.States && !slices.ContainsFunc(p.Labels, isNumber) {
		return state, nil
	}
	if p.Labels == nil {
		return 0, fmt.Errorf("there is no state %q; the states are numbered 0 to %d", excerpt(name), p.States-1)
	}
	const shown = 8
	var labels []string
	for state := range min(p.States, shown) {
		labels = append(labels, p.StateName(state))
	}
	if p.States > shown {
		labels = append(labels, "…")
	}
	return 0, fmt.Errorf("no state has the label %q; the labels are %s", excerpt(name), strings.Join(labels, ", "))
}
