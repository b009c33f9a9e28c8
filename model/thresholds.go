package model

// Tolerances.
const (
	epsilon = 0x1p-52
	// roundingUnits is how many units in the last place a short sum is taken to lose.
	roundingUnits = 32
	// sumTolerance is how far from 1 a law may sum.
	sumTolerance = 1e-9
	// rankTolerance is the relative singular value under which features count as
	// dependent. A has their condition number squared, so nothing below it can be solved for.
	rankTolerance = 1e-7
	// modeTolerance is the share of the noise's natural size under which a mode is rounding.
	modeTolerance = 1e-12
	// sameTolerance is the relative difference under which two computed quantities are the same.
	sameTolerance = 1e-10
	// rareState is the stationary probability under which LU factors leave too few digits.
	rareState = 1e-7
	// largestScale keeps the squares of A, θ* and the residuals far from overflow.
	largestScale = 1e100
)

// Limits on sizes, and on work in multiply-adds. What is past them is not known, and says so.
const (
	maxModeDimension = 40
	maxModeWork      = 2e10
	maxTraceWork     = 1e10 // for one Γ and for C
	maxBoundWork     = 1e9
)

// Following a chain until it has mixed. Costs are those of package cost.
const (
	// A chain of over maxMixingStates is followed from sampledStarts only, for at most sampledCost.
	maxMixingStates, sampledStarts, sampledCost = 1200, 64, 1e9
	// Beyond preciseCost τ_corr is found to about four digits, not twelve.
	preciseCost = 1e8
	// While the steps double they are looked at for costPerDoubling, but between these numbers of times.
	costPerDoubling, fewestStrides, mostStrides = 1e8, 8, 2048
	longestMixingRun                            = 1 << 61
)
