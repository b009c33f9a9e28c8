package tabulate

const epsilon = 0x1p-52

// When an error bar is doubted.
const (
	// Outcomes are hardly sampled if together they are due fewer than fewEvents times, and make
	// under rareShare of all transitions. They matter if they could move a mean by mattering standard errors.
	fewEvents, rareShare, mattering = 16, 1.0 / 64, 0.5
	// fewestSamples is the least effective number for which a skewed mean is near normal.
	fewestSamples = 100
	// averagedRelaxations is over how many times 1/λ a floor is averaged, at the least.
	averagedRelaxations = 20
	// mostJumpWork bounds tests × transitions × coordinates. Past it, every test is taken to read all coordinates.
	mostJumpWork = 1e9
)

// What an interval allows for.
const (
	// unknownSchemeBias is the share of a weak error that the integrator's step is chosen to stay under.
	unknownSchemeBias = 0.05
	// riseMargin multiplies a parabola's rise between recorded steps, since the gap is no parabola.
	riseMargin = 2
	// largestLeap is the most that a probability may change between recorded steps for its gap to be seen there.
	largestLeap = 0.5
	// roundingMargin is how many times its estimated rounding an exact error must be to refute an order.
	roundingMargin = 64
	// burnInShift is how far the self-check lets a stationary mean be off, as a share of the size of θ − θ*.
	burnInShift = 1e-4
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
