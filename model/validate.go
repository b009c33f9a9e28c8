package model

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// sumTolerance is how far from 1 a law may sum.
const sumTolerance = 1e-9

// validate checks what the documentation of Problem and Setup.Start asks for.
func (p *Problem) validate(start []float64) error {
	if p.States < 1 || len(p.Outcomes) == 0 {
		return errors.New("the problem has no transitions")
	}
	if p.Labels != nil && len(p.Labels) != p.States {
		return fmt.Errorf("there are %d labels for %d states", len(p.Labels), p.States)
	}
	if p.Noise < Uniform || p.Noise > Normal {
		return fmt.Errorf("unknown law of reward noise %d", int(p.Noise))
	}
	leaving, err := p.validateOutcomes()
	if err != nil {
		return err
	}
	if err := p.validateFeatures(); err != nil {
		return err
	}
	if err := p.validateRecursion(); err != nil {
		return err
	}
	if start == nil {
		return nil
	}
	return p.validateStart(start, leaving)
}

func (p *Problem) validateStart(start, leaving []float64) error {
	if len(start) != p.States {
		return fmt.Errorf("start has %d entries for %d states", len(start), p.States)
	}
	total := 0.0
	for s, weight := range start {
		startsTerminal := weight > 0 && leaving[s] == 0
		if !(weight >= 0) || startsTerminal {
			return fmt.Errorf("start gives weight %g to state %s; it must be a law on the states that are not terminal",
				weight, p.StateName(s))
		}
		total += weight
	}
	if math.Abs(total-1) > sumTolerance {
		return fmt.Errorf("start sums to %g, not 1", total)
	}
	return nil
}

// validateOutcomes returns each state's total probability: 1, or 0 if it is terminal.
func (p *Problem) validateOutcomes() ([]float64, error) {
	leaving, target := make([]float64, p.States), make([]float64, p.States)
	for i, o := range p.Outcomes {
		if err := p.validateOutcome(i, o); err != nil {
			return nil, err
		}
		leaving[o.From] += o.Probability
		target[o.From] += o.Probability * p.ratio(o)
	}
	for _, o := range p.Outcomes {
		switch from := o.From; {
		case math.Abs(leaving[from]-1) > sumTolerance:
			return nil, fmt.Errorf("the probabilities of state %s sum to %g, not 1", p.StateName(from), leaving[from])
		case math.Abs(target[from]-1) > sumTolerance:
			return nil, fmt.Errorf("in state %s the probabilities times the ratios, which are the target's, "+
				"sum to %g, not 1", p.StateName(from), target[from])
		case o.Probability > 0 && leaving[o.To] == 0:
			return nil, fmt.Errorf("state %s is entered but never left; make it terminal, with a restart",
				p.StateName(o.To))
		}
	}
	return leaving, nil
}

func (p *Problem) validateOutcome(i int, o Outcome) error {
	switch {
	case min(o.From, o.To) < 0 || max(o.From, o.To) >= p.States:
		return fmt.Errorf("outcome %d goes from %d to %d, but the states are 0 to %d", i, o.From, o.To, p.States-1)
	case !numeric.Finite(o.Probability, o.Reward, o.RewardStd, o.Discount, p.ratio(o)):
		return fmt.Errorf("outcome %d holds a number that is not finite", i)
	case min(o.Probability, o.RewardStd, o.Discount, p.ratio(o)) < 0 || o.Discount > 1:
		return fmt.Errorf("outcome %d needs a probability, a ratio and a reward noise of at least 0, "+
			"and a discount from 0 to 1", i)
	}
	return nil
}

func (p *Problem) validateFeatures() error {
	if p.Features == nil {
		return nil
	}
	if rows, _ := p.Features.Dims(); rows != p.States {
		return fmt.Errorf("the features have %d rows for %d states", rows, p.States)
	}
	for s := range p.States {
		if !numeric.Finite(p.Features.RawRowView(s)...) {
			return fmt.Errorf("a feature of state %s is not finite", p.StateName(s))
		}
	}
	return nil
}

func (p *Problem) validateRecursion() error {
	own := p.Recursion
	if own == nil {
		return nil
	}
	count, each := p.States, "states"
	name := func(s int) string { return "state " + p.StateName(s) }
	if own.ByOutcome {
		count, each = 0, "updates that the outcomes name"
		name = func(i int) string { return fmt.Sprint("the outcomes with Update ", i) }
		for _, o := range p.Outcomes {
			if o.Update < 0 {
				return fmt.Errorf("an outcome of state %s has a negative Update", p.StateName(o.From))
			}
			count = max(count, o.Update+1)
		}
	}
	if own.B == nil || own.B.RawMatrix().Rows != count || len(own.A) != count {
		return fmt.Errorf("the recursion needs an A and a row of B for each of the %d %s", count, each)
	}
	_, d := own.B.Dims()
	for s, a := range own.A {
		if a == nil || a.RawMatrix().Rows != d || a.RawMatrix().Cols != d {
			return fmt.Errorf("the A of %s is not %d×%d, as its b asks", name(s), d, d)
		}
		if !numeric.Finite(mat.Norm(a, 2)) || !numeric.Finite(own.B.RawRowView(s)...) {
			return fmt.Errorf("the update of %s is not finite", name(s))
		}
	}
	return nil
}
