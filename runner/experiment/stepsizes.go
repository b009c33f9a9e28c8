package experiment

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

func (v *Variant) readStepsizes(n *node) (err error) {
	if n.IsMap() {
		v.Stepsizes, err = readGrid(n)
		return err
	}
	items := n.Listed()
	if len(items) == 0 || len(items) > MaxStepsizes {
		return n.Errorf("there are %d stepsizes; give from 1 to %d, or remove the key for the default",
			len(items), MaxStepsizes)
	}
	for _, item := range items {
		alpha, err := item.Positive()
		if err != nil {
			return err
		}
		v.Stepsizes = append(v.Stepsizes, alpha)
	}
	v.Stepsizes = descending(v.Stepsizes)
	if len(v.Stepsizes) < len(items) {
		v.Warnings = append(v.Warnings, n.Warning("a stepsize is given twice, and runs once"))
	}
	return nil
}

// descending sorts stepsizes, and removes repeats.
func descending(stepsizes []float64) []float64 {
	slices.Sort(stepsizes)
	slices.Reverse(stepsizes)
	return slices.Compact(stepsizes)
}

// gridSlack is the relative error that a computed stepsize may have.
const gridSlack = 1e-9

// readGrid reads {from, to, ratio}. The grid begins at from, and goes no further than to.
func readGrid(n *node) ([]float64, error) {
	if err := n.Only("from", "to", "ratio"); err != nil {
		return nil, err
	}
	from, fromErr := document.Optional(n.Get("from"), 0, (*node).Positive)
	to, toErr := document.Optional(n.Get("to"), 0, (*node).Positive)
	ratio, ratioErr := document.Optional(n.Get("ratio"), 2, (*node).Positive)
	if err := cmp.Or(fromErr, toErr, ratioErr); err != nil {
		return nil, err
	}
	if from == 0 || to == 0 || ratio == 1 {
		return nil, n.Errorf("a grid needs from, to and a ratio other than 1, as in {from: 2^-3, to: 2^-10, ratio: 2}")
	}
	if descends := to < from; descends == (ratio > 1) {
		ratio = 1 / ratio
	}
	mantissa, _ := math.Frexp(ratio)
	isPowerOfTwo := mantissa == 0.5 // so that no product is rounded
	least, most := min(from, to)*(1-gridSlack), max(from, to)*(1+gridSlack)
	var grid []float64
	for k := 0.0; k <= MaxStepsizes; k++ {
		alpha := from * math.Pow(ratio, k)
		if k > 0 && !isPowerOfTwo {
			alpha = tidy(alpha)
		}
		if alpha < least || alpha > most {
			return descending(grid), nil
		}
		grid = append(grid, alpha)
	}
	return nil, n.Errorf("the grid has more than %d stepsizes, which is the limit; take a ratio further from 1",
		MaxStepsizes)
}

// tidy gives a computed stepsize the bits of the typed one that it stands for,
// 0.001 or 2^-30, because those bits choose its random numbers.
func tidy(alpha float64) float64 {
	if power := model.PowerOfTwoBelow(alpha * math.Sqrt2); math.Abs(alpha/power-1) < gridSlack {
		return power
	}
	return load.Round(alpha, 12)
}

// checkLength refuses a run that is too short or too long, as far as its stepsizes and horizon are known yet.
func (v *Variant) checkLength() error {
	if err := v.checkSteps(); err != nil {
		return err
	}
	return v.checkRecord()
}

// checkSteps refuses a stepsize that takes no step, or too many.
func (v *Variant) checkSteps() error {
	if v.Horizon == 0 || v.Stepsizes == nil {
		return nil
	}
	at := v.lengthKey
	if largest := v.Stepsizes[0]; stepsIn(v.Horizon, largest) < 1 {
		return at.Errorf("the stepsize %g is larger than the horizon %g, so it takes no step; "+
			"raise horizon, or drop that stepsize", largest, v.Horizon)
	}
	smallest := v.Stepsizes[len(v.Stepsizes)-1]
	if steps := stepsIn(v.Horizon, smallest); steps > MaxSteps {
		cause := "the stepsize"
		if !v.ownStepsizes {
			cause = "the default stepsizes are small enough for the chain to mix, so"
		}
		return at.Errorf("%s %g takes %.3g steps to reach the horizon %g, and the limit is %g; "+
			"set larger stepsizes or a shorter horizon", cause, smallest, steps, v.Horizon, float64(MaxSteps))
	}
	return nil
}
