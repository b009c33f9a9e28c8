package ranking

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

// entry is a variant that has these last moments of msve, at the stepsizes 1, 2, ….
func entry(swept map[string]any, last ...tables.Moment) Entry {
	for i := range last {
		last[i].Alpha, last[i].Process, last[i].Test, last[i].Step = float64(i+1), "td", "msve", 10
	}
	problem := tables.Problem{Variant: fmt.Sprint(swept), Swept: swept, Steps: new(int64(10))}
	return NewEntry(problem, last, []string{"msve"})
}

func exact(x float64) tables.Moment { return tables.Moment{Exact: &x} }

func simulated(mean, stderr float64) tables.Moment {
	return tables.Moment{Mean: &mean, Stderr: &stderr, Paths: 1000}
}

func brief(table []tables.Rank) string {
	var rows []string
	for _, r := range table {
		flags := map[bool]string{true: " tied"}[r.Tied] + map[bool]string{true: " edge"}[r.AtEdge]
		rows = append(rows, fmt.Sprintf("%d %s|%s %g%s", r.Rank, r.Group, r.Setting, r.Alpha, flags))
	}
	return strings.Join(rows, "; ")
}

func TestRanksWithinGroups(t *testing.T) {
	at := func(discount, lambda float64) map[string]any {
		return map[string]any{"problem.discount": discount, "algorithm.lambda": lambda}
	}
	diverged := tables.Moment{Diverged: new(int64(3))}
	got := brief(Rank([]Entry{
		entry(at(0.9, 0), exact(30), exact(20), diverged),
		entry(at(0.5, 0), exact(3), exact(2)),
		entry(at(0.5, 1), simulated(2.01, 0.1), simulated(4, 0.1)),
	}))
	want := strings.NewReplacer("γ", "problem.discount=", "λ", "algorithm.lambda=").Replace(
		"1 γ0.5|λ0 2 tied edge; 2 γ0.5|λ1 1 tied edge; 3 γ0.5|λ0 1; 4 γ0.5|λ1 2; " +
			"1 γ0.9|λ0 2 tied; 2 γ0.9|λ0 1; 3 γ0.9|λ0 3")
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSeedsArePooled(t *testing.T) {
	var ofProblems, ofPaths []Entry
	for i, x := range []float64{1, 2, 6} {
		second := exact(x + 1)
		if i == 2 {
			second = tables.Moment{}
		}
		ofProblems = append(ofProblems, entry(map[string]any{"problem.seed": float64(i)}, exact(x), second))
		ofPaths = append(ofPaths, entry(map[string]any{"seed": float64(i)}, simulated(x, 0.3)))
	}
	// The variance of 1, 2 and 6 is 7, and Student's quantile for two degrees of freedom is 4.3027.
	table := Rank(ofProblems)
	if r := table[0]; r.Problems != 3 || *r.Mean != 3 || math.Abs(*r.High-3-4.3027*math.Sqrt(7.0/3)) > 1e-3 {
		t.Errorf("across problems: %v to %v over %d", *r.Mean, *r.High, r.Problems)
	}
	if r := table[1]; r.Mean != nil || r.Tied {
		t.Errorf("a row that lacks one problem is %+v", r)
	}
	if r := Rank(ofPaths)[0]; r.Problems != 1 || math.Abs(*r.High-3-1.961*0.3/math.Sqrt(3)) > 1e-3 {
		t.Errorf("across paths: %v to %v over %d", *r.Mean, *r.High, r.Problems)
	}
}

func TestAMeanWithoutAnErrorBarIsNeverFirst(t *testing.T) {
	low, high := simulated(0.5, 0), simulated(3, 0)
	low.Stderr, high.Stderr, high.StderrBelow = nil, nil, new(0.1)
	if got := brief(Rank([]Entry{entry(nil, low, simulated(1, 0.01), high)})); got != "1 | 2 tied; 2 | 1 tied; 3 | 3" {
		t.Error(got)
	}
}

// A study draws the entries of one trial. Its first row is truly best, and its last is clearly worse.
type study func(*rand.Rand) []Entry

const closeRows = 30

// truth has closeRows that hardly differ, which is the hardest case, and then one that is far worse.
func truth(row int) float64 {
	if row == closeRows {
		return 3
	}
	return 1 + 1e-6*float64(row)
}

func onProblems(count int, value func(r *rand.Rand) func(row int) float64) study {
	return func(r *rand.Rand) (entries []Entry) {
		for problem := range count {
			of, last := value(r), make([]tables.Moment, closeRows+1)
			for row := range last {
				last[row] = exact(of(row))
			}
			entries = append(entries, entry(map[string]any{"problem.seed": float64(problem)}, last...))
		}
		return entries
	}
}

var studies = map[string]study{
	"one problem": func(r *rand.Rand) []Entry {
		last := make([]tables.Moment, closeRows+1)
		for row := range last {
			stderr := 0.01 * float64(1+row%5)
			last[row] = simulated(truth(row)+stderr*r.NormFloat64(), stderr)
		}
		return []Entry{entry(nil, last...)}
	},
	"unrelated rows": onProblems(8, func(r *rand.Rand) func(int) float64 {
		level := 5 * r.Float64()
		return func(row int) float64 { return level + truth(row) + 0.1*r.NormFloat64() }
	}),
	"smooth rows on problems of unlike scale": onProblems(8, func(r *rand.Rand) func(int) float64 {
		size, a, b := math.Exp(1.5*r.NormFloat64()), r.NormFloat64(), r.NormFloat64()
		return func(row int) float64 {
			sin, cos := math.Sincos(float64(row) / 5)
			return size * truth(row) * math.Exp(0.1*(a*sin+b*cos))
		}
	}),
	"rows that worsen little by little": onProblems(8, func(r *rand.Rand) func(int) float64 {
		tilt := r.NormFloat64()
		return func(row int) float64 {
			x := float64(row) / closeRows
			return truth(row) + math.Pow(x, 6) + 0.03*tilt*x + 0.02*r.NormFloat64()
		}
	}),
	"three problems": onProblems(3, func(r *rand.Rand) func(int) float64 {
		return func(row int) float64 { return truth(row) + 0.01*r.NormFloat64() }
	}),
}

func TestTiesHoldTheTrulyBestRow(t *testing.T) {
	const trials = 500
	for name, draw := range studies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(23, 1))
			var first, held, worseTied int
			for range trials {
				for _, row := range Rank(draw(r)) {
					switch {
					case row.Alpha == 1 && row.Rank == 1:
						first++
						held++
					case row.Alpha == 1 && row.Tied:
						held++
					case row.Alpha == closeRows+1 && row.Tied:
						worseTied++
					}
				}
			}
			t.Logf("%s: first in %d, first or tied in %d; the worse row tied in %d", name, first, held, worseTied)
			if held < 0.95*trials || worseTied > 0.01*trials {
				t.Error("the ties are not honest")
			}
			if first > trials/2 { // the control: to name the first row alone would not do
				t.Error("the study is too easy")
			}
		})
	}
}

// Many rows that are alike must not hide a difference that holds on every problem.
func TestLikeRowsCountAsFew(t *testing.T) {
	r := rand.New(rand.NewPCG(23, 2))
	var entries []Entry
	for problem, excess := range []float64{0.20, 0.03, 0.11, 0.21, 0.20, 0.10, 0.44, 0.07} { // Student's t is 3.8
		level, last := 1+r.Float64(), make([]tables.Moment, 100)
		for row := range last {
			last[row] = exact(level + excess*float64(row)/100)
		}
		entries = append(entries, entry(map[string]any{"problem.seed": float64(problem)}, last...))
	}
	if table := Rank(entries); slices.ContainsFunc(table[1:], func(r tables.Rank) bool { return r.Tied }) {
		t.Error(brief(table))
	}
}

func TestTheOrderOfTheVariantsDoesNotMatter(t *testing.T) {
	r := rand.New(rand.NewPCG(23, 3))
	for range 20 {
		entries := studies["unrelated rows"](r)
		want := Rank(entries)
		r.Shuffle(len(entries), reflect.Swapper(entries))
		if !reflect.DeepEqual(Rank(entries), want) {
			t.Fatal("the ranking changed")
		}
	}
}
