package estimators

// The thresholds of intervals.
const (
	// missRate is the chance that an interval misses.
	missRate = 0.05
	// widestResolved is the largest High/Low of a resolved peak.
	widestResolved = 3
	// plannedNoise is the factor of safety on the noise that more samples will leave.
	plannedNoise = 1.25
	// selectionBias is how far, in standard errors, noise lifts the largest of a curve's correlated points.
	selectionBias = 0.75
)

// The thresholds of an honest error bar.
const (
	// FewestEvents is the least count whose normal interval is trusted. By Edgeworth's
	// expansion a 95% interval loses about 0.25/events of its coverage, so 2.5 points here.
	FewestEvents = 10
	// A sample of under fewestPaths says too little of its own shape,
	// and looks mildest just when it has missed the tail.
	fewestPaths = 20
	// Atoms that together are due under notDue times are missing from most samples. They may move the mean
	// by missedShift standard errors, which costs about as much.
	notDue, missedShift = 0.25, 0.5
)

// The thresholds of verdicts.
const (
	// MinPoints is the fewest stepsizes that give an order.
	MinPoints = 3
	// MaxPoints is the most that a fit takes, from the smallest up.
	MaxPoints = 5
	// PointsToRefute is how many it takes to see that the local slopes have settled.
	PointsToRefute = 4
	// Slack is how far under the expected order a measured one may be.
	Slack = 0.25
	// settledBend is the most by which a slope that has settled changes as α halves. Where two terms of
	// the error cancel, a slope that is Slack short changes by three times as much.
	settledBend = 0.15
	// bendsToCome is the sum of a slope's later bends over its last one. It is 1 if the next term of the
	// error is a whole order higher, and 2.4 if half an order.
	bendsToCome = 2.5
)

// The thresholds of an Agreement.
const (
	// falseAlarmRate is the chance that a right simulation fails its check.
	falseAlarmRate = 1e-3
	// Skewness is the largest skewness of one sample that the check allows for.
	Skewness = 6
	// unseenEvents is how many times an event may be due and yet not be seen.
	unseenEvents = 4
)
