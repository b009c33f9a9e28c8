package model

import "gonum.org/v1/gonum/mat"

func (s *System) CorrectionByState() *mat.Dense   { return s.correctionByState() }
func (s *System) CorrectionByFeature() *mat.Dense { return s.correctionByFeature() }
