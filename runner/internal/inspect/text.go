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

// The text shows this much of a vector, and a matrix of up to this many rows. The JSON has all.
const (
	shownEntries = 8
	shownRows    = 4
)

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
	fmt.Fprintln(w, "variant\tstates\tfeatures\tτ_corr\td_eff\tdecay rate\tfloor/α\tstable below\tstepsizes\tcost")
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
	text.WriteString("floor/α is the predicted long-run ‖θ − θ*‖², over α. " +
		"\"stable below\" is td_stability_limit in --json.\n")
	writeNotes(&text, all.eachOnce(func(in *Inspection) []string { return in.Notes }))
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
	case len(rows) > shownRows:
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
	in.writeLimits(p)
	in.writeExperiment(p)
	in.writeCost(p)
	_ = p.Flush() // into memory
	writeNotes(&text, in.Notes)
	return text.String()
}

func writeNotes(text *strings.Builder, notes []string) {
	if len(notes) > 0 {
		text.WriteString("Why values are missing (" + missing + ")\n  " + strings.Join(notes, "\n  ") + "\n")
	}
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
	p.line("the paper's assumptions", in.assumptionsText())
	if in.Labels != nil {
		p.line("labels", abridge(in.Labels))
	}
	p.line("stationary law μ", vector(in.Stationary))
	p.line("correlation time τ_corr", number(in.TauCorr))
	p.line("mixing time t_mix", count(in.TMix))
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
	p.line("fixed point θ*", vector(theta))
	if len(w) > 0 {
		p.line("w*", vector(w))
	}
	decay := number(in.DecayRate)
	if !in.Stable {
		decay += ", so the mean is unstable"
	}
	p.line("fastest rate ‖A‖₂", number(&in.NormA))
	p.line("slowest decay rate ω", decay)
	p.line("values at θ*", partialVector(in.Values))
	p.line("true values", partialVector(in.TrueValues))
	p.line("msve at θ*", number(in.ApproximationError))
}

func (in *Inspection) writeNoise(p page) {
	p.heading("Noise at θ*")
	p.matrix("long-run covariance Γ", in.GammaStar)
	p.line("its effective dimension d_eff", number(in.DEff))
	p.line("columns q of its factor B", count(in.NoiseRank))
	p.heading("Predictions for a long run with a small α")
	p.matrix("covariance of θ over α, Σ", in.Sigma)
	p.line("floor of ‖θ − θ*‖², over α", number(in.FloorPerAlpha))
	p.line("what noise adds to msve, over α", number(in.ValueFloorPerAlpha))
	p.line("bias of θ, over α", vector(in.BiasPerAlpha))
	p.matrix("k × covariance of an average of k", in.AverageCovariance)
}

func (in *Inspection) writeLimits(p page) {
	p.heading("Limits on the stepsize, where stable means in mean square")
	p.line("the algorithm is stable below", number(in.TDStabilityLimit))
	p.line("the SDE is stable below", number(in.SDEStabilityLimit))
	p.line("Theorem 3.4 applies below, α₀", number(in.PaperAlpha0))
	p.line("to refute an order, α must reach", number(&in.AsymptoticStepsize))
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
