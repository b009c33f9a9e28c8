package recursion

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// Prices are times in nanoseconds on the AVX2 kernel. They are for one path unless they say otherwise.
type Prices struct {
	Depth int     // the steps that one draw takes
	Step  float64 // one step
	Read  float64 // one call of Read

	ControlStep    float64 // what the control variate adds to a step
	ControlStretch float64 // one call of AddNoise
	Linearize      float64 // one call, for all the paths of a Stepper

	SetUp float64 // New
}

// The prices of single operations.
const (
	fmaCost    = 0.04 // one multiply-add of a matrix product
	rowCost    = 0.08 // one operation on a row
	normalCost = 0.6
	scalarCost = 0.4 // one multiply-add in plain Go
)

type engineKind string

const (
	folded engineKind = "folded"
	dense  engineKind = "dense"
	sparse engineKind = "sparse"
)

// Cost returns the prices of the engine that New would choose.
func Cost(spec Spec) Prices {
	_, prices := choose(spec)
	return prices
}

// choose returns the engine with the cheapest step.
func choose(spec Spec) (engineKind, Prices) {
	s := spec.System
	d, transitions, noise := float64(s.D), float64(len(s.Update.Transitions)), 0.0
	if s.Update.Noisy() {
		noise = 0.4
		if noiseLaw(s) == model.Normal {
			noise += normalCost
		}
	}
	misses := min(8, transitions/5e4) // once the tables outgrow the cache
	nonzero := float64(mostEntries(s.Update))
	kind, best := dense, Prices{Depth: 1, Step: 1.8 + 0.12*d + 2*noise + misses, ControlStep: 0.5 + 0.06*d}
	step := 2.2 + 1.5*nonzero + 2*noise + misses
	if step < best.Step {
		kind, best = sparse, Prices{Depth: 1, Step: step, ControlStep: 0.6 + 0.6*nonzero}
	}
	if depth := foldDepth(s); depth > 1 {
		if spec.Stops {
			depth = 1
		}
		w := float64(mapWidth(s.D))
		step = (1+0.07*w*(w+1))/float64(depth) + noise
		if step < best.Step {
			kind, best = folded, Prices{Depth: depth, Step: step, ControlStep: (0.5+0.05*w)/float64(depth) + noise/2}
		}
	}
	best.Read, best.SetUp = d*scalarCost, 100*transitions
	best.ControlStretch, best.Linearize = 1+2*d*scalarCost, linearizeCost(s)
	return kind, best
}

func linearizeCost(s *model.System) float64 {
	n, d := float64(s.N), float64(s.D)
	cost := 500 + d*d*scalarCost
	if storesPoisson(s) {
		return cost + n*d*(d+1)*2*rowCost
	}
	return cost + n*n*(d+vec.Lanes)*fmaCost
}

// mostEntries returns the most entries that are not 0 in one of the update's rows.
func mostEntries(u *model.Update) int {
	most := 1
	for row := range rowCount(u) {
		most = max(most, floats.Count(func(v float64) bool { return v != 0 }, u.Rows.RawRowView(row)))
	}
	return most
}

func rowCount(u *model.Update) int { return u.Rows.RawMatrix().Rows }
