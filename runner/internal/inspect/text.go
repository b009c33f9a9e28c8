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
	"github.com/tdsde/tdsde/runner/experiment"
)

// shownEntries is how much of a vector or matrix the text shows. The JSON has all.
const shownEntries = 8

const missing = "–"

// String describes one experiment in full, and a sweep in a line for each variant.
func (all Inspections) String() string {
	if len(all) == 1 && all[0].Variant == "" {
		return all[0].String()
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	var inputs []experiment.Input
	for _, in := range all {
		inputs = append(inputs, in.Inputs...)
	}
	writeInputs(sheet{w}, slices.DeleteFunc(inputs, func(input experiment.Input) bool { return input.File == "" }))
	_ = w.Flush() // into memory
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
		return missing
	}
	return fmt.Sprintf("%.4g", *v)
}

// A sheet is headed sections of named values, in two columns.
type sheet struct{ *tabwriter.Writer }

func (s sheet) heading(title string) { fmt.Fprintln(s, title) }

func (s sheet) line(name, value string) { fmt.Fprintf(s, "  %s\t%s\n", name, value) }

func (s sheet) matrix(name string, rows [][]float64) {
	switch {
	case rows == nil:
		s.line(name, missing)
	case len(rows) > shownEntries:
		s.line(name, fmt.Sprintf("%d×%d (see --json)", len(rows), len(rows)))
	default:
		for _, row := range rows {
			s.line(name, vector(allKnown(row)))
			name = ""
		}
	}
}

// String describes the inspection for a reader, without its warnings.
func (in *Inspection) String() string {
	var text strings.Builder
	s := sheet{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	writeInputs(s, in.Inputs)
	in.writeProblem(s)
	in.writeMeans(s)
	in.writeNoise(s)
	in.writeExperiment(s)
	s.heading("Cost of the run, on one core")
	in.costLines(s.line)
	_ = s.Flush() // into memory
	return text.String()
}

// writeInputs says how each input was read, once however many variants share it.
func writeInputs(s sheet, inputs []experiment.Input) {
	written := map[experiment.Input]bool{}
	for _, input := range inputs {
		if len(written) == 0 {
			s.heading("Inputs")
		}
		if !written[input] {
			s.line(input.Key, strings.TrimPrefix(input.File+": "+input.Reading, ": "))
		}
		written[input] = true
	}
}

func (in *Inspection) writeProblem(s sheet) {
	s.heading("Problem")
	algorithm := in.Algorithm
	if in.OffPolicy {
		algorithm += ", off policy"
	}
	s.line("algorithm", algorithm)
	s.line("sampling", in.Sampling)
	s.line("recurrent states", strconv.Itoa(in.States))
	s.line("features", fmt.Sprintf("%d, of rank %d", in.Dimension, in.FeatureRank))
	s.line("assumptions", in.assumptionsText())
	if in.Labels != nil {
		s.line("labels", abridge(in.Labels))
	}
	s.line("stationary law μ", vector(allKnown(in.Stationary)))
	s.line("mixing", fmt.Sprintf("τ_corr = %s, t_mix = %s", number(in.TauCorr), count(in.TMix)))
}

func (in *Inspection) writeMeans(s sheet) {
	theta, w := in.ThetaStar[:in.Dimension], in.ThetaStar[in.Dimension:]
	if len(w) == 0 {
		s.heading("Mean dynamics, b − Aθ")
	} else {
		s.heading("Mean dynamics, b − Ax, where x is θ and then w")
	}
	s.matrix("A", in.A)
	s.line("b", vector(allKnown(in.B)))
	s.line("θ*", vector(allKnown(theta)))
	if len(w) > 0 {
		s.line("w*", vector(allKnown(w)))
	}
	decay := "slowest decay"
	if !in.Stable {
		decay = "unstable, with"
	}
	s.line("rates", fmt.Sprintf("‖A‖₂ = %s, %s λ = %s", number(&in.NormA), decay, number(in.DecayRate)))
	s.line("values at θ*", vector(in.Values))
	s.line("true values", vector(in.TrueValues))
	s.line("approximation error", number(in.ApproximationError))
}

func (in *Inspection) writeNoise(s sheet) {
	s.heading("Noise at θ*")
	s.matrix("Γ(θ*)", in.GammaStar)
	s.line("modes", fmt.Sprintf("q = %s, d_eff = %s", count(in.NoiseRank), number(in.DEff)))
	s.matrix("Σ", in.Sigma)
	s.line("floor of θ, over α", number(in.FloorPerAlpha))
	s.line("floor of values, over α", number(in.ValueFloorPerAlpha))
	s.line("TD's bias, over α", vector(allKnown(in.BiasPerAlpha)))
	s.matrix("A⁻¹ΓA⁻ᵀ, of an average", in.AverageCovariance)
	s.heading("Limits on the stepsize")
	s.line("mean-square stable below", fmt.Sprintf("%s (td), %s (sde)", number(in.TDStabilityLimit), number(in.SDEStabilityLimit)))
	s.line("the paper's α₀", number(in.PaperAlpha0))
	s.line("an order can be refuted from", number(&in.AsymptoticStepsize)+" down")
}

func (in *Inspection) writeExperiment(s sheet) {
	s.heading("Experiment")
	s.line("stepsizes", vector(allKnown(in.Stepsizes)))
	if in.Schedule != nil {
		offset := number(&in.Schedule.Steps)
		if in.Schedule.Time > 0 {
			offset = number(&in.Schedule.Time) + "/α"
		}
		s.line("schedule", fmt.Sprintf("α(1 + k/k₀)^−%g, with k₀ = %s", in.Schedule.Power, offset))
	}
	switch {
	case in.Episodes != nil:
		s.line("episodes", count(in.Episodes))
	case in.Steps != nil:
		s.line("steps", count(in.Steps))
	default:
		s.line("horizon", number(in.Horizon))
	}
	if in.AverageFrom != nil {
		s.line("iterate", fmt.Sprintf("%s, from %.4g%% of the steps on", in.Iterate, 100**in.AverageFrom))
	}
	s.line("tests", abridge(in.Tests))
	s.line("models", abridge(in.Models))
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
	line("exact values", cost.Roughly(cost.Second*in.ExactSeconds))
	line("in all", "about "+cost.Roughly(cost.Second*in.Seconds))
	budget := cost.Roughly(cost.Second * in.Budget)
	if in.SecondsLeft > 0 {
		budget += ", which leaves " + cost.Roughly(cost.Second*in.SecondsLeft) + " for verdicts that need more"
	}
	line("budget", budget)
}

func number(v *float64) string {
	if v == nil {
		return missing
	}
	return fmt.Sprintf("%.6g", *v)
}

func count(n *int64) string {
	if n == nil {
		return missing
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
	if len(entries) == 0 {
		return missing
	}
	if len(entries) > shownEntries {
		return fmt.Sprintf("%s  … (%d in all)", strings.Join(entries[:shownEntries], "  "), len(entries))
	}
	return strings.Join(entries, "  ")
}
