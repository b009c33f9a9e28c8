package ranking

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tdsde/tdsde/runner/internal/lists"
)

// Over n problems the differences between two rows are a vector d. Student's paired test asks how near d lies to the
// direction (1, …, 1). If the rows are equally good and d is normal, any other direction is as likely to be that near.
// So the chance that some rival looks this much better is the share of directions that lie as near to some rival's d.
// This rotation test allows for the number of rows, and also for how alike they are, as neighbouring stepsizes are.
const (
	directions = 2000
	// Past mostRotated rows it would take too long, and they count as unrelated (Bonferroni).
	mostRotated = 512
)

// A pairing compares rows problem by problem, in their values and in the logarithms of those.
type pairing struct{ values, logarithms scale }

// A scale holds each row's vector over the problems, with its part along each of the directions.
type scale struct {
	transform  func(float64) float64
	directions [][]float64
	vectors    map[*row][]float64
	along      map[*row][]float64
}

func newPairing(problems int) *pairing {
	random, units := rand.New(rand.NewPCG(0, 0)), make([][]float64, directions)
	for i := range units {
		for range problems {
			units[i] = append(units[i], random.NormFloat64())
		}
		floats.Scale(1/floats.Norm(units[i], 2), units[i])
	}
	newScale := func(transform func(float64) float64) scale {
		return scale{transform, units, map[*row][]float64{}, map[*row][]float64{}}
	}
	return &pairing{newScale(func(x float64) float64 { return x }), newScale(math.Log)}
}

// isWorse reports whether one of some better rows beats r by more than any of a field would by chance.
//
// A row may be above another on every problem, and its differences still look like noise, if the problems are of unlike
// scale or it is far worse on one of them. Then they are also taken in logarithms, and cut off at twice their median,
// which can only lower their mean.
func (p *pairing) isWorse(r *row, better, field []*row) bool {
	var ofValues, ofRatios float64
	for _, rival := range better {
		ofValues = max(ofValues, agreement(p.values.difference(r, rival)))
		if r.isAlwaysAbove(rival) {
			ratios := slices.Sorted(slices.Values(p.logarithms.difference(r, rival)))
			most := 2 * ratios[len(ratios)/2]
			ofRatios = max(ofRatios, agreement(lists.Map(ratios, func(x float64) float64 { return min(x, most) })))
		}
	}
	return p.values.isRare(ofValues, r, field) || p.logarithms.isRare(ofRatios, r, field)
}

// agreement is the cosine between d and (1, …, 1).
func agreement(d []float64) (cosine float64) {
	length := floats.Norm(d, 2) * math.Sqrt(float64(len(d)))
	for _, x := range d {
		cosine += x / length
	}
	return min(cosine, 1)
}

func (s scale) vector(r *row) []float64 {
	if s.vectors[r] == nil {
		s.vectors[r] = lists.Map(r.values(), s.transform)
	}
	return s.vectors[r]
}

func (s scale) difference(r, rival *row) []float64 {
	return floats.SubTo(make([]float64, len(r.byProblem)), s.vector(r), s.vector(rival))
}

func (s scale) parts(r *row) []float64 {
	if s.along[r] == nil {
		s.along[r] = lists.Map(s.directions, func(unit []float64) float64 { return floats.Dot(unit, s.vector(r)) })
	}
	return s.along[r]
}

// isRare reports whether chance gives r's differences from some row of a field such an agreement, at most at the risk.
func (s scale) isRare(cosine float64, r *row, field []*row) bool {
	freedom := float64(len(r.byProblem) - 1)
	ofOne := distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(cosine * math.Sqrt(freedom/(1-cosine*cosine)))
	switch {
	case ofOne*float64(len(field)-1) <= risk:
		return true
	case !(ofOne <= risk) || len(field) > mostRotated:
		return false
	}
	isAsNear, count := make([]bool, directions), 0
	own, size := s.parts(r), floats.Norm(s.vector(r), 2)
	for _, rival := range field {
		length := floats.Distance(s.vector(r), s.vector(rival), 2)
		if !(length > equalExact*size) { // the row itself, its twin, or one without logarithms
			continue
		}
		for i, other := range s.parts(rival) {
			if !isAsNear[i] && own[i]-other >= cosine*length {
				isAsNear[i] = true
				count++
			}
		}
		if count >= risk*directions {
			return false
		}
	}
	return true
}
