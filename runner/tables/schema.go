package tables

// In every row, a pointer is a column that may be null; Note then says why. A
// column that a file lacks is read as null or zero, or as its `absent` tag says.

// Moment is the mean of a test under one process at one recorded step.
type Moment struct {
	Variant  string   `parquet:"variant,dict"`
	Alpha    float64  `parquet:"alpha"`
	Process  string   `parquet:"process,dict"`
	Test     string   `parquet:"test,dict"`
	Step     int64    `parquet:"step"`
	Time     float64  `parquet:"time"`
	Mean     *float64 `parquet:"mean"`
	Stderr   *float64 `parquet:"stderr"`
	Low      *float64 `parquet:"low"`
	High     *float64 `parquet:"high"`
	Paths    int64    `parquet:"paths"`
	Stopped  *int64   `parquet:"stopped"`
	Diverged *int64   `parquet:"diverged"`
	Exact    *float64 `parquet:"exact"`
	// SchemeBias is what a model's integrator adds to its mean: E mean = exact + scheme_bias.
	SchemeBias *float64 `parquet:"scheme_bias"`
	// StderrBelow is for the last mean of an error, if that has no Stderr. The paths that were not drawn can only
	// raise it, so this standard error holds on the side below.
	StderrBelow *float64 `parquet:"stderr_below"`
	Note        string   `parquet:"note,dict"`
}

// Gap is TD's mean of a test minus a model's, at one recorded step.
type Gap struct {
	Variant   string   `parquet:"variant,dict"`
	Alpha     float64  `parquet:"alpha"`
	Model     string   `parquet:"model,dict"`
	Test      string   `parquet:"test,dict"`
	Step      int64    `parquet:"step"`
	Time      float64  `parquet:"time"`
	Gap       *float64 `parquet:"gap"`
	Stderr    *float64 `parquet:"stderr"`
	Exact     *float64 `parquet:"exact"`
	Predicted *float64 `parquet:"predicted"`
	// SchemeBias is what the integrator adds to the gap: E gap = exact + scheme_bias.
	SchemeBias *float64 `parquet:"scheme_bias"`
	Note       string   `parquet:"note,dict"`
}

// WeakError is the largest absolute gap over time.
type WeakError struct {
	Variant   string   `parquet:"variant,dict"`
	Alpha     float64  `parquet:"alpha"`
	Model     string   `parquet:"model,dict"`
	Test      string   `parquet:"test,dict"`
	Error     *float64 `parquet:"error"`
	Stderr    *float64 `parquet:"stderr"`
	Low       *float64 `parquet:"low"`
	High      *float64 `parquet:"high"`
	Time      *float64 `parquet:"time"`
	Resolved  *bool    `parquet:"resolved"`
	Exact     *float64 `parquet:"exact"`
	Predicted *float64 `parquet:"predicted"`
	Note      string   `parquet:"note,dict"`
}

// The sources of a Rate.
const (
	Simulated = "simulated"
	Exact     = "exact"
)

// The reasons for which a Rate is unresolved.
const (
	ReasonPaths       = "paths"
	ReasonStepsizes   = "stepsizes"
	ReasonRareOutcome = "rare-outcome"
	ReasonNoErrorBar  = "no-error-bar"
	ReasonRounding    = "rounding"
	ReasonNotComputed = "not-computed"
)

// Rate is the weak order of a model on a test. The Note of an unresolved rate
// says what would settle it.
type Rate struct {
	Variant  string   `parquet:"variant,dict"`
	Model    string   `parquet:"model,dict"`
	Test     string   `parquet:"test,dict"`
	Source   string   `parquet:"source,dict"`
	Order    *float64 `parquet:"order"`
	Low      *float64 `parquet:"low"`
	High     *float64 `parquet:"high"`
	Constant *float64 `parquet:"constant"`
	AlphaMin *float64 `parquet:"alpha_min"`
	AlphaMax *float64 `parquet:"alpha_max"`
	Expected float64  `parquet:"expected"`
	Verdict  string   `parquet:"verdict,dict"` // consistent, inconsistent, unresolved or vanishing
	// JoinedVerdict is that of both sources together, and the same in both their rows. Earlier releases left it empty.
	JoinedVerdict string `parquet:"joined_verdict,dict"`
	// Reason says why a verdict is unresolved.
	// With ReasonPaths, PathsNeeded would settle it, and with ReasonStepsizes, AlphaNeeded.
	Reason      string   `parquet:"reason,dict"`
	PathsNeeded *float64 `parquet:"paths_needed"`
	AlphaNeeded *float64 `parquet:"alpha_needed"`
	// BudgetNeeded is the budget, in seconds, under which the run would take those paths or stepsizes by itself.
	BudgetNeeded *float64 `parquet:"budget_needed"`
	Note         string   `parquet:"note,dict"`
}

// Floor is the stationary E‖θ − θ*‖² of a process.
type Floor struct {
	Variant   string   `parquet:"variant,dict"`
	Alpha     float64  `parquet:"alpha"`
	Process   string   `parquet:"process,dict"`
	MSE       *float64 `parquet:"mse"`
	Stderr    *float64 `parquet:"stderr"`
	Low       *float64 `parquet:"low"`
	High      *float64 `parquet:"high"`
	Paths     int64    `parquet:"paths"`
	Predicted *float64 `parquet:"predicted"`
	Exact     *float64 `parquet:"exact"`
	Note      string   `parquet:"note,dict"`
}

// Stationary is the stationary value of a test under a process.
type Stationary struct {
	Variant string   `parquet:"variant,dict"`
	Alpha   float64  `parquet:"alpha"`
	Process string   `parquet:"process,dict"`
	Test    string   `parquet:"test,dict"`
	Iterate string   `parquet:"iterate,dict" absent:"last"` // what the test is applied to
	Mean    *float64 `parquet:"mean"`
	Stderr  *float64 `parquet:"stderr"`
	Low     *float64 `parquet:"low"`
	High    *float64 `parquet:"high"`
	Exact   *float64 `parquet:"exact"`
	// AtFixedPoint is the test's value at θ*, from which a bias is measured.
	AtFixedPoint *float64 `parquet:"at_fixed_point"`
	// Predicted is the recursion's value to first order in α, for a linear test.
	Predicted *float64 `parquet:"predicted"`
	Note      string   `parquet:"note,dict"`
}

// Rank is one setting at one stepsize, among those of a group. It is the one row that belongs to no single variant.
type Rank struct {
	Group   string  `parquet:"group,dict"`
	Setting string  `parquet:"setting,dict"`
	Alpha   float64 `parquet:"alpha"`
	Test    string  `parquet:"test,dict"`
	// Mean is the value at the end, over so many Problems. If it is exact on one problem, Low and High equal it.
	Mean     *float64 `parquet:"mean"`
	Low      *float64 `parquet:"low"`
	High     *float64 `parquet:"high"`
	Problems int64    `parquet:"problems"`
	Rank     int64    `parquet:"rank"`
	// Tied says that the evidence cannot tell this row from the first. It holds of the first itself.
	Tied bool `parquet:"tied"`
	// Best says that this is its setting's best stepsize, and AtEdge that the grid also ends here.
	Best   bool   `parquet:"best"`
	AtEdge bool   `parquet:"at_edge"`
	Note   string `parquet:"note,dict"`
}

// Covariance is Cov(θᵢ, θⱼ) at one recorded step. Coordinates count from 1.
type Covariance struct {
	Variant   string   `parquet:"variant,dict"`
	Alpha     float64  `parquet:"alpha"`
	Process   string   `parquet:"process,dict"`
	Step      int64    `parquet:"step"`
	I         int64    `parquet:"i"`
	J         int64    `parquet:"j"`
	Time      float64  `parquet:"time"`
	Value     *float64 `parquet:"value"`
	Stderr    *float64 `parquet:"stderr"`
	Predicted *float64 `parquet:"predicted"`
	Note      string   `parquet:"note,dict"`
}

// Trajectory is θᵢ on one sample path at one recorded step.
type Trajectory struct {
	Variant string   `parquet:"variant,dict"`
	Alpha   float64  `parquet:"alpha"`
	Process string   `parquet:"process,dict"`
	Path    int64    `parquet:"path"`
	Step    int64    `parquet:"step"`
	I       int64    `parquet:"i"`
	Time    float64  `parquet:"time"`
	Value   *float64 `parquet:"value"`
	Note    string   `parquet:"note,dict"`
}

// Distribution is one point of the law of X under one process at one step.
type Distribution struct {
	Variant string   `parquet:"variant,dict"`
	Alpha   float64  `parquet:"alpha"`
	Process string   `parquet:"process,dict"`
	Test    string   `parquet:"test,dict"` // as in law(theta1)
	Step    int64    `parquet:"step"`
	X       float64  `parquet:"x"`
	Time    float64  `parquet:"time"`
	CDF     *float64 `parquet:"cdf"` // the share of the paths at or below X
	Paths   int64    `parquet:"paths"`
	Note    string   `parquet:"note,dict"`
}

// Claim is one claim of the paper and what became of it.
type Claim struct {
	Variant     string `parquet:"variant,dict"`
	Claim       string `parquet:"claim"`
	Source      string `parquet:"source"`
	Statement   string `parquet:"statement"`
	Measurement string `parquet:"measurement"`
	Rule        string `parquet:"rule"`
	Outcome     string `parquet:"outcome"` // holds, qualified, fails or unresolved
	Evidence    string `parquet:"evidence"`
	// Note names the condition of a qualified claim, or why one is unresolved.
	Note string `parquet:"note"`
	// BudgetNeeded is the budget, in seconds, that is likely to settle an unresolved claim.
	BudgetNeeded *float64 `parquet:"budget_needed"`
	// Position is the claim's place in the paper's order, which the report follows.
	Position int64 `parquet:"position"`
	// The axes of the claim's figure.
	XLabel string `parquet:"x_label"`
	YLabel string `parquet:"y_label"`
	XLog   bool   `parquet:"x_log"`
	YLog   bool   `parquet:"y_log"`
}

// ClaimPoint is one point of a claim's figure. A series whose name starts with
// a process ("td", "sde: theta1") is drawn in that process's colour.
type ClaimPoint struct {
	Variant string   `parquet:"variant,dict"`
	Claim   string   `parquet:"claim,dict"`
	Series  string   `parquet:"series,dict"`
	X       float64  `parquet:"x"`
	Y       *float64 `parquet:"y"`
	Low     *float64 `parquet:"low"`
	High    *float64 `parquet:"high"`
	// Bound is what the theory gives at X: a bound or a predicted value.
	Bound *float64 `parquet:"bound"`
	Note  string   `parquet:"note,dict"`
}

// Outcome is one outcome of the problem as resolved. The labels are the states'
// numbers where they have no names.
type Outcome struct {
	Variant     string  `parquet:"variant,dict"`
	From        int64   `parquet:"from"`
	To          int64   `parquet:"to"`
	FromLabel   string  `parquet:"from_label,dict"`
	ToLabel     string  `parquet:"to_label,dict"`
	Probability float64 `parquet:"probability"`
	Reward      float64 `parquet:"reward"`
	RewardStd   float64 `parquet:"reward_std"`
	Discount    float64 `parquet:"discount"`
	// Ratio is ρ, the target's probability of the action over the behaviour's. Probability is the behaviour's.
	Ratio float64 `parquet:"ratio" absent:"1"`
}

// Feature is one nonzero φᵢ(s).
type Feature struct {
	Variant string  `parquet:"variant,dict"`
	State   int64   `parquet:"state"`
	Label   string  `parquet:"label,dict"`
	I       int64   `parquet:"i"`
	Value   float64 `parquet:"value"`
}

// Problem holds the scalars of one variant: its theory and its self-check.
type Problem struct {
	Variant string `parquet:"variant"`
	// Group and Setting name the variant's rows in the ranking.
	Group   string `parquet:"group"`
	Setting string `parquet:"setting"`
	// Algorithm is the kind of the recursion that the other tables call td. A parameter that it lacks is null.
	Algorithm string   `parquet:"algorithm" absent:"td"`
	Lambda    *float64 `parquet:"lambda" absent:"0"`
	Eta       *float64 `parquet:"eta"`
	Beta      *float64 `parquet:"beta"`
	// OtherParameters holds those that have no column, as in "kappa=0.5,zeta=2".
	OtherParameters string `parquet:"other_parameters"`
	OffPolicy       bool   `parquet:"off_policy"`
	// Sampling is markov, iid or stay, the last with the probability Stay.
	Sampling string   `parquet:"sampling" absent:"markov"`
	Stay     *float64 `parquet:"stay"`
	// Iterate is last, average or extrapolated, the last two from the fraction AverageFrom of the steps on.
	Iterate     string   `parquet:"iterate" absent:"last"`
	AverageFrom *float64 `parquet:"average_from"`
	// A schedule is αₖ = α(1 + k/k₀)^−SchedulePower, with k₀ = ScheduleSteps or ScheduleTime/α.
	// All three are null for a constant stepsize.
	SchedulePower *float64 `parquet:"schedule_power"`
	ScheduleSteps *float64 `parquet:"schedule_steps"`
	ScheduleTime  *float64 `parquet:"schedule_time"`
	// Unstable says that A is not stable, so that there is no floor.
	Unstable bool `parquet:"unstable"`
	// NoNoise says why there is no Γ, and so no model. It is empty if there is one.
	NoNoise            string   `parquet:"no_noise"`
	States             int64    `parquet:"states"`
	Dimension          int64    `parquet:"dimension"`
	FeatureRank        int64    `parquet:"feature_rank"`
	NoiseRank          *int64   `parquet:"noise_rank"`
	DEff               *float64 `parquet:"d_eff"`
	TauCorr            *float64 `parquet:"tau_corr"`
	TMix               *int64   `parquet:"t_mix"`
	FloorPerAlpha      *float64 `parquet:"floor_per_alpha"`
	PaperAlpha0        *float64 `parquet:"paper_alpha0"`
	DecayRate          *float64 `parquet:"decay_rate"`
	ApproximationError *float64 `parquet:"approximation_error"`
	ValueFloorPerAlpha *float64 `parquet:"value_floor_per_alpha"`
	TDStabilityLimit   *float64 `parquet:"td_stability_limit"`
	SDEStabilityLimit  *float64 `parquet:"sde_stability_limit"`
	// AsymptoticStepsize is the stepsize from which an order may be refuted.
	AsymptoticStepsize *float64 `parquet:"asymptotic_stepsize"`
	// AverageVariance is tr A⁻¹ΓA⁻ᵀ over θ, the limit of k times the variance of an average of k steps.
	AverageVariance *float64 `parquet:"average_variance"`
	// One of Horizon, Steps and Episodes is set. An order is fitted only with Horizon.
	Horizon  *float64 `parquet:"horizon"`
	Steps    *int64   `parquet:"steps"`
	Episodes *int64   `parquet:"episodes"`
	Radius   *float64 `parquet:"radius"`
	// StartsAtFixedPoint is θ₀ = θ*. ExactFeatures is Φθ* = V, which makes
	// Γ(θ*) the one-step covariance. Uncorrelated is Γ(θ) equal to the one-step
	// covariance at every θ, and AdditiveNoise is Γ(θ) = Γ(θ*) at every θ. They
	// say which rivals cannot be told from the SDE.
	StartsAtFixedPoint bool `parquet:"starts_at_fixed_point"`
	ExactFeatures      bool `parquet:"exact_features"`
	Uncorrelated       bool `parquet:"uncorrelated"`
	AdditiveNoise      bool `parquet:"additive_noise"`
	// The self-check compares CheckCount simulated values with exact ones. They
	// agree when the worst, CheckWorst standard errors off at CheckWhere, is
	// within CheckLimit. CheckTD of them are TD's and CheckSDE the SDE's; format 1 did not tell.
	CheckCount int64  `parquet:"check_count"`
	CheckTD    *int64 `parquet:"check_td"`
	CheckSDE   *int64 `parquet:"check_sde"`
	// CheckLeftOut values had no honest error bar, and were not compared.
	CheckLeftOut *int64   `parquet:"check_left_out"`
	CheckWorst   *float64 `parquet:"check_worst"`
	CheckLimit   *float64 `parquet:"check_limit"`
	CheckWhere   string   `parquet:"check_where"`
	// Note holds the warnings, one a line.
	Note string `parquet:"note"`
	// Swept holds each swept value (a float64 or a string) under its key, which
	// becomes a column of its own.
	Swept map[string]any `parquet:"-"`
}

// Metadata is stored in every file.
type Metadata struct {
	Program    string // the program's version
	Experiment string // the resolved experiment, as YAML
	Partial    bool   // the run had not finished
}

// Set is the tables of one run. A nil table has no file; an empty one has a
// file with no rows.
type Set struct {
	Metadata      Metadata
	Problems      []Problem
	Moments       []Moment
	Gaps          []Gap
	WeakErrors    []WeakError
	Rates         []Rate
	Floors        []Floor
	Stationary    []Stationary
	Covariances   []Covariance
	Trajectories  []Trajectory
	Distributions []Distribution
	Outcomes      []Outcome
	Features      []Feature
	Claims        []Claim
	ClaimPoints   []ClaimPoint
	Ranking       []Rank
}
