package recursion

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// A layout says how an engine stores x: as chunks of length coordinates each, padded to width.
// A chunk holds its vector for each path in turn. The folded engine has one chunk. The others
// have one for each block, but none for the sums of an average.
type layout struct{ chunks, length, width int }

// newChunks returns count chunks of zeros, or as many nils if they are not wanted.
func (l layout) newChunks(count int, wanted bool) [][]float64 {
	chunks := make([][]float64, count)
	for i := range chunks {
		if wanted {
			chunks[i] = vec.Aligned(l.width * vec.Lanes)
		}
	}
	return chunks
}

// rowsOf returns those of x's rows that a chunk holds.
func (l layout) rowsOf(rows []vec.Row, chunk int) []vec.Row { return rows[chunk*l.length:][:l.length] }

// Paths is the state of one tile.
type Paths struct {
	streams *vec.Streams
	states  vec.Indices
	step    int         // single steps only
	x       [][]float64 // the error x − x*, by chunk
	squares []vec.Row   // one row of ‖θ‖², if the engine keeps it up to date

	carried  [][]float64 // the c of a [model.Trace], which earlier steps carry over, by copy
	followOn vec.Row     // its follow-on weight g

	// Adding θ to a sum would cost d at every step. So with the changes Δⱼ = θⱼ₊₁ − θⱼ,
	//
	//	θ₀ + … + θₙ₋₁ = n·θₙ − Σ (j + 1)Δⱼ,
	//
	// and lags holds that last sum, by chunk. j counts from the step summedFrom.
	lags       [][]float64
	summedFrom int

	// For the control variate, since its noise was last taken: the sum of the
	// terms at x̄, by chunk, the count of steps, and where those began.
	updates [][]float64
	pending int
	origins vec.Indices
}

// Start returns paths at the error initial, which draw from streams from now on.
func (s *Stepper) Start(streams *vec.Streams, initial []float64) *Paths {
	system, l := s.spec.System, s.layout
	p := &Paths{
		streams: streams,
		x:       l.newChunks(l.chunks, true),
		carried: l.newChunks(system.Copies(), system.Update.Trace != nil && s.kind != job.Sparse),
		lags:    l.newChunks(l.chunks, l.chunks*l.length < system.D), // if the chunks leave out an average's sums
		updates: l.newChunks(l.chunks, false),
	}
	for i, chunk := range p.x {
		for lane := range vec.Lanes {
			copy(chunk[lane*l.width:], initial[i*l.length:][:l.length])
		}
	}
	if s.kind == job.Sparse && s.spec.Stops {
		p.squares = make([]vec.Row, 1)
		p.squares[0].Fill(SquaredNorm(system, initial))
	}
	s.draws.start(p, s.starts)
	return p
}

// Read stores the error x − x* in rows, one for each coordinate.
func (s *Stepper) Read(p *Paths, rows []vec.Row) {
	l, u := s.layout, s.spec.System.Update
	clear(rows)
	for i, chunk := range p.x {
		s.kernel.Gather(l.rowsOf(rows, i), 1, chunk, l.width, &vec.EachPath)
	}
	if p.lags[0] == nil {
		return
	}
	summed := float64(p.step - p.summedFrom) // the n of Paths.lags
	// A block of sums gains α·Common·x at every step.
	for sum := l.chunks; sum < u.Blocks; sum++ {
		for i, weight := range u.Common.RawRowView(sum)[:l.chunks] {
			if weight != 0 {
				weight *= s.spec.Alpha
				s.kernel.Gather(l.rowsOf(rows, sum), weight*summed, p.x[i], l.width, &vec.EachPath)
				s.kernel.Gather(l.rowsOf(rows, sum), -weight, p.lags[i], l.width, &vec.EachPath)
			}
		}
	}
}

// ClearSums sets the sums of an average to 0.
func (s *Stepper) ClearSums(p *Paths) {
	system := s.spec.System
	for _, lag := range p.lags {
		clear(lag)
	}
	p.summedFrom = p.step
	if s.kind == job.Folded && system.Iterate != model.Last {
		for lane := range vec.Lanes {
			clear(p.x[0][lane*s.layout.width:][system.Moving():system.D])
		}
	}
}
