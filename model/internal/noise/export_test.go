package noise

import "gonum.org/v1/gonum/mat"

// CorrectionBothWays returns C summed in each of its two orders.
func (f *Fluctuations) CorrectionBothWays() (byState, byCoordinate *mat.Dense) {
	return f.correctionByState(), f.correctionByCoordinate()
}
