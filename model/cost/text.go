package cost

import "fmt"

// Second is the cost of a second on one core.
const Second = 1e9

// Roughly writes a cost as a time, to about two digits.
func Roughly(cost float64) string {
	const minute, hour, day, year = 60, 3600, 86400, 365 * 86400
	switch seconds := cost / Second; {
	case seconds < 10:
		return fmt.Sprintf("%.1f s", seconds)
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
