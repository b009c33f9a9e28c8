package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/tdsde/tdsde/model/cost"
)

// shownEntries is how much of a vector or matrix the text shows. The JSON has all.
const shownEntries = 8

// String describes one experiment in full, and a sweep in a line for each variant.
func (all Inspections) String() string {
	if len(all) == 1 && all[0].Variant == "" {
		return all[0].String()
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "variant\tstates\tfeatures\tτ_corr\td_eff\tλ\tfloor/α\tstable below\tstepsizes\tcost")
	total := 0.0
	for _, in := range all {
		total += in.Seconds
		grid := fmt.Sprintf("%.3g … %.3g", in.Stepsizes[0], in.Stepsizes[len(in.Stepsizes)-1])
		fmt.Fprintf(w, "%s\t%d\t%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", in.Variant, in.States, in.Dimension, brief(in.TauCorr), brief(in.DEff),
			brief(in.DecayRate), brief(in.FloorPerAlpha), brief(in.TDStabilityLimit), grid, cost.Roughly(in.Seconds*cost.Second))
	}
	_ = w.Flush() // into memory
	fmt.Fprintf(&text, "In all about %s on one core, for %s. --json has the whole theory of each.\n",
		cost.Roughly(total*cost.Second), english.Plural(len(all), "variant", ""))
	return text.String()
}

func brief(v *float64) string {
	if v == nil {
		return "–"
	}
	return fmt.Sprintf("%.4g", *v)
}

// String describes the inspection for a reader, without its warnings.
func (in *Inspection) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(name, value string) { _, _ = fmt.Fprintf(w, "  %s\t%s\n", name, value) }
	heading := func(title string) { _, _ = fmt.Fprintf(w, "%s\n", title) }
	matrix := func(name string, rows [][]float64) {
		if len(rows) > shownEntries {
			line(name, fmt.Sprintf("%d×%d (see --json)", len(rows), len(rows)))
			return
		}
		for _, row := range rows {
			line(name, vector(allKnown(row)))
			name = ""
		}
	}

	heading("Problem")
	line("recurrent states", strconv.Itoa(in.States))
	line("features", fmt.Sprintf("%d, of rank %d", in.Dimension, in.FeatureRank))
	line("assumptions", in.assumptionsText())
	if in.Labels != nil {
		line("labels", abridge(in.Labels))
	}
	line("stationary law μ", vector(allKnown(in.Stationary)))
	line("mixing", fmt.Sprintf("τ_corr = %s, t_mix = %s", number(in.TauCorr), count(in.TMix)))
	heading("Mean dynamics, b − Aθ")
	matrix("A", in.A)
	line("b", vector(allKnown(in.B)))
	line("θ*", vector(allKnown(in.ThetaStar)))
	line("rates", fmt.Sprintf("‖A‖₂ = %s, slowest decay λ = %s", number(&in.NormA), number(in.DecayRate)))
	line("values at θ*", vector(in.Values))
	line("true values", vector(in.TrueValues))
	line("approximation error", number(in.ApproximationError))
	heading("Noise at θ*")
	matrix("Γ(θ*)", in.GammaStar)
	line("modes", fmt.Sprintf("q = %s, d_eff = %s", count(in.NoiseRank), number(in.DEff)))
	matrix("Σ", in.Sigma)
	line("floor of θ, over α", number(in.FloorPerAlpha))
	line("floor of values, over α", number(in.ValueFloorPerAlpha))
	line("TD's bias, over α", vector(allKnown(in.BiasPerAlpha)))
	heading("Limits on the stepsize")
	line("mean-square stable below", fmt.Sprintf("%s (td), %s (sde)", number(in.TDStabilityLimit), number(in.SDEStabilityLimit)))
	line("the paper's α₀", number(in.PaperAlpha0))
	line("an order can be refuted from", number(&in.AsymptoticStepsize)+" down")
	heading("Experiment")
	line("stepsizes", vector(allKnown(in.Stepsizes)))
	if in.Steps != nil {
		line("steps", count(in.Steps))
	} else {
		line("horizon", number(in.Horizon))
	}
	line("tests", abridge(in.Tests))
	heading("Cost of the run, on one core")
	in.costLines(line)
	_ = w.Flush() // into memory
	return text.String()
}

func (in *Inspection) assumptionsText() string {
	var parts []string
	for _, name := range []string{"A1", "A2", "A3"} {
		parts = append(parts, name+map[bool]string{true: " holds", false: " fails"}[in.Assumptions[name]])
	}
	return strings.Join(parts, ", ")
}

func (in *Inspection) costLines(line func(name, value string)) {
	var names []string
	paths, seconds := map[string]int{}, map[string]float64{}
	for _, j := range in.Plan {
		name := j.Process
		if j.Floor {
			name = "floors"
		} else if !slices.Contains(names, name) {
			names = append(names, name)
		}
		paths[name] += j.Paths
		seconds[name] += j.Seconds
	}
	for _, name := range append(names, "floors") {
		if paths[name] > 0 {
			line(name, fmt.Sprintf("%s for %s paths", cost.Roughly(cost.Second*seconds[name]), humanize.Comma(int64(paths[name]))))
		}
	}
	line("exact moments", cost.Roughly(cost.Second*in.ExactSeconds))
	line("in all", "about "+cost.Roughly(cost.Second*in.Seconds))
}

func number(v *float64) string {
	if v == nil {
		return "–"
	}
	return fmt.Sprintf("%.6g", *v)
}

func count(n *int64) string {
	if n == nil {
		return "–"
	}
	return strconv.FormatInt(*n, 10)
}

func vector(values []*float64) string {
	entries := make([]string, len(values))
	for i, v := range values {
		entries[i] = number(v)
	}
	return abridge(entries)
}

func abridge(entries []string) string {
	if len(entries) > shownEntries {
		return fmt.Sprintf("%s  … (%d in all)", strings.Join(entries[:shownEntries], "  "), len(entries))
	}
	return strings.Join(entries, "  ")
}
