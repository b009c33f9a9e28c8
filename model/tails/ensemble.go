package tails

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
)

// A path is one member of an ensemble.
type path struct {
	logProbability float64
	// The error is x·exp(logScale), since a run that matters can pass the range of a 64-bit number.
	x        []float64
	logScale float64

	state  int
	memory *model.Memory
	// forTrace is the share of the reasons for keeping the path that are about its trace.
	forTrace float64
}

// A tilt favours the paths by probability·distance^ofError·trace^ofTrace, where the distance is from the
// likeliest path. A power of the error finds the paths that carry that moment. A power of the trace keeps
// alive a run that has not yet enlarged the error, and will.
type tilt struct{ ofError, ofTrace float64 }

var (
	errorTilts = []tilt{{0, 0}, {0, 0}, {0, 0}, {1, 0}, {2, 0}, {4, 0}, {8, 0}}
	// A trace that lasts n steps changes by 1/n of itself in each, so it takes a power of about n to steer it.
	traceTilts = []tilt{{2, 8}, {2, 64}, {2, 512}, {4, 64}}
)

const pathsPerTilt = 16

// An ensemble is weighted paths of one process.
type ensemble struct {
	paths, spare []path
	tilts        []tilt
	random       *rand.Rand
	longestRow   float64 // the unit of a trace

	logDistance, logTrace, score, copies, forTrace []float64 // scratch, by path
}

func tiltsFor(s *model.System, process model.Process) []tilt {
	if s.Update.Trace == nil || !process.Discrete() {
		return errorTilts
	}
	return slices.Concat(traceTilts, errorTilts)
}

func newEnsemble(s *model.System, process model.Process, initial []float64) *ensemble {
	tilts := tiltsFor(s, process)
	n := pathsPerTilt * len(tilts)
	scratch := func() []float64 { return make([]float64, n) }
	newPath := func() path {
		return path{logProbability: -math.Log(float64(n)), x: slices.Clone(initial), memory: s.Update.NewMemory()}
	}
	e := &ensemble{
		tilts: tilts, random: rand.New(rand.NewPCG(0, 0)), longestRow: boundsOf(s).longestRow,
		logDistance: scratch(), logTrace: scratch(), score: scratch(), copies: scratch(), forTrace: scratch(),
	}
	for range n {
		e.paths = append(e.paths, newPath())
		e.spare = append(e.spare, newPath())
	}
	return e
}

// resample shares the paths out equally among the tilts. A path with c copies due gets that many on
// average, each with 1/c of its probability.
func (e *ensemble) resample() {
	e.measure()
	clear(e.copies)
	clear(e.forTrace)
	for _, t := range e.tilts {
		e.addCopies(t)
	}
	// Systematic resampling, which gives each path its due to within one copy.
	next, due := 0, e.random.Float64()
	for i := range e.paths {
		due += e.copies[i]
		for ; due >= 1 && next < len(e.spare); next++ {
			e.spare[next].become(&e.paths[i], e.copies[i])
			e.spare[next].forTrace = e.forTrace[i] / e.copies[i]
			due--
		}
	}
	if next == len(e.spare) { // it is not once an error is no longer a number
		e.paths, e.spare = e.spare, e.paths
	}
}

// measure finds each path's distance from the likeliest one, and the size of its trace.
func (e *ensemble) measure() {
	centre := e.likeliest()
	for i := range e.paths {
		p := &e.paths[i]
		p.rescale()
		square := math.SmallestNonzeroFloat64
		for j, v := range p.x {
			square += (v - centre.x[j]) * (v - centre.x[j])
		}
		e.logDistance[i] = math.Log(square)/2 + p.logScale
		if len(e.tilts) > len(errorTilts) {
			carried := math.Sqrt(floats.Dot(p.memory.Carried, p.memory.Carried))
			e.logTrace[i] = math.Log(1 + p.memory.FollowOn + carried/e.longestRow)
		}
	}
}

func (e *ensemble) likeliest() *path {
	best := &e.paths[0]
	for i := range e.paths {
		if e.paths[i].logProbability > best.logProbability {
			best = &e.paths[i]
		}
	}
	return best
}

// addCopies divides one tilt's paths among those that it favours.
func (e *ensemble) addCopies(t tilt) {
	const negligible = -12 // the logarithm of a share that is not worth an exponential
	for i := range e.paths {
		e.score[i] = e.paths[i].logProbability + t.ofError*e.logDistance[i] + t.ofTrace*e.logTrace[i]
	}
	best, total := floats.Max(e.score), 0.0
	for i, score := range e.score {
		e.score[i] = 0
		if score-best > negligible {
			e.score[i] = math.Exp(score - best)
			total += e.score[i]
		}
	}
	share := pathsPerTilt / total
	floats.AddScaled(e.copies, share, e.score)
	if t.ofTrace > 0 {
		floats.AddScaled(e.forTrace, share, e.score)
	}
}

// become makes the path one of some copies of another.
func (p *path) become(other *path, copies float64) {
	p.logProbability = other.logProbability - math.Log(copies)
	p.logScale, p.state = other.logScale, other.state
	p.memory.FollowOn = other.memory.FollowOn
	copy(p.x, other.x)
	copy(p.memory.Carried, other.memory.Carried)
}

// rescale moves a factor between x and its scale. Beside an x that large, what a step adds is lost in rounding.
func (p *path) rescale() {
	const largest, factor = 1e120, 1e30
	switch size := floats.Norm(p.x, math.Inf(1)); {
	case size > largest:
		floats.Scale(1/factor, p.x)
		p.logScale += math.Log(factor)
	case p.logScale > 1 && size < largest/factor/factor:
		floats.Scale(factor, p.x)
		p.logScale -= math.Log(factor)
	}
}
