package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// invented returns the tables of a made-up run in which the theory is right:
// every error is a clean power of α.
func invented(tests ...string) *tables.Set {
	if tests == nil {
		tests = []string{"theta1", "sqerr", "var(theta1)"}
	}
	set := &tables.Set{Metadata: tables.Metadata{Program: "v1", Experiment: "seed: 1\n"}, Problems: []tables.Problem{{
		States: 3, Dimension: 2, FeatureRank: 2, Horizon: new(8.0), FloorPerAlpha: new(4.0), TauCorr: new(2.5),
		TDStabilityLimit: new(0.9), CheckCount: 1200, CheckTD: new(int64(200)), CheckSDE: new(int64(190)),
		CheckWorst: new(3.1), CheckLimit: new(4.5), CheckWhere: "td, theta1, step 4",
	}}}
	for _, process := range view.Processes() {
		for _, alpha := range []float64{1.0 / 8, 1.0 / 16, 1.0 / 32, 1.0 / 64} {
			inventStepsize(set, tests, process, alpha)
		}
		for _, test := range tests {
			if process == td {
				continue
			}
			p, expected := inventedOrder(process, test)
			rate := tables.Rate{
				Model:    process,
				Test:     test,
				Source:   tables.Exact,
				Order:    &p,
				Low:      &p,
				High:     &p,
				Expected: expected,
				Verdict:  consistent,
			}
			if p < expected {
				rate.Verdict = inconsistent
			}
			simulated := rate
			simulated.Source, simulated.Order, simulated.Low, simulated.High = tables.Simulated, new(
				p+0.01,
			), new(
				p-0.02,
			), new(
				p+0.04,
			)
			set.Rates = append(set.Rates, rate, simulated)
		}
	}
	return set
}

func inventedOrder(model, test string) (actual, expected float64) {
	switch {
	case model == corrected || model == sde && test == "var(theta1)":
		return 2, 2
	case test == "var(theta1)":
		return 1, 2
	}
	return 1, 1
}

func inventStepsize(set *tables.Set, tests []string, process string, alpha float64) {
	rank := float64(slices.Index(view.Processes(), process))
	floor := 4 * alpha * (1 + alpha/(1+rank))
	set.Floors = append(set.Floors, tables.Floor{
		Alpha:     alpha,
		Process:   process,
		MSE:       new(floor * 1.002),
		Stderr:    new(floor / 200),
		Paths:     1024,
		Predicted: new(4 * alpha),
		Exact:     &floor,
	})
	for k := range int64(9) {
		t := float64(k)
		step, grown := int64(t/alpha), 1-math.Exp(-t)
		for _, test := range tests {
			// The least value is at α = 2^-4.
			mean := grown * (alpha + 1/(256*alpha))
			set.Moments = append(set.Moments, tables.Moment{
				Alpha:    alpha,
				Process:  process,
				Test:     test,
				Step:     step,
				Time:     t,
				Mean:     &mean,
				Stderr:   new(1e-3),
				Paths:    1000,
				Stopped:  new(int64(0)),
				Diverged: new(int64(0)),
				Exact:    &mean,
			})
			if limit := t * math.Exp(-t); process != td {
				gap := alpha * limit * (1 + alpha)
				set.Gaps = append(set.Gaps, tables.Gap{
					Alpha:     alpha,
					Model:     process,
					Test:      test,
					Step:      step,
					Time:      t,
					Gap:       &gap,
					Stderr:    new(alpha / 99),
					Exact:     &gap,
					Predicted: new(alpha * limit),
				})
			}
		}
		for _, c := range [][3]int64{{1, 1, 3}, {1, 2, -1}, {2, 2, 1}} {
			value := alpha * grown * float64(c[2])
			set.Covariances = append(set.Covariances, tables.Covariance{
				Alpha:     alpha,
				Process:   process,
				Step:      step,
				I:         c[0],
				J:         c[1],
				Time:      t,
				Value:     new(value * (1 + alpha*rank)),
				Predicted: &value,
			})
		}
		for n := range int64(4) {
			set.Trajectories = append(set.Trajectories, tables.Trajectory{
				Alpha:   alpha,
				Process: process,
				Path:    n / 2,
				Step:    step,
				I:       1 + n%2,
				Time:    t,
				Value:   new(math.Sin(t*float64(n) + rank)),
			})
		}
	}
	for _, test := range tests {
		if p, _ := inventedOrder(process, test); process != td {
			e := rank * math.Pow(alpha, p)
			set.WeakErrors = append(set.WeakErrors, tables.WeakError{
				Alpha:    alpha,
				Model:    process,
				Test:     test,
				Error:    &e,
				Low:      new(e * 0.8),
				High:     new(e * 1.2),
				Resolved: new(true),
				Exact:    &e,
			})
		}
	}
}

func inventedClaims() *tables.Set {
	set := new(tables.Set)
	for i, c := range [][2]string{{"weak-order", holds}, {"local-gaussian", qualified}, {"error-floor", fails}} {
		set.Claims = append(set.Claims, tables.Claim{
			Claim:       c[0],
			Source:      "Thm 3",
			Statement:   "It is so.",
			Measurement: "We look.",
			Rule:        "y ≤ bound",
			Outcome:     c[1],
			Evidence:    "|θ*| is 0.5",
			Note:        "only from θ*",
			Position:    int64(i),
			XLabel:      "α",
			YLabel:      "E‖Eₜ‖²",
			XLog:        true,
			YLog:        i > 0,
		})
		for n, series := range []string{"td", "sde: theta1", "M = 10"} {
			for k := range 5 {
				x := math.Ldexp(1, -k)
				y := x * float64(n+1)
				set.ClaimPoints = append(set.ClaimPoints, tables.ClaimPoint{
					Claim:  c[0],
					Series: series,
					X:      x,
					Y:      &y,
					Low:    new(y * 0.9),
					High:   new(y * 1.1),
					Bound:  new(y * 1.3),
				})
			}
		}
	}
	return set
}

// swept repeats the tables that a sweep's summary reads, once for each map of values.
func swept(values ...map[string]any) *tables.Set {
	set := new(tables.Set)
	for i, value := range values {
		one, name := invented(), fmt.Sprint(value)
		scale := 1 + float64(i)/10
		each(one.WeakErrors, func(r *tables.WeakError) { r.Error = new(*r.Error * scale) })
		one.Problems[0].TauCorr, one.Problems[0].DEff = &scale, new(1/scale+1)
		one.Problems[0].Variant, one.Problems[0].Swept = name, value
		set.Problems = append(set.Problems, one.Problems...)
		set.Moments = append(set.Moments, each(one.Moments, func(r *tables.Moment) { r.Variant = name })...)
		set.WeakErrors = append(set.WeakErrors, each(one.WeakErrors, func(r *tables.WeakError) { r.Variant = name })...)
		set.Rates = append(set.Rates, each(one.Rates, func(r *tables.Rate) { r.Variant = name })...)
		set.Floors = append(set.Floors, each(one.Floors, func(r *tables.Floor) { r.Variant = name })...)
	}
	return set
}

func each[T any](rows []T, change func(*T)) []T {
	for i := range rows {
		change(&rows[i])
	}
	return rows
}

// setRates changes the verdicts of a model's rates; an empty test or source stands for all.
func setRates(set *tables.Set, model, test, source, verdict, note string) {
	each(set.Rates, func(r *tables.Rate) {
		if r.Model == model && (test == "" || r.Test == test) && (source == "" || r.Source == source) {
			if r.Verdict, r.Note = verdict, note; verdict == unresolved || verdict == vanishing {
				r.Order, r.Low, r.High = nil, nil, nil
			}
		}
	})
}

func withoutPaths(set *tables.Set) {
	each(set.Moments, func(r *tables.Moment) { r.Mean, r.Stderr, r.Paths = nil, nil, 0 })
	each(set.Gaps, func(r *tables.Gap) { r.Gap, r.Stderr = nil, nil })
	each(set.WeakErrors, func(r *tables.WeakError) { r.Error, r.Low, r.High, r.Resolved = nil, nil, nil, nil })
	each(set.Floors, func(r *tables.Floor) { r.MSE, r.Stderr, r.Note = nil, nil, "not simulated" })
	for _, model := range view.Processes() {
		setRates(set, model, "", tables.Simulated, unresolved, "not simulated")
	}
	set.Problems[0].CheckCount = 0
}

func withoutExact(set *tables.Set) {
	each(set.Moments, func(r *tables.Moment) { r.Exact = nil })
	each(set.WeakErrors, func(r *tables.WeakError) { r.Exact = nil })
	each(set.Floors, func(r *tables.Floor) { r.Exact = nil })
	for _, model := range view.Processes() {
		setRates(set, model, "", tables.Exact, unresolved, "exact is off")
	}
	set.Problems[0].CheckCount = 0
}

func withSteps(set *tables.Set) {
	set.Rates = []tables.Rate{}
	each(set.Problems, func(p *tables.Problem) { p.Horizon, p.Steps = nil, new(int64(1000)) })
}

func withOnlyTD(set *tables.Set) {
	set.Moments = lists.Filter(set.Moments, func(m tables.Moment) bool { return m.Process == td })
	set.Floors = lists.Filter(set.Floors, func(r tables.Floor) bool { return r.Process == td })
}

// withEpisodes makes each unit of time an episode.
func withEpisodes(set *tables.Set) {
	withOnlyTD(set)
	set.Rates, set.WeakErrors, set.Gaps, set.Floors = nil, nil, nil, nil
	each(set.Moments, func(m *tables.Moment) { m.Step = int64(m.Time) })
	each(set.Problems, func(p *tables.Problem) { p.Horizon, p.Episodes = nil, new(int64(8)) })
}

// withLaws adds the test law(theta1), under which the i-th process is normal with mean 0 and deviation 1 + i/10.
func withLaws(set *tables.Set) {
	const test = "law(theta1)"
	for i, process := range view.Processes() {
		for _, alpha := range []float64{1.0 / 8, 1.0 / 16} {
			for edge := -300; edge <= 300; edge++ {
				x := float64(edge) / 40
				set.Distributions = append(set.Distributions, tables.Distribution{
					Alpha: alpha, Process: process, Test: test, Step: int64(8 / alpha), Time: 8, X: x, Paths: 1e6,
					CDF: new(math.Erfc(-x/(1+float64(i)/10)/math.Sqrt2) / 2),
				})
			}
			if process != td {
				distance := new(math.Sqrt(alpha) * float64(i) / 10)
				set.WeakErrors = append(
					set.WeakErrors,
					tables.WeakError{Alpha: alpha, Model: process, Test: test, Error: distance,
						Resolved: new(true)},
				)
				set.Gaps = append(
					set.Gaps,
					tables.Gap{Alpha: alpha, Model: process, Test: test, Gap: distance, Stderr: new(1e-3)},
				)
			}
		}
		if process != td {
			set.Rates = append(set.Rates, tables.Rate{
				Model:    process,
				Test:     test,
				Source:   tables.Simulated,
				Order:    new(0.5),
				Expected: verdict.LawOrder,
				Verdict:  consistent,
			})
		}
	}
}
