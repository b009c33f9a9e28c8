package runner

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

const (
	// portableSlowdown is how much longer plain Go takes than the kernel that costs are stated for.
	portableSlowdown = 4
	// longRun is the time from which a forecast says where the time goes.
	longRun = 60e9
)

// announce prints what the remaining work will cost, and returns its meter.
func (s *session) announce(others []costedTask) *meter {
	spans := s.allSpans()
	total, paths, remaining := remainingCost(spans), 0, 0
	for _, sp := range spans {
		paths, remaining = paths+sp.end-sp.first, remaining+sp.remaining()
	}
	for _, t := range others {
		total += t.cost
	}
	wait := total / float64(min(s.options.Workers, runtime.NumCPU()))
	if s.kernel.Name == "portable" {
		wait *= portableSlowdown
	}

	var text strings.Builder
	if remaining < paths {
		fmt.Fprintf(&text, "continuing: %s paths are done; ", humanize.Comma(int64(paths-remaining)))
	}
	bound := ""
	if slices.ContainsFunc(s.studies, func(st *study) bool { return st.Precision > 0 }) {
		bound = "at most "
	}
	fmt.Fprintf(&text, "%s%s paths to run, in about %s on %s (%s)\n", bound, humanize.Comma(int64(remaining)), roughly(wait),
		english.Plural(s.options.Workers, "worker", ""), s.kernel.Name)
	if wait > longRun && remaining > 0 {
		text.WriteString(explainCost(spans, total))
	}
	_, _ = fmt.Fprint(s.options.Progress, text.String())
	return newMeter(s.options.Progress, total)
}

// allSpans returns all that the plan's shard may have to run.
func (p *plan) allSpans() []span {
	uncapped := stages{}
	for c := range p.cells() {
		uncapped[c] = math.MaxInt
	}
	return p.spans(uncapped)
}

// explainCost describes the costliest job.
func explainCost(spans []span, total float64) string {
	cost := func(sp span) float64 { return remainingCost([]span{sp}) }
	worst := spans[0]
	for _, sp := range spans {
		if cost(sp) > cost(worst) {
			worst = sp
		}
	}
	j, share := worst.job, 100*cost(worst)/total
	if j.key.Floor {
		return fmt.Sprintf("the largest part (%.0f%%) is %sthe floor of %s at α = %.3g, since θ relaxes slowly (λ = %.3g); `floor: auto` skips it\n",
			share, j.cell.prefix(), j.key.Process, j.key.Alpha, j.cell.System.DecayRate)
	}
	return fmt.Sprintf("the largest part (%.0f%%) is %s%s at α = %.3g: %s paths of %s steps, with %d features and %s outcomes; "+
		"fewer paths, a shorter horizon or larger stepsizes cost less\n",
		share, j.cell.prefix(), j.key.Process, j.key.Alpha, humanize.Comma(int64(worst.remaining())), humanize.Comma(int64(j.spec.Mesh.Length())),
		j.cell.System.D, humanize.Comma(int64(len(j.cell.System.Outcomes))))
}
