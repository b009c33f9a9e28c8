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
	if !all.isSweep() {
		return all[0].String()
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	var inputs []experiment.Input
	for _, in := range all {
		inputs = append(inputs, in.Inputs...)
	}
	writeInputs(page{w}, slices.DeleteFunc(inputs, func(input experiment.Input) bool { return input.File == "" }))
	_ = w.Flush() // into memory
	fmt.Fprintln(w, "variant\tstates\tfeatures\tτ_corr\td_eff\tλ\tfloor/α\tstable below\tstepsizes\tcost")
	total := 0.0
	for _, in := range all {
		total += in.Seconds
		grid := fmt.Sprintf("%.3g … %.3g", in.Stepsizes[0], in.Stepsizes[len(in.Stepsizes)-1])
		fmt.Fprintf(w, "%s\t%d\t%d\t", in.Variant, in.States, in.Dimension)
		for _, v := range []*float64{in.TauCorr, in.DEff, in.DecayRate, in.FloorPerAlpha, in.TDStabilityLimit} {
			fmt.Fprintf(w, "%s\t", formatted("%.4g", v))
		}
		fmt.Fprintf(w, "%s\t%s\n", grid, roughly(in.Seconds))
	}
	_ = w.Flush() // into memory
	fmt.Fprintf(&text, "In all about %s on one core, for %s. --json has the whole theory of each.\n",
		roughly(total), english.Plural(len(all), "variant", ""))
	return text.String()
}

// A page is headed sections of named values, in two columns.
type page struct{ *tabwriter.Writer }

func (p page) heading(title string) { fmt.Fprintln(p, title) }

func (p page) line(name, value string) { fmt.Fprintf(p, "  %s\t%s\n", name, value) }

func (p page) linef(name, format string, args ...any) { p.line(name, fmt.Sprintf(format, args...)) }

func (p page) matrix(name string, rows [][]float64) {
	switch {
	case rows == nil:
		p.line(name, missing)
	case len(rows) > shownEntries:
		p.linef(name, "%d×%d (see --json)", len(rows), len(rows))
	default:
		for _, row := range rows {
			p.line(name, vector(row))
			name = ""
		}
	}
}

// String describes the inspection for a reader, without its warnings.
func (in *Inspection) String() string {
	var text strings.Builder
	p := page{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	writeInputs(p, in.Inputs)
	in.writeProblem(p)
	in.writeMeans(p)
	in.writeNoise(p)
	in.writeExperiment(p)
	in.writeCost(p)
	_ = p.Flush() // into memory
	return text.String()
}

// writeInputs says how each input was read, once however many variants share it.
func writeInputs(p page, inputs []experiment.Input) {
	written := map[experiment.Input]bool{}
	for _, input := range inputs {
		if len(written) == 0 {
			p.heading("Inputs")
		}
		if !written[input] {
			p.line(input.Key, strings.TrimPrefix(input.File+": "+input.Reading, ": "))
		}
		written[input] = true
	}
}

func (in *Inspection) writeProblem(p page) {
	p.heading("Problem")
	algorithm := in.Algorithm
	if in.OffPolicy {
		algorithm += ", off policy"
	}
	p.line("algorithm", algorithm)
	p.line("sampling", in.Sampling)
	p.line("recurrent states", strconv.Itoa(in.States))
	p.linef("features", "%d, of rank %d", in.Dimension, in.FeatureRank)
	p.line("assumptions", in.assumptionsText())
	if in.Labels != nil {
		p.line("labels", abridge(in.Labels))
	}
	p.line("stationary law μ", vector(in.Stationary))
	p.linef("mixing", "τ_corr = %s, t_mix = %s", number(in.TauCorr), count(in.TMix))
}

func (in *Inspection) writeMeans(p page) {
	theta, w := in.ThetaStar[:in.Dimension], in.ThetaStar[in.Dimension:]
	if len(w) == 0 {
		p.heading("Mean dynamics, b − Aθ")
	} else {
		p.heading("Mean dynamics, b − Ax, where x is θ and then w")
	}
	p.matrix("A", in.A)
	p.line("b", vector(in.B))
	p.line("θ*", vector(theta))
	if len(w) > 0 {
		p.line("w*", vector(w))
	}
	decay := "slowest decay"
	if !in.Stable {
		decay = "unstable, with"
	}
	p.linef("rates", "‖A‖₂ = %s, %s λ = %s", number(&in.NormA), decay, number(in.DecayRate))
	p.line("values at θ*", partialVector(in.Values))
	p.line("true values", partialVector(in.TrueValues))
	p.line("approximation error", number(in.ApproximationError))
}

func (in *Inspection) writeNoise(p page) {
	p.heading("Noise at θ*")
	p.matrix("Γ(θ*)", in.GammaStar)
	p.linef("modes", "q = %s, d_eff = %s", count(in.NoiseRank), number(in.DEff))
	p.matrix("Σ", in.Sigma)
	p.line("floor of θ, over α", number(in.FloorPerAlpha))
	p.line("floor of values, over α", number(in.ValueFloorPerAlpha))
	p.line("TD's bias, over α", vector(in.BiasPerAlpha))
	p.matrix("A⁻¹ΓA⁻ᵀ, of an average", in.AverageCovariance)
	p.heading("Limits on the stepsize")
	p.linef("mean-square stable below", "%s (td), %s (sde)", number(in.TDStabilityLimit), number(in.SDEStabilityLimit))
	p.line("the paper's α₀", number(in.PaperAlpha0))
	p.line("an order can be refuted from", number(&in.AsymptoticStepsize)+" down")
}

func (in *Inspection) writeExperiment(p page) {
	p.heading("Experiment")
	p.line("stepsizes", vector(in.Stepsizes))
	if in.Schedule != nil {
		offset := number(&in.Schedule.Steps)
		if in.Schedule.Time > 0 {
			offset = number(&in.Schedule.Time) + "/α"
		}
		p.linef("schedule", "α(1 + k/k₀)^−%g, with k₀ = %s", in.Schedule.Power, offset)
	}
	switch {
	case in.Episodes != nil:
		p.line("episodes", count(in.Episodes))
	case in.Steps != nil:
		p.line("steps", count(in.Steps))
	default:
		p.line("horizon", number(in.Horizon))
	}
	if in.AverageFrom != nil {
		p.linef("iterate", "%s, from %.4g%% of the steps on", in.Iterate, 100**in.AverageFrom)
	}
	p.line("tests", abridge(in.Tests))
	p.line("models", abridge(in.Models))
}

func (in *Inspection) assumptionsText() string {
	var parts []string
	for _, name := range []string{"A1", "A2", "A3"} {
		verdict := " fails"
		if in.Assumptions[name] {
			verdict = " holds"
		}
		parts = append(parts, name+verdict)
	}
	return strings.Join(parts, ", ")
}

func (in *Inspection) writeCost(p page) {
	p.heading("Cost of the run, on one core")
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
			p.linef(name, "%s for %s paths", roughly(seconds[name]), humanize.Comma(int64(paths[name])))
		}
	}
	p.line("exact values", roughly(in.ExactSeconds))
	p.line("in all", "about "+roughly(in.Seconds))
	budget := roughly(in.Budget)
	if in.SecondsLeft > 0 {
		budget += ", which leaves " + roughly(in.SecondsLeft) + " for verdicts that need more"
	}
	p.line("budget", budget)
}

// formatted writes a value that may be missing.
func formatted[T any](format string, v *T) string {
	if v == nil {
		return missing
	}
	return fmt.Sprintf(format, *v)
}

func number(v *float64) string { return formatted("%.6g", v) }

func count(n *int64) string { return formatted("%d", n) }

func roughly(seconds float64) string { return cost.Roughly(cost.Second * seconds) }

func vector(values []float64) string { return partialVector(allKnown(values)) }

// partialVector is vector for values that may be missing.
func partialVector(values []*float64) string {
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
