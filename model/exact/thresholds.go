package exact

// Precision.
const (
	epsilon = 0x1p-52
	// negligible is the size under which a moment becomes 0, because arithmetic on
	// what decays into the subnormal numbers is a hundred times slower.
	negligible = 1e-280
	// lastPlaces is how many units in the last place the inputs of a gap are allowed to be off.
	lastPlaces = 32
	// A gap under its rounding is 0 if that is under vanishingMargin of a gap of second order.
	vanishingMargin = 0.01
	// The moments behind a variance or a skewness may be off by cumulantPlaces units in the last place of the largest.
	// It is given if that leaves it right to coarsestCumulant.
	cumulantPlaces, coarsestCumulant = 8, 1e-5
)

// Work and memory. Work is in nanoseconds, by the cost estimates.
const (
	memoryLimit = 1 << 30 // bytes
	// hopelessCost is a month. Past it a reason does not suggest waiting.
	hopelessCost = 2.6e15
	// A chain of under fewestSmoothed states always has its Poisson equation solved.
	fewestSmoothed = 256
	// shortestRun is the fewest neighbouring targets that are cheaper together than state by state.
	shortestRun = 6
)

// The models' equations.
const (
	// taylorTerms lets one piece of a series span about 2/‖L‖ at full precision.
	taylorTerms = 24
	// One increment covers a time of up to longestIncrement/‖L‖, in at most mostIncrementTerms terms.
	longestIncrement, mostIncrementTerms = 0.5, 64
	// A rough course lets k₀ + k grow by one part in roughPieces before it changes the stepsize.
	roughPieces = 64
)

// Leaps.
const (
	// A run of up to fewestLeapt steps is taken step by step.
	fewestLeapt = 1024
	// cheapLeap is the work up to which the slow subspace is preferred to the whole space.
	cheapLeap = 2e8
	// The slow subspace is likely to be found while degree·α·τ_corr·‖A‖ is under slowEnough. Plain iteration
	// finds it while the same with maxₑ‖Âₑ‖ is under plainSlowEnough, and Newton's method beyond.
	slowEnough, plainSlowEnough     = 4, 12
	typicalSlowTurns, mostSlowTurns = 12, 120
	// The iteration has stalled after stalledTurns without progress, and is then accepted within slowTolerance.
	stalledTurns, slowTolerance = 6, 1e-13
	// Each of Newton's steps is solved to newtonTolerance in at most mostNewtonProducts; all take about typicalNewtonProducts.
	newtonTolerance, mostNewtonProducts, typicalNewtonProducts = 1e-5, 320, 60
	// The moments have reached the subspace within forgotten, or within nearlyForgotten if they get no nearer.
	forgotten, nearlyForgotten = 1e-13, 1e-9
	// That takes about typicalMixing·τ_corr steps, and never longestMixing·τ_corr.
	typicalMixing, longestMixing = 7, 200
	// visitsPerDoubling is how many steps are looked at while a leap's age doubles.
	visitsPerDoubling = 128
	// A turning point is looked for while the gap is over nearPeak of the largest so far.
	nearPeak = 0.9
)

// Traces and episodes.
const (
	highestTraceDegree = 24
	// Two truncations agree within traceTolerance. The finer is kept, whose error is far smaller.
	traceTolerance = 1e-10
	// Runs that are rarer than unseenProbability may add unseenShare to a power of the error that
	// is growthMargin times the degree. They are looked for over at most mostSurveyedSteps.
	unseenProbability, unseenShare, growthMargin, mostSurveyedSteps = 1e-14, 1e-9, 1.25, 1 << 24
	// An episode is followed for up to longEpisodes times the steps that it is expected to need.
	longEpisodes = 100
)

// Stability and stationary values.
const (
	// A balance is solved to these relative residuals.
	stationaryTolerance, stabilityTolerance = 1e-13, 1e-10
	// stableCap and limitCap bound the work of Stable and of StabilityLimit.
	stableCap, limitCap = 1.5e9, 2.5e9
	// Where the updates outpace the mixing, stationary moments take sweptSlowdown times the usual iterations.
	sweptSlowdown = 4
	// A limit is sought to limitPrecision, and reported if known to roughPrecision. That will do once preciseLimitCost is spent.
	limitPrecision, roughPrecision, preciseLimitCost = 1e-6, 1e-3, 1e9
	// A process still stable at α‖A‖ = neverLost has no limit that rounding could show.
	neverLost = 1e12
	// With a trace, a limit stands if no rare runs are unstable at this share of it.
	wellUnderLimit = 0.9
	// With a trace, a verdict stands if the margins of two truncations are within marginAgreement.
	marginAgreement = 0.01
	// denseSlowWidth is the most monomials whose mean dynamics are factorised.
	denseSlowWidth = 250
)
