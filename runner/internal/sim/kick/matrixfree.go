package kick

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// matrixFree draws the noise with one normal zₑ for each transition e, and never forms Γ. Let πₑ be the transition's
// frequency, Hₑx its update and Ξₑx its martingale increment, so that Γ = Σ πₑ(Ξₑx)(Ξₑx)ᵀ. With uₑ = √πₑ·zₑ,
//
//	Σ uₑΞₑx = Σ uₑHₑx + Σ y(s)H̄(s)x,   y = Zᵀc − μ·Σuₑ,   c(s) = Σ_{e into s} uₑ − Σ_{e from s} uₑ,
//
// where c is the net flow into a state, H̄(s) the state's mean update, μ the stationary law, and Z the fundamental
// matrix, which solves the Poisson equation. A model that ignores the correlations between steps has no Zᵀc.
//
// A [model.Update] reads x only through its products with the rows, which for TD are the feature vectors, and writes
// only multiples of the rows. So a draw takes three steps, in which a place is one row in one block of x:
//
//  1. find the product of x with each place;
//  2. work out the multiple of each place, from the normals (the first sum) and from y (the second);
//  3. add up the rows times their multiples.
//
// This file builds the tables, and matrixfree_draw.go takes the steps.
type matrixFree struct {
	system *model.System
	rows   int // in one block
	groups []normalGroup
	// values takes a block of x to its products with the rows, and updates takes their multiples to a block.
	values, updates lanes.Operator
	// means takes x to the multiple of each of meanPlaces in its state's H̄(s)x.
	means      lanes.Operator
	meanPlaces []statePlace
	// response takes (Σuₑ, c) to y, or Σuₑ alone where there is no Zᵀc.
	response []float64
}

type statePlace struct{ state, place int }

// groupSize bounds the normals that are drawn at a time.
const groupSize = 16

// A normalGroup is some of the normals of one state: its transitions', and then its rewards'.
type normalGroup struct {
	state, first, normals int       // first is the transition of the first normal
	roots                 []float64 // √πₑ, for the normals that are transitions'
	writes                []write
}

// A write is what a run of a group's normals adds to one place, through one term or through the rewards' noise.
type write struct {
	place, from int
	weights     []float64 // by normal: √πₑ times the weight of the term's part, or the rewards' spread
	term        int       // or rewardNoise
	part        model.Part
	mean        int // the index in meanPlaces
	reads       []read
}

const rewardNoise = -1

// A read is the share of a write that is proportional to one value: (weights·z)·value.
type read struct {
	value, from int // value is 0 for the constant, and otherwise 1 + a place
	weights     []float64
}

func newMatrixFree(s *model.System, noise *model.Noise) *matrixFree {
	u := s.Update
	m := &matrixFree{system: s, rows: u.Rows.RawMatrix().Rows}
	m.values, m.updates = lanes.NewOperator(u.Rows), lanes.NewOperator(mat.DenseCopyOf(u.Rows.T()))
	meanIndex := m.findMeans()
	for state, weight := range s.Stationary {
		m.response = append(m.response, -weight)
		if noise.Markov {
			m.response = append(m.response, mat.Col(nil, state, s.Fundamental())...)
		}
		if weight > 0 {
			m.addGroups(state, meanIndex)
		}
	}
	return m
}

// placeOf returns the place that a part reads or writes on transition e.
func placeOf(u *model.Update, part model.Part, e int) int {
	return part.Block*u.Rows.RawMatrix().Rows + int(part.Row[e])
}

// findMeans fills in means and meanPlaces, and returns the index of each of the latter.
func (m *matrixFree) findMeans() map[statePlace]int {
	u, width := m.system.Update, 1+m.system.D
	index := map[statePlace]int{}
	var maps []float64
	for e, t := range u.Transitions {
		for _, term := range u.Terms {
			for _, part := range term.Write {
				at := statePlace{t.From, placeOf(u, part, e)}
				_, known := index[at]
				if !known {
					index[at] = len(m.meanPlaces)
					m.meanPlaces, maps = append(m.meanPlaces, at), append(maps, make([]float64, width)...)
				}
				row, weight := maps[index[at]*width:][:width], t.Probability*part.Weight(e)
				row[0] += weight * term.ConstantAt(e)
				u.AddParts(row[1:], weight, term.Read, e, nil)
			}
		}
	}
	m.means = lanes.NewOperator(mat.NewDense(len(m.meanPlaces), width, maps))
	return index
}

// addGroups shares out the normals of one state.
func (m *matrixFree) addGroups(state int, meanIndex map[statePlace]int) {
	s := m.system
	for first := s.First[state]; first < s.First[state+1]; first += groupSize {
		g := normalGroup{state: state, first: first, normals: min(groupSize, s.First[state+1]-first)}
		for _, t := range s.Update.Transitions[first:][:g.normals] {
			g.roots = append(g.roots, math.Sqrt(s.Stationary[state]*t.Probability))
		}
		for j, term := range s.Update.Terms {
			for _, part := range term.Write {
				for from, to := range sameRow(part, first, g.normals) {
					w := m.newWrite(&g, j, part, from, to)
					w.mean = meanIndex[statePlace{state, w.place}]
					g.writes = append(g.writes, w)
				}
			}
		}
		m.groups = append(m.groups, g)
	}
	for _, spread := range rewardSpreads(s, state) {
		if m.groups[len(m.groups)-1].normals == groupSize {
			m.groups = append(m.groups, normalGroup{state: state})
		}
		g := &m.groups[len(m.groups)-1]
		for _, entry := range spread {
			weights := []float64{entry.Value}
			w := write{place: entry.Index, from: g.normals, weights: weights, term: rewardNoise}
			w.reads = []read{{value: 0, from: g.normals, weights: weights}} // it reads only the constant
			g.writes = append(g.writes, w)
		}
		g.normals++
	}
}

// sameRow cuts count transitions from first into runs [from, to), counted from first, on which a part has one row.
func sameRow(part model.Part, first, count int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; from < count; from = to {
			for to < count && part.Row[first+to] == part.Row[first+from] {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

// newWrite returns what the normals from … to − 1 of a group add through one part of the term j.
func (m *matrixFree) newWrite(g *normalGroup, j int, part model.Part, from, to int) write {
	term, first := m.system.Update.Terms[j], g.first+from
	w := write{place: placeOf(m.system.Update, part, first), from: from, term: j, part: part}
	for i, root := range g.roots[from:to] {
		w.weights = append(w.weights, root*part.Weight(first+i))
	}
	addRead := func(value, start, end int, weight func(e int) float64) {
		r := read{value, from + start, slices.Clone(w.weights[start:end])}
		for i := range r.weights {
			r.weights[i] *= weight(first + start + i)
		}
		if lanes.CountNonzero(r.weights) > 0 {
			w.reads = append(w.reads, r)
		}
	}
	addRead(0, 0, to-from, term.ConstantAt)
	for _, source := range term.Read {
		for start, end := range sameRow(source, first, to-from) {
			addRead(1+placeOf(m.system.Update, source, first+start), start, end, source.Weight)
		}
	}
	return w
}

// rewardSpreads returns, for each normal that a state's reward noise needs, its multiples by place.
// Consecutive transitions whose noise goes to the same single place share one, with the sum of their variances.
func rewardSpreads(s *model.System, state int) []model.Sparse {
	var spreads, shared []model.Sparse
	for e := s.First[state]; e < s.First[state+1]; e++ {
		var spread model.Sparse
		root := math.Sqrt(s.Stationary[state] * s.Update.Transitions[e].Probability)
		for _, term := range s.Update.Terms {
			for _, part := range term.Write {
				size := root * term.NoiseAt(e) * part.Weight(e)
				if size != 0 {
					spread = append(spread, model.Sparse{{Index: placeOf(s.Update, part, e), Value: size}}...)
				}
			}
		}
		switch {
		case len(spread) > 1:
			spreads = append(spreads, spread)
		case len(spread) == 0:
		case len(shared) > 0 && shared[len(shared)-1][0].Index == spread[0].Index:
			last := &shared[len(shared)-1][0]
			last.Value = math.Hypot(last.Value, spread[0].Value)
		default:
			shared = append(shared, spread)
		}
	}
	return append(spreads, shared...)
}
