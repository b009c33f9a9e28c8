package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// MostDirections is how many directions GMRES keeps before it restarts.
	MostDirections = 80
	// A large system keeps as few as leastDirections, to stay near directionNumbers in all.
	leastDirections, directionNumbers = 20, 1 << 25
	restarts                          = 8
	// StalledTolerance is the relative residual that GMRES accepts once rounding keeps it from falling.
	StalledTolerance = 1e-9
)

// Directions returns how many vectors GMRES keeps for n unknowns.
func Directions(n float64) float64 {
	return min(n, MostDirections, max(leastDirections, directionNumbers/n))
}

// GMRES solves a well-scaled Ax = b by the restarted method of Saad and Schultz (1986),
// with modified Gram–Schmidt and Givens rotations.
type GMRES struct {
	Apply     func(dst, x []float64) // sets dst to Ax
	Tolerance float64                // of the residual, relative to the solution and the right side
	Guesses   [][]float64            // solutions of nearby systems, if any
	// Spend is asked before each piece of work: so many calls of Apply, and so many other
	// multiply-adds. Solve gives up if it returns false.
	Spend func(products, multiplyAdds float64) bool

	basis [][]float64
}

// Solve returns x, or false if it was not found.
func (g *GMRES) Solve(b []float64) (x []float64, ok bool) {
	x, residual := g.combineGuesses(b)
	previous, size := math.Inf(1), floats.Norm(b, 2)
	for range restarts + 1 {
		// The scale is capped, since beside a huge x any residual looks small, and x could be anything.
		scale := min(size+floats.Norm(x, 2), 1e-3*size/g.Tolerance)
		norm := floats.Norm(residual, 2)
		switch {
		case math.IsNaN(norm) || math.IsInf(norm, 0):
			return nil, false
		case norm <= g.Tolerance*scale:
			return x, true
		case norm > previous/2: // it has stalled
			return x, norm <= min(StalledTolerance*scale, 1e-2*size)
		}
		if !g.improve(x, residual, g.Tolerance*scale/2) {
			return nil, false
		}
		g.Apply(residual, x)
		floats.SubTo(residual, b, residual)
		previous = norm
	}
	return nil, false
}

// combineGuesses returns the combination of the guesses with the least residual.
func (g *GMRES) combineGuesses(b []float64) (x, residual []float64) {
	x, residual = make([]float64, len(b)), slices.Clone(b)
	if len(g.Guesses) == 0 || !g.Spend(float64(len(g.Guesses)+1), 0) {
		return x, residual
	}
	var sources, images [][]float64
	for _, guess := range g.Guesses {
		source, image := slices.Clone(guess), make([]float64, len(b))
		g.Apply(image, source)
		before := floats.Norm(image, 2)
		for i, earlier := range images {
			overlap := floats.Dot(image, earlier)
			floats.AddScaled(image, -overlap, earlier)
			floats.AddScaled(source, -overlap, sources[i])
		}
		if norm := floats.Norm(image, 2); norm > 1e-8*before {
			floats.Scale(1/norm, image)
			floats.Scale(1/norm, source)
			sources, images = append(sources, source), append(images, image)
			floats.AddScaled(x, floats.Dot(b, image), source)
		}
	}
	g.Apply(residual, x)
	return x, floats.SubTo(residual, b, residual)
}

func (g *GMRES) direction(j, n int) []float64 {
	if j == len(g.basis) {
		g.basis = append(g.basis, make([]float64, n))
	}
	return g.basis[j]
}

// improve adds to x the correction that best removes the residual, from the span of r, Ar, A²r, …. In an orthonormal
// basis of that span A is a Hessenberg matrix. Rotations make its columns triangular, and act on the right
// side too, whose last entry is then the size of what would be left of the residual.
func (g *GMRES) improve(x, residual []float64, enough float64) bool {
	n := len(x)
	right := []float64{floats.Norm(residual, 2)}
	floats.ScaleTo(g.direction(0, n), 1/right[0], residual)
	var columns [][]float64
	var cosines, sines []float64
	for j := 0; j < int(Directions(float64(n))) && math.Abs(right[j]) > enough; j++ {
		if !g.Spend(1, 2*float64((j+3)*n)) {
			return false
		}
		column := g.extend(j)
		for i := range j {
			upper, lower := column[i], column[i+1]
			column[i] = cosines[i]*upper + sines[i]*lower
			column[i+1] = cosines[i]*lower - sines[i]*upper
		}
		length := math.Sqrt(column[j]*column[j] + column[j+1]*column[j+1])
		cosines = append(cosines, column[j]/length)
		sines = append(sines, column[j+1]/length)
		column[j] = length
		right = append(right[:j], cosines[j]*right[j], -sines[j]*right[j])
		columns = append(columns, column)
	}
	for j, column := range slices.Backward(columns) {
		step := right[j] / column[j]
		floats.AddScaled(right[:j], -step, column[:j])
		floats.AddScaled(x, step, g.basis[j])
	}
	return true
}

// extend adds direction j+1, and returns column j of the Hessenberg matrix.
func (g *GMRES) extend(j int) []float64 {
	next, column := g.direction(j+1, len(g.basis[0])), make([]float64, j+2)
	g.Apply(next, g.basis[j])
	for i, earlier := range g.basis[:j+1] {
		column[i] = floats.Dot(next, earlier)
		floats.AddScaled(next, -column[i], earlier)
	}
	column[j+1] = math.Sqrt(floats.Dot(next, next))
	if column[j+1] > 0 {
		floats.Scale(1/column[j+1], next)
	}
	return column
}
