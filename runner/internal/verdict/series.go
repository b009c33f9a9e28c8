package verdict

import "github.com/tdsde/tdsde/estimators"

// A Series is an error that should fall with the stepsize.
type Series struct {
	Expectation
	Errors []Error
}

// An Error is what is known of the error at one stepsize.
type Error struct {
	Alpha float64
	// Unstable says that α is above a stability limit, where errors follow no power of it. It is then left out.
	Unstable bool

	Exact          float64 // 0 or NaN if there is none
	Vanishing      bool    // the exact error is 0
	LostInRounding bool    // rounding hides the exact error, which need not be 0

	Simulated estimators.Point // the zero Point unless it is resolved
}

// A Result is the verdict on a series from one source, simulated or exact.
type Result struct {
	Verdict estimators.Verdict
	Fit     *estimators.Fit // nil if the error vanishes, or is known at too few stepsizes

	// These say why a fit leaves the verdict unresolved.
	Doubt      estimators.Doubt
	Exempt     bool // the order is low, and the expectation has an Exemption
	OnlyOnGrid bool // the order holds at the fitted stepsizes, and the LowerOrderTerm ends that below them
}

// Settled reports whether the verdict is other than unresolved.
func (r Result) Settled() bool { return r.Verdict != estimators.Unresolved }

// Open reports whether the verdict is unresolved, and more data could change that.
func (r Result) Open() bool { return !r.Settled() && !r.Exempt }

// Exact judges the exact errors.
func (s Series) Exact() Result {
	return s.judge(func(e Error) estimators.Point { return estimators.Point{Alpha: e.Alpha, Error: e.Exact} })
}

// Simulated judges the simulated errors.
func (s Series) Simulated() Result {
	return s.judge(func(e Error) estimators.Point { return e.Simulated })
}

// Verdict joins the simulated and the exact verdict.
func (s Series) Verdict() estimators.Verdict { return s.VerdictGiven(s.Simulated().Verdict) }

// VerdictGiven joins the exact verdict with a simulated one that a run reached without these exact errors.
func (s Series) VerdictGiven(simulated estimators.Verdict) estimators.Verdict {
	if s.vanishes() {
		return estimators.Vanishing
	}
	return Join(simulated, s.Exact().Verdict)
}

// judge fits an order to the points of one source, and applies the guards.
func (s Series) judge(source func(Error) estimators.Point) Result {
	if s.vanishes() { // what simulation gives is then noise
		return Result{Verdict: estimators.Vanishing}
	}
	var points []estimators.Point
	for _, e := range s.Errors {
		if point := source(e); point.Error > 0 && !e.Unstable {
			points = append(points, point)
		}
	}
	fit, enough := estimators.FitOrder(points)
	if !enough {
		return Result{Verdict: estimators.Unresolved}
	}

	verdict, doubt := fit.Judge(s.Order, s.RefutableFrom())
	result := Result{Verdict: verdict, Fit: &fit, Doubt: doubt}
	result.Exempt = s.Exemption != "" && fit.High < LeastOrder(s.Order)
	if verdict == estimators.Consistent && s.LowerOrderTerm != nil {
		result.OnlyOnGrid = s.LowerOrderTerm() > 0
	}
	if result.Exempt || result.OnlyOnGrid {
		result.Verdict = estimators.Unresolved
	}
	return result
}

// vanishes reports whether the exact error is 0 at some stepsize, and none suggests otherwise.
func (s Series) vanishes() bool {
	somewhere := false
	for _, e := range s.Errors {
		switch {
		case e.Unstable:
		case e.Exact > 0, e.LostInRounding:
			return false
		case e.Vanishing:
			somewhere = true
		}
	}
	return somewhere
}
