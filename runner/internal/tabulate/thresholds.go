package tabulate

const epsilon = 0x1p-52

// When an error bar is doubted.
const (
	// A surveyed law is centred on the points that would be drawn among leastCentring paths, or among all of them if they are more.
	leastCentring = 1e4
	// neverDrawn is a probability that no number of paths comes near.
	neverDrawn = 1e-14
	// A tail is light if the points that are rarer than seldomDrawn add under lightShare to the variance of every test.
	seldomDrawn, lightShare = 1e-6, 0.05
	// shortestRun is the fewest steps in which a tail is taken to be that of a run of steps.
	shortestRun = 8
	// More paths are advised for a tail if mostAdvisedGrowth times as many would do.
	mostAdvisedGrowth = 256
	// averagedRelaxations is over how many times 1/λ a floor is averaged, at the least.
	averagedRelaxations = 20
	// mostJumpWork bounds tests × transitions × coordinates. Past it, every test is taken to read all coordinates.
	mostJumpWork = 1e9
)

// What an interval allows for.
const (
	// unknownSchemeBias is the share of a weak error that the integrator's step is chosen to stay under.
	unknownSchemeBias = 0.05
	// The start's pull has died out after forgetting times the chain's correlation time. Until
	// then it is found again as the mean moves, as often as mostPullWork allows at a stepsize.
	forgetting, mostPullWork = 4, 2e7
	// pullDrift is the share by which that pull may change between recorded steps. A default run takes the mean
	// through about 4/‖A‖ of time in 64 of them.
	pullDrift = 4.0 / 64
	// largestLeap is the most that a probability may change between recorded steps for its gap to be seen there.
	largestLeap = 0.5
	// What a control variate leaves is more skewed than a square, and needs controlMargin times the paths.
	controlMargin = 4
)

// When a rival differs from the SDE.
const (
	// sameVariance is the relative difference under which two predicted variances are equal but for rounding.
	sameVariance = 1e-9
	// normalsApart is the Kolmogorov distance between two normal laws, over a small relative difference of their variances: φ(1)/2.
	normalsApart = 0.121
)

// When a row gets a note.
const (
	// farAbove is the ratio of a floor to its prediction.
	farAbove = 10
	// missedShare is by how much the recorded steps fall short of the exact peak.
	missedShare = 0.05
)

// How much work is done.
const (
	// An open exact verdict goes on for at most mostHalvings, and to at most mostExactSteps a path.
	mostHalvings, mostExactSteps = 64, 1 << 52
	// Once a stepsize costs this share of the budget for that, it takes every other one, if they all cost about the same.
	costlyHalving = 1.0 / 6
	// badLuck is the factor by which advice allows for errors that turn out smaller, or noisier.
	badLuck = 2
	// deepestDoubt is how many times smaller than measured the advice on a budget allows an error to be, at the most.
	deepestDoubt = 2
	// mostGrowth is the most by which paths grow in one round, since a verdict often comes sooner than planned.
	mostGrowth = 4
	// mostSimulatedSteps is the length of a path past which advice says that it is too long.
	mostSimulatedSteps = 1 << 24
)
