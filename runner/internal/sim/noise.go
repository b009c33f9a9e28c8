package sim

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
)

// A noiseSource holds the tables for one way to draw a diffusion's noise.
type noiseSource interface {
	newSampler(k *vec.Kernel) sampler
}

// A sampler draws kicks for one goroutine.
type sampler interface {
	// linearize sets the mean error ē and the size at which the control variate takes the next kicks.
	linearize(mean []float64, size *kickSize)
	// kick adds √(αh)·B(x)z to x = (1, e), and the same at ē to y unless that is nil.
	kick(x, y []vec.Row, streams *vec.Streams, size *kickSize)
}

// A kickSize holds αh and its root in every lane.
type kickSize struct{ variance, root vec.Row }

func (k *kickSize) set(variance float64) *kickSize {
	if k.variance[0] != variance {
		k.variance.Fill(variance)
		k.root.Fill(math.Sqrt(variance))
	}
	return k
}

// noiseSystem returns the smallest system that has all the noise of the spec's: the sums of an average have none.
func noiseSystem(spec Spec) *model.System {
	if spec.copies() == 1 {
		return spec.System.Base
	}
	return spec.System
}

// A noiseMethod is a way to draw the noise, with the prices of one kick.
type noiseMethod struct {
	kind noiseKind
	prices
}

type noiseKind int

const (
	noNoise noiseKind = iota
	byFrozenFactor
	byModes
	byCholesky
	byTransitions
)

func diffusionPrices(spec Spec) prices {
	p, copies := noiseMethods(spec, rankBound(spec))[0].prices, float64(spec.copies())
	p.depth, p.step, p.controlStep, p.linearize = 1, copies*p.step, copies*p.controlStep, copies*p.linearize
	return p
}

// rankBound returns an upper bound on q, the number of modes.
func rankBound(spec Spec) int {
	s := spec.System.Base
	if !spec.Process.Random() || s.NoNoise != nil {
		return 0
	}
	most := s.D * (s.D + 1)
	if spec.Process.Frozen() {
		most = s.D
	}
	if s.Update.Trace != nil {
		return most
	}
	shape, means := shapeOf(s), 1 // each mean that is taken off costs one
	if spec.Process.Markov() {
		means = shape.recurrentStates
	}
	return min(most, shape.normals-means)
}

// noiseMethods returns the ways to draw noise of the given rank, the cheapest first.
func noiseMethods(spec Spec, rank int) []noiseMethod {
	if rank == 0 {
		return []noiseMethod{{kind: noNoise}}
	}
	s := spec.System.Base
	noise, d, q := s.Noise(spec.Process), float64(s.D), float64(rank)
	factored := func(kind noiseKind, normals, arithmetic float64) noiseMethod {
		return noiseMethod{kind, prices{
			step:        arithmetic + normals*cost.Normal,
			controlStep: d * (normals*cost.LaneFMA + cost.LaneOp),
			linearize:   (arithmetic + (normals+d)*cost.Scalar) * vec.Lanes * math.Ceil(normals/vec.Lanes),
			setUp:       (vec.Lanes*float64(len(spec.Mesh.Steps)) + q/cost.LaneFMA) * arithmetic,
		}}
	}
	if noise.Frozen {
		frozen := factored(byFrozenFactor, q, (d+2)*q*cost.LaneFMA)
		frozen.linearize = d * q * cost.Stream
		return []noiseMethod{frozen}
	}
	var methods []noiseMethod
	if s.Update.Trace == nil {
		methods = append(methods, noiseMethod{byTransitions, matrixFreePrices(s, noise)})
	}
	if noise.AffordsModes() || s.Update.Trace != nil {
		methods = append(methods, factored(byModes, q, q*(d*((d+1)*cost.LaneFMA+cost.LaneOp)+2*cost.LaneOp)))
		if spec.copies() == 1 { // only an affine factor gives two copies their joint covariance
			entries := float64(triangle(s.D))
			methods = append(methods, factored(byCholesky, d, entries*((entries+d+1)*cost.LaneFMA+(3+d/3)*cost.LaneOp)+d))
		}
	}
	slices.SortStableFunc(methods, func(a, b noiseMethod) int { return cmp.Compare(a.step, b.step) })
	return methods
}

// chooseNoise returns the cheapest sound way to draw the noise, or nil if there is none.
func chooseNoise(s *Simulator) noiseSource {
	system, rank := s.spec.System.Base, rankBound(s.spec)
	noise, first := system.Noise(s.spec.Process), noiseMethods(s.spec, rank)[0].kind
	var modes []*mat.Dense
	switch first {
	case noNoise, byTransitions:
	case byFrozenFactor:
		return newFrozenNoise(noise.FrozenFactor())
	case byModes, byCholesky:
		modes, _ = noise.Modes()
		rank = len(modes)
	}
	for _, m := range noiseMethods(s.spec, rank) {
		switch m.kind {
		case noNoise, byFrozenFactor:
		case byModes:
			return factoredNoise{newModeFactor(modes), system.D}
		case byCholesky:
			cholesky := factoredNoise{newCholeskyFactor(modes), system.D}
			if wellConditioned(s, cholesky) {
				return cholesky
			}
		case byTransitions:
			return newMatrixFree(system, noise)
		}
	}
	return nil
}

// wellConditioned reports whether a triangular factor suits Γ(x̄) at every recorded step.
func wellConditioned(s *Simulator, f factoredNoise) bool {
	ownShare, peakShare := soundPivot, 0.0
	if s.level > noControl {
		ownShare, peakShare = smoothPivot, smoothPivotPeak
	}
	factor, mean, peaks := f.newFactoredSampler(s.kernel), s.newMeanPath(), make([]float64, f.d)
	size := new(kickSize).set(1)
	for step := 0; ; step++ {
		factor.linearize(mean.x[1:][:f.d], size)
		for i := range f.d {
			row := factor.frozen[i*f.d:][:f.d]
			variance := floats.Dot(row, row)
			peaks[i] = max(peaks[i], variance)
			if !(row[i]*row[i] > max(ownShare*variance, peakShare*peaks[i])) {
				return false
			}
		}
		if step == len(s.intervals) {
			return true
		}
		mean.move(s.flows.over(s.intervals[step].from, s.intervals[step].steps))
	}
}

// An updateShape holds the counts that the prices of the noise depend on.
type updateShape struct {
	recurrentStates int
	normals         int     // of a matrix-free kick
	rowEntries      float64 // the most that are not 0 in one row
}

func shapeOf(s *model.System) updateShape {
	type key struct{}
	return model.Derived(s, key{}, func() updateShape {
		shape := updateShape{rowEntries: 1}
		for row := range s.Update.Rows.RawMatrix().Rows {
			shape.rowEntries = max(shape.rowEntries, float64(countNonzero(s.Update.Rows.RawRowView(row))))
		}
		for state, weight := range s.Stationary {
			if weight > 0 {
				shape.recurrentStates++
				shape.normals += s.First[state+1] - s.First[state] + len(rewardSpreads(s, state))
			}
		}
		return shape
	})
}
