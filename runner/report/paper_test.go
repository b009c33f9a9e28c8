package report

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

// csvRows returns those under the header.
func csvRows(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	if got := strings.Join(rows[0], " "); got != "panel series x y low high" {
		t.Fatalf("the columns are %s", got)
	}
	return rows[1:]
}

func TestTheCSVHasEachNumberOnce(t *testing.T) {
	points := map[string]int{}
	for _, row := range csvRows(t, written(t, invented())["figures/weak-error.csv"]) {
		if row[0] != "weak error, Var(θ₁)" || !strings.HasPrefix(row[1], "SDE") {
			continue
		}
		points[row[1]]++
		alpha, _ := strconv.ParseFloat(row[2], 64)
		if y, _ := strconv.ParseFloat(row[3], 64); y != alpha*alpha || (row[4] == "") != (row[1] == "SDE, exact") {
			t.Errorf("the row is %q", row)
		}
	}
	if want := (map[string]int{"SDE, exact": 4, "SDE, simulated": 4}); !maps.Equal(points, want) {
		t.Errorf("the series have %v points", points)
	}
}

// awkward has labels that a spreadsheet or TeX would act on.
var awkward = []any{
	`=HYPERLINK("x").csv`, "+1.csv", "-a--b.csv", "@c.csv",
	`\input{missing} 50% $x_1^2 #&~.csv`, "[é] *中<|>.csv", "*.csv",
}

func awkwardSweep() *tables.Set {
	tests := []string{"msve", "value(a_{b}%)^2", "theta1*theta2", "auc(sqrt(mspbe))"}
	return changed(sweptOver("initial", tests, awkward...), withSteps, withOnlyTD)
}

func TestLabelsStayTextInASpreadsheet(t *testing.T) {
	files := written(t, changed(awkwardSweep(), withoutExact))
	says(t, files["figures/sensitivity.csv"], `"'=HYPERLINK(""x"").csv, simulated"`)
	says(t, files["figures/sweep-initial.csv"], ",'+1.csv,")
	isCSV := func(name string) bool { return strings.HasSuffix(name, ".csv") }
	for _, name := range lists.Filter(figureFiles(files), isCSV) {
		for _, cell := range slices.Concat(csvRows(t, files[name])...) {
			if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@") == 0 {
				t.Fatalf("%s has the formula %s", name, cell)
			}
		}
	}
}

func TestTablesAsLaTeX(t *testing.T) {
	says(t, written(t, invented())["latex/orders.tex"], `\begin{tabular}{llllll} \toprule test & needs &`,
		`Var(${\theta}{}_{1}$) & $1.75$ & $2.01$ ($1.98$ to $2.04$) & consistent`)
	fitted := invented()
	each(fitted.Rates, func(r *tables.Rate) { r.AlphaMax, r.AlphaMin = new(0.125), new(0.015625) })
	says(t, written(t, fitted)["latex/orders.tex"], `& $2^{-3}\dots 2^{-6}$ &`)
	says(t, written(t, awkwardSweep())["latex/ranking.tex"], `$2^{-4}$ & $0.1250$ exact`,
		`\textbackslash{}input\{missing\} 50\% \$x\_1\textasciicircum{}2 \#\&\textasciitilde{}.csv`, `{[}\'{e}]`)
}

func TestTheLaTeXCompiles(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("pdflatex"); err != nil || testing.Short() {
		t.Skip("needs pdflatex, with booktabs")
	}
	document, tabulars := `\documentclass{article}\usepackage{booktabs}\begin{document}`+"\n", 0
	for _, set := range []*tables.Set{
		invented(), changed(invented(), withLaws, withSteps), inventedClaims(), largeSweep(4), awkwardSweep(),
	} {
		for _, table := range newPage(set, Choice{}).Tables {
			document += string(table.Files[0].Data) + "\\clearpage\n"
			tabulars++
		}
	}
	compile := func(text string) (string, error) {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(text+`\end{document}`), 0o666))
		command := exec.Command("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper.tex")
		command.Dir = dir
		log, err := command.Output()
		return string(log), err
	}
	if log, err := compile(document); err != nil || tabulars < 15 {
		t.Errorf("%d tables: %v\n%s", tabulars, err, log)
	}
	if _, err := compile(document + awkward[4].(string)); err == nil { // the control
		t.Error("a label compiles as it stands")
	}
}

// manySettings has ten values of λ. The larger is the better, but 0 is the best.
func manySettings() *tables.Set {
	values := lists.Map([]float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, func(x float64) any { return x / 10 })
	set := changed(sweptOver("algorithm.lambda", []string{"msve", "theta1"}, values...), withSteps)
	each(set.Moments, func(m *tables.Moment) {
		if lambda, _ := strconv.ParseFloat(strings.TrimPrefix(m.Variant, "algorithm.lambda="), 64); lambda > 0 {
			m.Exact = new(*m.Exact * (3 - lambda))
		}
	})
	return set
}

func TestAFigureSaysWhatItLeavesOutAndWhatCoincides(t *testing.T) {
	for _, name := range []string{"sensitivity", "sweep-curves"} {
		svg, err := chartOf(t, manySettings(), name).SVG()
		must(t, err)
		says(t, string(svg), "The best 8 of 10 settings are drawn. Left out: λ = 0.1; λ = 0.2.", `"λ = 0.9`)
	}
	worstTD := manySettings()
	each(worstTD.Problems, func(p *tables.Problem) { p.Lambda = new(p.Swept["algorithm.lambda"].(float64)) })
	each(worstTD.Moments, func(m *tables.Moment) {
		if m.Variant == "algorithm.lambda=0" {
			m.Exact = new(*m.Exact * 9)
		}
	})
	svg, err := chartOf(t, worstTD, "sensitivity").SVG()
	must(t, err)
	says(t, string(svg), "The best 8 of 10 settings are drawn. So is TD(0). Left out: λ = 0.1.")
	svg, err = chartOf(t, lambdaSweep("msve"), "sensitivity").SVG()
	must(t, err)
	says(t, string(svg), "!coincide")
	twins := changed(sweptOver("sampling", []string{"msve"}, "iid", "markov"), withSteps)
	svg, err = chartOf(t, twins, "sensitivity").SVG()
	must(t, err)
	says(t, string(svg), "Curves coincide: independent samples and Markov samples.")
}

func TestAChoiceIsRankedAndDrawnByItself(t *testing.T) {
	chosen := func(c Choice) (*tables.Set, error) {
		part, err := c.Of(manySettings())
		if err != nil {
			return nil, err
		}
		return Read(part)
	}
	c := Choice{Tests: []string{" msve"}, Models: []string{"sde,ou"}}
	c.Settings = []string{"0.1,0.2", "algorithm.lambda=0.3"}
	set, err := chosen(c)
	must(t, err)
	dir := t.TempDir()
	must(t, (&Folder{Dir: dir, Choice: c, Inches: 3.25}).Write(set))
	files := contents(t, dir)
	says(t, files[PageName], "only a part of the results", "the best by msve is algorithm.lambda=0.3", "!lambda=0.9")
	says(t, files["figures/moments.csv"], "MSVE", "SDE, exact", "OU, exact", "!IID", "!θ₁")
	for _, name := range figureFiles(files) {
		if strings.HasSuffix(name, ".pdf") {
			says(t, files[name], "/MediaBox [0 0 234.00 ")
		}
	}
	for want, c := range map[string]Choice{
		`no test "rms"; the choices are msve, theta1`:         {Tests: []string{"msve,rms"}},
		`no model "sdf"; the choices are td, sde, ode`:        {Models: []string{"sdf"}},
		`no setting "1"; the choices are algorithm.lambda=0,`: {Settings: []string{"1"}},
	} {
		_, err := chosen(c)
		says(t, fmt.Sprint(err), want)
	}
}

func TestAChoiceOfTestsKeepsTheBestStepsizes(t *testing.T) {
	set := changed(sweptOver("sampling", []string{"sqerr", "msve"}, "iid", "markov"), withSteps)
	each(set.Moments, func(m *tables.Moment) {
		if m.Test == "msve" {
			m.Exact = &m.Alpha // and so least at the smallest
		}
	})
	part, err := Choice{Tests: []string{"msve"}}.Of(set)
	must(t, err)
	set, err = Read(part)
	must(t, err)
	says(t, summary(t, set), "the best by sqerr is sampling=iid at α = 2^-4")
	says(t, written(t, set)["figures/sweep-curves.csv"], "MSVE", "Markov samples, α = 2⁻⁴", "!θ*")
}
