package compare

import (
	"math"

	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/vec"
)

// A schedule may begin far above the stability limit. The moments then grow by many orders before they come back, and
// their rounding errors from the peak need not come back with them.
type overshoot struct {
	steps int     // that have been observed
	time  float64 // of the last of them
	start float64 // the largest moment at the first two
	top   float64 // the largest at any, less what the mean's slowest mode has shrunk since
}

// mostOvershoot is how far the moments may fall under that, and keep about six digits.
const mostOvershoot = 1e9

// losesDigits is given the law at each recorded step, and reports whether that can no longer be trusted.
func (o *overshoot) losesDigits(law *poly.Law, time, decayRate float64) bool {
	size := vec.Largest(law.Raw[1:])
	if o.steps++; o.steps <= 2 {
		o.start = max(o.start, size)
	}
	o.top = max(o.top*math.Exp(-max(decayRate, 0)*(time-o.time)), size)
	o.time = time
	return o.start > 0 && o.top > mostOvershoot*max(o.start, size)
}
