package noise

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// fewestKicks is the shortest table of kicks. In any one direction its excess kurtosis is about √(24/1024) = 0.15.
const fewestKicks = 1024

// A KickTable stands in for the normals z in B(x)z = (Σ zₗNₗ)x. It holds Mⱼ = Σ ZⱼₗNₗ for each row j of a K×q
// matrix with ZᵀZ = K·I. A kick ±Mⱼx, with j and the sign uniform, has odd moments of 0 and a
// covariance of exactly Γ(x), and is very nearly normal. One table serves every stepsize.
type KickTable struct {
	Count   int // K, a power of two
	Columns int // of each Mⱼ: 1 + D, or 1 for a noise that is frozen
	// Entries holds the Mⱼ one after the other, each by rows.
	Entries []float64
}

// KickCount returns the length of the table for a noise that has so many modes.
func KickCount(modes int) int { return max(fewestKicks, 1<<bits.Len(uint(max(modes, 1)-1))) }

// KickTableSize returns the most numbers that KickTable can have, or +Inf if there is none.
func (n *Noise) KickTableSize() float64 {
	f, d := n.f, n.f.d
	entries := d * (d + 1) // of a mode
	increments := len(f.update.Transitions) * f.trace.Len()
	if f.update.Noisy() {
		increments *= 2
	}
	switch {
	case n.Frozen:
		return float64(KickCount(d) * d)
	case n.AffordsModes():
		return float64(KickCount(min(entries, increments)) * entries)
	case f.trace == nil:
		return float64(KickCount(increments)) * float64(entries)
	}
	return math.Inf(1)
}

// KickTable returns a new table, which depends on nothing but the noise, or nil if the noise is 0.
// It needs a finite KickTableSize.
func (n *Noise) KickTable() *KickTable {
	var modes [][]float64
	switch {
	case n.Frozen:
		modes = n.frozenModes()
	case n.AffordsModes():
		for _, mode := range n.modes() {
			modes = append(modes, mode.RawMatrix().Data)
		}
	default:
		modes = n.increments()
	}
	if len(modes) == 0 {
		return nil
	}
	count, entries := KickCount(len(modes)), len(modes[0])
	table := mat.NewDense(count, entries, nil)
	for l, mode := range modes {
		table.SetRow(l, mode)
	}
	rotate(table)
	return &KickTable{Count: count, Columns: entries / n.f.d, Entries: table.RawMatrix().Data}
}

// increments returns √πₑ·Ξₑ for each transition, and the same for its reward noise. Without
// a trace they are modes too. They are more than need be, but take no factorisation.
func (n *Noise) increments() (modes [][]float64) {
	f := n.f
	sumsByTransition{f}.eachIncrement(f.unitPoints(), f.stationaryMoments(), n.Markov, func(e int, L *mat.Dense) {
		increment := L.RawRowView(0)
		weight := math.Sqrt(f.chain.Frequency(e))
		modes = append(modes, floats.ScaleTo(make([]float64, len(increment)), weight, increment))
	})
	return modes
}

// rotate multiplies a matrix of K rows by √K times a fixed orthogonal matrix whose entries look normal. That is three
// rounds of random signs and a Walsh–Hadamard transform (Yu and others, 2016), so nothing needs to be orthonormalised.
func rotate(m *mat.Dense) {
	const rounds = 3
	count, _ := m.Dims()
	random := rand.New(rand.NewPCG(0, 0))
	for range rounds {
		for row := range count {
			if random.IntN(2) == 0 {
				floats.Scale(-1, m.RawRowView(row))
			}
		}
		walshHadamard(m.RawMatrix().Data, m.RawMatrix().Cols)
	}
	m.Scale(math.Pow(float64(count), -(rounds-1)/2.0), m) // each round has stretched by √K
}

// walshHadamard transforms the columns of a matrix that is stored by rows of the given width.
func walshHadamard(entries []float64, width int) {
	if len(entries) == width {
		return
	}
	upper, lower := entries[:len(entries)/2], entries[len(entries)/2:]
	walshHadamard(upper, width)
	walshHadamard(lower, width)
	for i, below := range lower {
		upper[i], lower[i] = upper[i]+below, upper[i]-below
	}
}
