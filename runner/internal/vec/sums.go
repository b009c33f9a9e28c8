package vec

import "math"

// A sum is kept in a fixed number of parts, element i going to part i mod that
// number, so that its bits do not depend on the width of the registers.
const (
	centreLanes   = 16
	comomentLanes = 8
)

// Centre subtracts c from x, and returns Σx and Σx² of the result.
func (k *Kernel) Centre(x []float64, c float64) (sum, squares float64) {
	whole := len(x) &^ (centreLanes - 1)
	parts := k.centre(x[:whole], c)
	addCentred(&parts, x[whole:], c)
	return total(parts[0][:]), total(parts[1][:])
}

func centreGo(x []float64, c float64) (parts [2][centreLanes]float64) {
	addCentred(&parts, x, c)
	return parts
}

func addCentred(parts *[2][centreLanes]float64, x []float64, c float64) {
	for i, v := range x {
		v -= c
		x[i] = v
		parts[0][i%centreLanes] += v
		parts[1][i%centreLanes] = math.FMA(v, v, parts[1][i%centreLanes])
	}
}

// Comoments returns Σxy, Σx²y, Σxy² and Σx²y².
func (k *Kernel) Comoments(x, y []float64) (xy, xxy, xyy, xxyy float64) {
	require(len(x) == len(y))
	whole := len(x) &^ (comomentLanes - 1)
	parts := k.comoments(x[:whole], y[:whole])
	addComoments(&parts, x[whole:], y[whole:])
	return total(parts[0][:]), total(parts[1][:]), total(parts[2][:]), total(parts[3][:])
}

func comomentsGo(x, y []float64) (parts [4][comomentLanes]float64) {
	addComoments(&parts, x, y)
	return parts
}

func addComoments(parts *[4][comomentLanes]float64, x, y []float64) {
	for i, a := range x {
		b, part := y[i], i%comomentLanes
		ab := float64(a * b)
		parts[0][part] += ab
		parts[1][part] = math.FMA(ab, a, parts[1][part])
		parts[2][part] = math.FMA(ab, b, parts[2][part])
		parts[3][part] = math.FMA(ab, ab, parts[3][part])
	}
}

func total(parts []float64) (sum float64) {
	for ; len(parts) >= 4; parts = parts[4:] {
		sum += (parts[0] + parts[1]) + (parts[2] + parts[3])
	}
	return sum
}
