package recursion

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// A layout says how an engine stores x: as pieces of length coordinates each, padded to width.
// A piece holds its vector for each path in turn. The folded engine has one piece. The others
// have one for each block, but none for the sums of an average.
type layout struct{ pieces, length, width int }

// newPieces returns count pieces of zeros, or as many nils if they are not wanted.
func (l layout) newPieces(count int, wanted bool) [][]float64 {
	pieces := make([][]float64, count)
	for i := range pieces {
		if wanted {
			pieces[i] = vec.Aligned(l.width * vec.Lanes)
		}
	}
	return pieces
}

// rowsOf returns those of x's rows that a piece holds.
func (l layout) rowsOf(rows []vec.Row, piece int) []vec.Row { return rows[piece*l.length:][:l.length] }

// Paths is the state of one tile.
type Paths struct {
	streams *vec.Streams
	states  vec.Indices
	step    int         // single steps only
	x       [][]float64 // the error x − x*, by piece
	squares []vec.Row   // one row of ‖θ‖², if the engine keeps it up to date

	carried  [][]float64 // a trace's c, by copy
	followOn vec.Row     // a trace's g

	// Adding θ to a sum would cost d at every step. So with the changes Δⱼ = θⱼ₊₁ − θⱼ,
	//
	//	θ₀ + … + θₙ₋₁ = n·θₙ − Σ (j + 1)Δⱼ,
	//
	// and lags holds that last sum, by piece. j counts from the step summedFrom.
	lags       [][]float64
	summedFrom int

	// For the control variate, since its noise was last taken: the sum of the
	// terms at x̄, by piece, the count of steps, and where those began.
	updates [][]float64
	pending int
	origins vec.Indices
}

// Start returns paths at the error initial, which draw from streams from now on.
func (s *Stepper) Start(streams *vec.Streams, initial []float64) *Paths {
	system, l := s.spec.System, s.layout
	p := &Paths{
		streams: streams,
		x:       l.newPieces(l.pieces, true),
		carried: l.newPieces(copies(system), system.Update.Trace != nil && s.kind != job.Sparse),
		lags:    l.newPieces(l.pieces, l.pieces*l.length < system.D),
		updates: l.newPieces(l.pieces, false),
	}
	for i, piece := range p.x {
		for lane := range vec.Lanes {
			copy(piece[lane*l.width:], initial[i*l.length:][:l.length])
		}
	}
	if s.kind == job.Sparse && s.spec.Stops {
		p.squares = make([]vec.Row, 1)
		p.squares[0].Fill(squaredNorm(system, initial))
	}
	s.draws.start(p, s.starts)
	return p
}

// Read stores the error x − x* in rows, one for each coordinate.
func (s *Stepper) Read(p *Paths, rows []vec.Row) {
	l, u := s.layout, s.spec.System.Update
	clear(rows)
	for i, piece := range p.x {
		s.kernel.Gather(l.rowsOf(rows, i), 1, piece, l.width, &vec.EachPath)
	}
	if p.lags[0] == nil {
		return
	}
	for sum := l.pieces; sum < u.Blocks; sum++ {
		for i, weight := range u.Common.RawRowView(sum)[:l.pieces] {
			if weight != 0 {
				weight *= s.spec.Alpha
				s.kernel.Gather(l.rowsOf(rows, sum), weight*float64(p.step-p.summedFrom), p.x[i], l.width, &vec.EachPath)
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
			clear(p.x[0][lane*s.layout.width:][system.D-system.Base.D : system.D])
		}
	}
}
