package notation

import "testing"

func TestCodeBecomesMathematics(t *testing.T) {
	for _, c := range [][2]string{
		{Test("theta1*theta2"), "θ₁θ₂"}, {Test("theta12^4"), "θ₁₂⁴"}, {Test(" sqerr"), "‖θ − θ*‖²"},
		{Test("sqerr^2"), "(‖θ − θ*‖²)²"},
		{Test("var(theta1 - 2*w3)"), "Var(θ₁ − 2w₃)"}, {Test("theta1*2"), "θ₁·2"}, {Test("1/2*theta1"), "1/2·θ₁"},
		{Test("err1^2"), "(θ₁ − θ₁*)²"}, {Test("sqrt(abs(-theta1))"), "√(|−θ₁|)"},
		{Test("value(a-b)*1e-3"), "V_{θ}(a-b)·1e-3"},
		{Test("law(theta1)"), "law of θ₁"}, {Test("var(theta1"), "var(theta1"},
		{Test("no test"), "no test"}, {Test(""), ""},
		{Mean("sqerr"), "E‖θ − θ*‖²"}, {Mean("theta1>-2"), "P(θ₁ > −2)"}, {Mean("theta1^2"), "E[θ₁²]"},
		{Mean("rms"), "RMS error"},
		{Mean("skew(theta2)"), "Skew(θ₂)"}, {Argument("law(value(3))"), "value(3)"},
		{Text("τ_corr/t_mix"), "τ_{corr}/t_{mix}"}, {Text("|θ1 − θ1(0)|^½"), "|θ₁ − θ₁(0)|^{1/2}"},
		{Text("along theta2"), "along θ₂"},
		{Key("problem.discount"), "discount γ"}, {Key("problem.features.order"), "features order"},
		{Setting("algorithm.lambda", "0.8"), "λ = 0.8"}, {Setting("steps", "100"), "steps = 100"},
		{Value("algorithm", "tdrc(beta=1,eta=10)"), "TDRC(β = 1, η = 10)"},
		{Value("problem.features", "fourier(order=2)"), "Fourier(order = 2)"},
		{Value("sampling", "iid"), "independent samples"}, {Mean("auc(sqrt(msve))"), "AUC(√MSVE)"},
		{Text("α = 7.1e-05"), "α = 7.1×10⁻⁵"}, {Value("problem.transitions", "markov.csv"), "markov.csv"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
