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

	maxMixingStates  = 1200
	sampledStarts    = 32
	preciseWork      = 3e8 // beyond it τ_corr is found to about four digits, not twelve
	singleStepWork   = 6e9
	workPerDoubling  = 2e9
	longestMixingRun = 1 << 61
)
