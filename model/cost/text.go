package cost

import (
	"fmt"
	"math"
	"time"
)

// Second is the cost that one core gets through in a second. The prices are those of a fast core, and an ordinary one,
// such as a cloud machine's, takes about 1.4 times as long.
const Second = 7e8

// Of returns the cost that one core gets through in a time.
func Of(d time.Duration) float64 { return d.Seconds() * Second }

// Duration returns the time that a cost takes on one core.
func Duration(cost float64) time.Duration {
	return time.Duration(math.Round(min(cost/Second*float64(time.Second), 1<<62)))
}

// Roughly writes a cost as a time, to about two digits, and as a tenth of a second at the least.
func Roughly(cost float64) string {
	const minute, hour, day, year = 60, 3600, 86400, 365 * 86400
	switch seconds := cost / Second; {
	case seconds < 10:
		return fmt.Sprintf("%.1f s", max(seconds, 0.1))
	case seconds < 2*minute:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*hour:
		return fmt.Sprintf("%.0f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.1f h", seconds/hour)
	case seconds < 2*year:
		return fmt.Sprintf("%.0f days", seconds/day)
	default:
		return fmt.Sprintf("%.2g years", seconds/year)
	}
}
