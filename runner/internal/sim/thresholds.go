package sim

// These constants and the prices of package cost decide the bits of the sums, so they are
// part of the StreamVersion. Times are in nanoseconds, as modelled and never as measured.

// Blocks and stretches.
const (
	maxBlock  = 1024
	blockTime = 2e8 // the time that a block should not exceed
	pauseTime = 4e6 // the longest that a tile runs without a look at the context
	// maxPrepared bounds the kicks of a diffusion's stretch, whose flows are listed beforehand.
	maxPrepared = 256
	maxUnits    = 1 << 53 // keeps counts of steps exact in a float64
	// stretchSlack is how far from the least work a longer stretch may be, and still be chosen.
	stretchSlack = 1.15
)

// largestTable is the most numbers in a table of kicks that could be done without: 80 MB.
const largestTable = 1e7

// When control variates are used.
const (
	// setUpPaths is the number of paths over which set-up is taken to be spread.
	setUpPaths = 16384
	// They are kept if they take at most cheapControl times as long as plain paths, or
	// if they reach the same error controlMargin times sooner. The margin is for the model of their variance.
	cheapControl  = 1.6
	controlMargin = 1.75
	// The covariance of Y is followed if that takes at most so many times as long again.
	affordableCovariance = 3
	// The plain estimate is reported where the controlled one has so many times its error.
	harmfulControl = 1.25
)

// What is recorded.
const (
	maxFullCovariance = 16  // the largest dimension for which more than the diagonal is recorded
	pilotPaths        = 128 // from which the bins of a law are chosen
	// A path has diverged once a coordinate passes divergenceLimit, and a coordinate of the mean
	// path counts as 0 below negligible. Both are multiples of the problem's own size.
	divergenceLimit = 1e100
	negligible      = 1e-150
)

// Flows.
const (
	exactFlow    = 0x1p-54 // the tolerance of a model's drift
	roughFlow    = 0.03    // and that of the weights of the recursion's control variate
	seriesRadius = 1.0     // the largest norm of an exponent whose series is summed
	tinyEntry    = 1e-250  // below it an entry is 0, since subnormal numbers are slow on many processors
	flowCache    = 8 << 20 // the bytes of flows that are kept under a schedule, where no two are alike
)

// The floor's paths start at θ*, burn in for five relaxation times, and are then averaged over four times as long.
const (
	burnInRelaxations = 5
	windowRatio       = 4
	floorSamples      = 128 // about three in the time that ‖e‖² remembers
	// The burn-in is doubled until the mean dynamics have shrunk to forgotten.
	// Its square, over the window, is a bias below 0.05%.
	forgotten      = 0.1
	burnInDoubling = 6
	longestBurnIn  = 1e100

	// FloorBias is the most by which the burn-in and the integrator should bias a floor, as a share of it.
	FloorBias = 0.002
)
