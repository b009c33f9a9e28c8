package exact

// Precision.
const (
	epsilon = 0x1p-52
	// negligible is the size under which a moment becomes 0, because arithmetic on
	// what decays into the subnormal numbers is a hundred times slower.
	negligible = 1e-280
	// taylorTerms lets one piece of a series span about 2/‖L‖ at full precision.
	taylorTerms = 24
)

// Work and memory.
const (
	memoryLimit = 1 << 30 // bytes
	// hopelessCost is a month. Past it a reason does not suggest waiting.
	hopelessCost = 2.6e15
	// shortestRun is the fewest neighbouring targets that are cheaper together than state by state.
	shortestRun = 6
)
