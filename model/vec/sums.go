package vec

import "math"

// A sum is kept in a fixed number of parts, element i going to part i mod that
// number, so that its bits do not depend on the width of the registers.
const (
	centreParts   = 16
	comomentParts = 8
)

// Parts is scratch space for the parts of a few sums, one sum after the other.
type Parts [32]float64

// Centre subtracts c from x, and returns Σx and Σx² of the result.
func (k *Kernel) Centre(parts *Parts, x []float64, c float64) (sum, squares float64) {
	whole := len(x) &^ (centreParts - 1)
	k.centre(parts, x[:whole], c)
	addCentred(parts, x[whole:], c)
	return total(parts[:16]), total(parts[16:])
}

func centreGo(parts *Parts, x []float64, c float64) {
	clear(parts[:])
	addCentred(parts, x, c)
}

func addCentred(parts *Parts, x []float64, c float64) {
	for i, v := range x {
		v -= c
		x[i] = v
		part := i % centreParts
		parts[part] += v
		parts[16+part] = math.FMA(v, v, parts[16+part])
	}
}

// Comoments returns Σxy, Σx²y, Σxy² and Σx²y².
func (k *Kernel) Comoments(parts *Parts, x, y []float64) (xy, xxy, xyy, xxyy float64) {
	require(len(x) == len(y))
	whole := len(x) &^ (comomentParts - 1)
	k.comoments(parts, x[:whole], y[:whole])
	addComoments(parts, x[whole:], y[whole:])
	return total(parts[:8]), total(parts[8:16]), total(parts[16:24]), total(parts[24:])
}

func comomentsGo(parts *Parts, x, y []float64) {
	clear(parts[:])
	addComoments(parts, x, y)
}

func addComoments(parts *Parts, x, y []float64) {
	for i, a := range x {
		b, part := y[i], i%comomentParts
		ab := float64(a * b)
		parts[part] += ab
		parts[8+part] = math.FMA(ab, a, parts[8+part])
		parts[16+part] = math.FMA(ab, b, parts[16+part])
		parts[24+part] = math.FMA(ab, ab, parts[24+part])
	}
}

func total(parts []float64) (sum float64) {
	for ; len(parts) >= 4; parts = parts[4:] {
		sum += (parts[0] + parts[1]) + (parts[2] + parts[3])
	}
	return sum
}
