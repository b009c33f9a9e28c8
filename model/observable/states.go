package observable

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
)

// stateValue returns φ(s)ᵀθ for the state of that name.
func stateValue(s *model.System, name string) (expr, error) {
	p := s.Source.Problem
	state, err := findState(p, name)
	if err != nil {
		return expr{}, err
	}
	if !slices.ContainsFunc(p.Outcomes, func(o model.Outcome) bool { return o.From == state }) {
		return expr{}, fmt.Errorf("state %s is terminal, so its value is 0 and is not learned; name another state",
			p.StateName(state))
	}
	features := sparse(s.Source.UserFeatures.RawRowView(state))
	if p.Features == nil && len(features) == 0 {
		return expr{}, fmt.Errorf("state %s is not recurrent, so tabular features give it no value; name another state",
			p.StateName(state))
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
	isPosition := err == nil && state >= 0 && state < p.States
	if isPosition && !slices.ContainsFunc(p.Labels, isNumber) {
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
