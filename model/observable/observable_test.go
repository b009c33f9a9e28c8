package observable

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// walk has the states 0, 1, 2 and the terminal state 3, and two features.
func walk(t testing.TB, reward float64, labels ...string) *model.System {
	p := &model.Problem{States: 4, Labels: labels, Features: mat.NewDense(4, 2, []float64{1, 0, 0.5, 2, 0, 1, 0, 0})}
	p.Outcomes = []model.Outcome{
		{From: 0, To: 1, Probability: 0.5, Reward: reward, Discount: 1},
		{From: 0, To: 2, Probability: 0.5, Reward: -1, Discount: 1},
		{From: 1, To: 2, Probability: 1, Reward: 2 * reward, Discount: 1},
		{From: 2, To: 0, Probability: 1, Reward: 3},
	}
	return solve(t, p)
}

func solve(t testing.TB, p *model.Problem) *model.System {
	s, err := model.NewSystem(p, algorithm.TD{}, model.Setup{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func read(t testing.TB, text string, s *model.System) *Test {
	t.Helper()
	test, err := New(text, s)
	if err != nil {
		t.Fatal(err)
	}
	return test
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance*(1+math.Abs(b)) }

func expanded(test *Test, e []float64) float64 {
	total := 0.0
	for _, term := range test.Terms() {
		value := term.Coefficient
		for _, i := range term.Factors {
			value *= e[i]
		}
		total += value
	}
	return total
}

type example struct {
	text   string
	degree int
	value  func(a, b float64) float64 // of θ
}

func examples(s *model.System) []example {
	a0, b0 := s.ThetaStar[0], s.ThetaStar[1]
	sqerr := func(a, b float64) float64 { return (a-a0)*(a-a0) + (b-b0)*(b-b0) }
	msve := func(a, b float64) (total float64) {
		for state, mu := range s.Source.Stationary {
			miss := floats.Dot(s.Source.Features.RawRowView(state), []float64{a, b}) - s.Source.TrueValues()[state]
			total += mu * miss * miss
		}
		return total
	}
	mspbe := func(a, b float64) float64 { // hᵀC⁻¹h, with h = E δφ and C = E φφᵀ
		p, theta := s.Source, mat.NewVecDense(2, []float64{a, b})
		h, c := mat.NewVecDense(2, nil), mat.NewSymDense(2, nil)
		for _, o := range p.Outcomes {
			weight, phi := p.Stationary[o.From]*o.Probability, p.Features.RowView(o.From)
			h.AddScaledVec(h, weight*(o.Reward+o.Discount*mat.Dot(p.Features.RowView(o.To), theta)-mat.Dot(phi, theta)),
				phi)
			c.SymRankOne(c, weight, phi)
		}
		var inverse mat.Dense
		_ = inverse.Inverse(c)
		return mat.Inner(h, &inverse, h)
	}
	rms := func(a, b float64) float64 {
		v := s.Source.TrueValues()
		return floats.Distance([]float64{a, a/2 + 2*b, b}, v[:3], 2) / math.Sqrt(3)
	}
	return []example{
		{"mspbe", 2, mspbe},
		{"rms", 1, rms},
		{"theta1", 1, func(a, _ float64) float64 { return a }},
		{" -err2 − 1e-3 ", 1, func(_, b float64) float64 { return b0 - b - 0.001 }},
		{"value(1)/3 + 2^-10", 1, func(a, b float64) float64 { return (a/2+2*b)/3 + 1./1024 }},
		{"theta1 - theta1 + 2^3^2 + theta2^0", 0, func(_, _ float64) float64 { return 513 }},
		{"-theta1^2*theta2", 3, func(a, b float64) float64 { return -a * a * b }},
		{
			"1/4*(theta1 - .5*theta2 + 1)^5 - theta1",
			5,
			func(a, b float64) float64 { return math.Pow(a-b/2+1, 5)/4 - a },
		},
		{"sqerr", 2, sqerr},
		{"msve", 2, msve},
		{
			"2 + (sqerr + 1)*(3 - msve)^2",
			6,
			func(a, b float64) float64 { return 2 + (sqerr(a, b)+1)*math.Pow(3-msve(a, b), 2) },
		},
		{"abs(err1 - 0.1) * abs(err2)", 2, func(a, b float64) float64 { return math.Abs((a - a0 - 0.1) * (b - b0)) }},
		{"sqrt(abs(theta1 + 1))", 1, func(a, _ float64) float64 { return math.Sqrt(math.Abs(a + 1)) }},
		{"sqrt(sqerr)^3 + sqrt(4)", 3, func(a, b float64) float64 { return math.Pow(sqerr(a, b), 1.5) + 2 }},
	}
}

func TestValuesGradientsAndTerms(t *testing.T) {
	s, r := walk(t, 1), rand.New(rand.NewPCG(1, 2))
	for _, c := range examples(s) {
		test := read(t, c.text, s)
		rough := strings.Contains(c.text, "abs") || strings.Contains(c.text, "sqrt") || c.text == "rms"
		if test.Name != c.text || test.Degree != c.degree || test.Polynomial == rough || test.Kind != Mean {
			t.Errorf("%s: %+v", c.text, test)
		}
		for range 20 {
			const h = 1e-6
			e := []float64{r.NormFloat64(), r.NormFloat64()}
			a, b := s.ThetaStar[0]+e[0], s.ThetaStar[1]+e[1]
			if got := test.Offset + test.Value(e); !near(got, c.value(a, b), 1e-11) {
				t.Errorf("%s at %v: got %g, want %g", c.text, e, got, c.value(a, b))
			}
			want := []float64{
				(c.value(a+h, b) - c.value(a-h, b)) / (2 * h),
				(c.value(a, b+h) - c.value(a, b-h)) / (2 * h),
			}
			if got := test.Gradient(e); !floats.EqualApprox(got, want, 1e-5) {
				t.Errorf("∇%s at %v: got %v, want %v", c.text, e, got, want)
			}
			for i := range e {
				ahead, behind := slices.Clone(e), slices.Clone(e)
				ahead[i], behind[i] = e[i]+h, e[i]-h
				floats.Scale(0.5/h, floats.SubTo(want, test.Gradient(ahead), test.Gradient(behind)))
				if got := mat.Row(nil, i, test.Hessian(e)); !floats.EqualApprox(got, want, 1e-5) {
					t.Errorf("row %d of ∇²%s at %v: got %v, want %v", i, c.text, e, got, want)
				}
			}
			if test.Polynomial && !near(expanded(test, e), test.Value(e), 1e-11) {
				t.Errorf("%s at %v: its terms give %g, not %g", c.text, e, expanded(test, e), test.Value(e))
			}
		}
	}
}

func TestBatchesHaveTheBitsOfSinglePaths(t *testing.T) {
	s, r := walk(t, 1), rand.New(rand.NewPCG(3, 4))
	e := [][]float64{make([]float64, 40), make([]float64, 40)}
	for p := range 40 {
		e[0][p], e[1][p] = r.NormFloat64(), r.NormFloat64()
	}
	for _, c := range examples(s) {
		test, dst := read(t, c.text, s), make([]float64, 37)
		batch := test.NewBatch(40)
		if allocations := testing.AllocsPerRun(2, func() { batch.Values(dst, e) }); allocations > 0 {
			t.Errorf("%s allocates", c.text)
		}
		for p, got := range dst {
			if want := test.Value([]float64{e[0][p], e[1][p]}); got != want {
				t.Errorf("%s, path %d: got %g, want %g", c.text, p, got, want)
			}
		}
	}
}

func TestALargeFixedPointCancelsNothing(t *testing.T) {
	s := walk(t, 1e9)
	star, e := s.ThetaStar[0], []float64{1e-9, 0}
	for text, want := range map[string]float64{
		"theta1": 1e-9, "theta1^3": 3e-9 * star * star, "theta1*theta2": 1e-9 * s.ThetaStar[1],
		"abs(-theta1)": 1e-9, "sqrt(theta1)": 0.5e-9 / math.Sqrt(star),
	} {
		if got := read(t, text, s).Value(e); !near(got/want, 1, 1e-14) {
			t.Errorf("%s: got %g, want %g", text, got, want)
		}
	}
}

func TestVarianceIsThatOfItsLinearPart(t *testing.T) {
	test := read(t, "var (2*(value(1) + 7) - err1)", walk(t, 1))
	e := []float64{5, 3}
	linear := test.Value(e) == 12 && slices.Equal(test.Gradient(e), []float64{0, 4})
	if test.Kind != Variance || test.Degree != 2 || test.Offset != 0 || !linear {
		t.Errorf("%+v", test)
	}
}

func TestKinds(t *testing.T) {
	s := walk(t, 1)
	for _, c := range []struct {
		text          string
		kind          Kind
		polynomial    bool
		offset, value float64
		first         int
	}{
		{"skew(3*theta2)", Skewness, true, 0, 9, 3},
		{"law(sqerr + 2)", Law, false, 2, 34, 3},
		{"err1 > 4.5", Probability, false, 0, 1, 3},
		{"err1 > 5", Probability, false, 0, 0, 3},
		{"err1 < 5", Probability, false, 0, 0, 3},
		{"err2 + 1 < err1", Probability, false, 0, 1, 3},
		{"err1", Mean, true, 0, 5, 0},
	} {
		test := read(t, c.text, s)
		got := c
		got.kind, got.polynomial, got.offset = test.Kind, test.Polynomial, test.Offset
		got.value, got.first = test.Value([]float64{5, 3}), test.FirstStep(10)
		if got != c {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
	if got := read(t, "sqrt(err1) > 1", s).Value([]float64{-1, 0}); !math.IsNaN(got) {
		t.Errorf("a comparison with no number gives %g", got)
	}
}

// Features that repeat, or that have other units, span the same values.
func TestProjectionDependsOnlyOnTheSpan(t *testing.T) {
	s := walk(t, 1)
	p := *s.Source.Problem
	p.Features = mat.NewDense(4, 3, []float64{1, 0, 1, 0.5, 2e-3, 0.5, 0, 1e-3, 0, 0, 0, 0})
	got, want := read(t, "mspbe", solve(t, &p)).Value([]float64{2, 3e3, 3}), read(t, "mspbe", s).Value([]float64{5, 3})
	if !near(got, want, 1e-8) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestWhereThereIsNoValueOrDerivative(t *testing.T) {
	s := walk(t, 1)
	root := read(t, "sqrt(err1 - 1)", s)
	if root.Offset != 0 || root.Value([]float64{5, 0}) != 2 || !math.IsNaN(root.Value([]float64{0, 0})) {
		t.Errorf("a root that is undefined at θ* has the offset %g", root.Offset)
	}
	for _, text := range []string{"abs(err1) + theta2", "sqrt(sqerr) + theta2", "sqrt(err1 - 1) + theta2"} {
		if got := read(t, text, s).Gradient([]float64{0, 0}); !slices.Equal(got, []float64{0, 1}) {
			t.Errorf("∇%s = %v", text, got)
		}
	}
}

func TestStatesByLabel(t *testing.T) {
	named, numbered := walk(t, 1, "new york", "(0, 1)", "it's)", "end"), walk(t, 1, "2", "1", "7", "8")
	for _, c := range []struct {
		s     *model.System
		text  string
		state int
	}{
		{named, "value( new york )", 0}, {named, "value('new york')", 0}, {named, "value((0, 1))", 1},
		{named, `value("it's)")`, 2}, {named, "value(2)", 2}, {numbered, "value(2)", 0}, {numbered, "value('7')", 2},
	} {
		got := read(t, c.text, c.s).Gradient([]float64{0, 0})
		if !slices.Equal(got, c.s.Source.Features.RawRowView(c.state)) {
			t.Errorf("%s has the features %v", c.text, got)
		}
	}
	if _, err := New("value(0)", numbered); err == nil || !strings.Contains(err.Error(), `the labels are "2", "1"`) {
		t.Errorf("a position among numeric labels: %v", err)
	}
}

func BenchmarkValues(b *testing.B) {
	const states, paths = 500, 256
	cycle := &model.Problem{States: states}
	e := make([][]float64, states)
	for s := range states {
		cycle.Outcomes = append(cycle.Outcomes,
			model.Outcome{From: s, To: (s + 1) % states, Probability: 1, Reward: float64(s), Discount: 0.9})
		e[s] = slices.Repeat([]float64{0.1}, paths)
	}
	s, dst := solve(b, cycle), make([]float64, paths)
	for _, text := range []string{"theta1", "theta1^2*theta2", "theta2^4", "sqerr", "msve"} {
		batch := read(b, text, s).NewBatch(paths)
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				batch.Values(dst, e)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*paths), "ns/path")
		})
	}
}
