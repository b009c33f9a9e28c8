package exact

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// PredictCovariances is on its way out, for PredictCovariance.
func PredictCovariances(ctx context.Context, r Request) (covariances []*mat.SymDense, err error) {
	var pairs [][2]int
	for i := range r.System.Base.D {
		for j := i; j < r.System.Base.D; j++ {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	entries, err := PredictCovariance(ctx, r, pairs)
	for _, upper := range entries {
		covariances = append(covariances, unpack(r.System.Base.D, upper))
	}
	return covariances, err
}
