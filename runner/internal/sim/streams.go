package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// StreamVersion changes whenever the sums of a given job do, so that sums of two versions are never merged.
const StreamVersion = 3

// streamKey names a family of random streams. The stepsize enters in the unit of the update's rows,
// so a problem whose features are scaled by a power of two has the same paths.
func streamKey(spec job.Spec, purpose string) (key [4]uint64) {
	fraction, exponent := math.Frexp(spec.Alpha)
	exponent += 2 * math.Ilogb(rowUnit(spec.System)) // A grows as the square of the features
	name := fmt.Appendf(nil, "%d %x %d %s %s", spec.Seed, math.Float64bits(fraction), exponent, spec.Process, purpose)
	digest := sha256.Sum256(name)
	for i := range key {
		key[i] = binary.LittleEndian.Uint64(digest[8*i:])
	}
	return key
}

// rowUnit returns the size of the entries of the update's rows, as a power of two.
func rowUnit(s *model.System) float64 {
	return model.PowerOfTwoBelow(vec.Largest(lanes.Elements(s.Update.Rows)))
}

// errorUnit returns the size of e that the start, the fixed point and the rewards suggest.
func errorUnit(s *model.System) float64 {
	unit, row := max(vec.Largest(s.Initial), vec.Largest(s.ThetaStar)), rowUnit(s)
	for _, term := range s.Update.Terms {
		unit = max(unit, vec.Largest(term.Constant)/row, vec.Largest(term.Noise)/row)
	}
	return model.PowerOfTwoBelow(unit)
}
