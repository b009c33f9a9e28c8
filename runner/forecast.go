package runner

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/store"
)

const (
	// portableSlowdown is how much longer plain Go takes than the kernel that costs are stated for.
	portableSlowdown = 4
	// longRun is the time from which a forecast says where the time goes.
	longRun = 60 * cost.Second
	// reportTime is that of drawing a page.
	reportTime = 0.1 * cost.Second
	// mostSurveyed is how many variants are planned to forecast a sweep. They stand for the rest.
	mostSurveyed = 48
)

// A workload is the size of a session's share of some variants.
type workload struct {
	paths, pathsLeft float64
	cost, costLeft   float64 // of the paths
	otherCost        float64 // of set-up, the theory and the tables, which are not saved
	budgetLeft       float64 // for later stages
	largest          plan.Range
	largestCost      float64
}

// add counts a variant, which stands for weight of them.
func (w *workload) add(work *store.Work, ranges []plan.Range, weight float64) {
	for _, t := range turns(work, ranges) {
		w.otherCost += weight * t.Job.SetUpCost
	}
	for _, paths := range ranges {
		all, left := weight*float64(paths.Paths()), weight*float64(work.Remaining(paths))
		w.paths, w.pathsLeft = w.paths+all, w.pathsLeft+left
		own := paths.Job.CostOf(work.Remaining(paths))
		w.cost += weight * paths.Job.CostOf(paths.Paths())
		w.costLeft += weight * own
		if own > w.largestCost {
			w.largest, w.largestCost = paths, own
		}
	}
}

// sample returns the first variant and, of many, a fixed random choice of the others.
func sample(variants []*experiment.Variant) []*experiment.Variant {
	if len(variants) <= mostSurveyed {
		return variants
	}
	chosen := variants[:1:1]
	for _, i := range rand.New(rand.NewPCG(0, 0)).Perm(len(variants) - 1)[:mostSurveyed-1] {
		chosen = append(chosen, variants[1+i])
	}
	return chosen
}

// survey adds the variants to a workload, and keeps the plans that it made for that.
func (s *session) survey(ctx context.Context, variants []*experiment.Variant, load *workload) error {
	chosen := sample(variants)
	weight := float64(len(variants)) / float64(len(chosen))
	return pool.InOrder(ctx, chosen, s.atOnce(), s.restore, func(work *store.Work) error {
		v := work.Plan
		load.add(work, s.ranges(v), weight)
		if s.shard.Count == 0 {
			load.otherCost += weight * (v.LimitsCost() + v.ExactCost() + v.WritingCost())
		}
		if v.AddsPaths() {
			load.budgetLeft += weight * v.Left()
		}
		if v.Variant == s.variants[0] {
			s.works.Store(v.Variant, work)
		} else {
			s.plans.Store(v.Variant, v)
		}
		return nil
	})
}

// forecast says what the work will cost, and sets the meter by it. No model prices planning,
// so that is timed on the variants that it takes up.
func (s *session) forecast(ctx context.Context) error {
	var load workload
	began := time.Now()
	if s.shard.Count == 0 {
		s.inspector.Begin(ctx, s.variants[0], s.workers)
	}
	if err := s.survey(ctx, s.variants, &load); err != nil {
		return err
	}
	unplanned := float64(len(s.variants))/float64(min(len(s.variants), mostSurveyed)) - 1
	overhead := unplanned * cost.Of(time.Since(began))
	if s.folder != nil && s.shard.Count == 0 && !s.options.NoReport {
		overhead += reportTime
	}
	s.announce(load, s.wait(load)+overhead)
	s.meter.Expect(load.costLeft + load.otherCost)
	return nil
}

func (s *session) announce(load workload, wait float64) {
	var text strings.Builder
	if load.pathsLeft < load.paths {
		fmt.Fprintf(&text, "continuing: %s paths are done; ", commas(load.paths-load.pathsLeft))
	}
	if slices.ContainsFunc(s.variants, func(v *experiment.Variant) bool { return v.Precision > 0 }) {
		text.WriteString("at most ")
	} else if len(s.variants) > mostSurveyed {
		text.WriteString("about ")
	}
	spent := cost.Of(s.meter.Elapsed())
	fmt.Fprintf(&text, "%s paths to run, in about %s on %s (%s)", commas(load.pathsLeft), cost.Roughly(spent+wait),
		english.Plural(s.options.Workers, "worker", ""), s.kernel.Name)
	if spent > cost.Second {
		fmt.Fprintf(&text, ", of which %s went on setting up", cost.Roughly(spent))
	}
	if load.budgetLeft > cost.Second && s.shard.Count == 0 {
		more := s.wait(workload{costLeft: load.budgetLeft})
		fmt.Fprintf(&text, "; up to %s more where a verdict needs it", cost.Roughly(more))
	}
	s.meter.Note("%s", &text)
	const worthNaming = 2 // per cent
	if percent := 100 * load.largestCost / (load.costLeft + load.otherCost); wait > longRun && percent >= worthNaming {
		s.meter.Note("the largest part (%.0f%%) is %s", percent, describeCost(load.largest))
	}
}

// expectMore adds a later stage to the forecast.
func (s *session) expectMore(work *store.Work, stage plan.Stage) {
	var load workload
	load.add(work, work.Plan.Ranges(stage), 1)
	s.meter.Expect(load.costLeft)
	if load.pathsLeft > 0 && !s.experiment.Swept {
		s.meter.Note("a verdict needs %s more paths, in about %s", commas(load.pathsLeft), cost.Roughly(s.wait(load)))
	}
}

// wait returns the time that a workload takes on the session's workers.
func (s *session) wait(load workload) float64 {
	simulation := load.costLeft
	if s.kernel.Name == "portable" {
		simulation *= portableSlowdown
	}
	return (simulation + load.otherCost) / float64(min(s.options.Workers, runtime.NumCPU()))
}

// describeCost says why a range is costly, and what costs less.
func describeCost(paths plan.Range) string {
	spec, prefix := paths.Job.Spec, plan.Prefix(paths.Job.Cell.Variant.Name)
	if spec.Floor {
		return fmt.Sprintf("%sthe floor of %s at α = %.3g, since θ converges slowly (its decay rate is %.3g); "+
			"`floor: false` skips it", prefix, spec.Process, spec.Alpha, spec.System.DecayRate)
	}
	count, steps := commas(float64(paths.Paths())), commas(float64(spec.Mesh.Length()))
	transitions := commas(float64(len(spec.System.Source.Outcomes)))
	return fmt.Sprintf("%s%s at α = %.3g: %s paths of %s steps, with %d features and %s transitions; "+
		"fewer paths, a shorter horizon or larger stepsizes cost less",
		prefix, spec.Process, spec.Alpha, count, steps, spec.System.Width, transitions)
}

func commas(count float64) string { return humanize.Commaf(math.Round(count)) }
