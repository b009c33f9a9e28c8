package model

import "gonum.org/v1/gonum/mat"

// CorrectionBothWays returns C summed in each of its two orders.
func (s *System) CorrectionBothWays() (byState, byCoordinate *mat.Dense) {
	return s.correctionByState(), s.correctionByCoordinate()
}
