package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// longestRun is when a run is given up. Paths that are asked for outright can take any time.
const longestRun = 30 * time.Second

const (
	finishes      = "a run finishes within half a minute"
	keepsForecast = "a run takes at most three times its forecast, plus a second"
	hasErrorBar   = "a simulated mean has an error bar"
)

// selfCheck runs an experiment that is drawn from the whole cross product of the keys.
func selfCheck(ctx context.Context, seed uint64, i int, t *tally) error {
	text := randomExperiment(seed, i)
	name := experimentName(i, text)
	e, err := experiment.Parse(text)
	if err != nil {
		return fmt.Errorf("%w in %s", err, name)
	}
	ctx, cancel := context.WithTimeout(ctx, longestRun)
	defer cancel()
	var progress strings.Builder
	began := time.Now()
	set, err := runner.Run(ctx, e, runner.Options{Workers: 1, Progress: &progress})
	took, forecast := time.Since(began).Seconds(), announcedSeconds(progress.String())
	t.count(keepsForecast, took <= 3*forecast+1, fmt.Sprintf("%.1f s for %.1f s", took, forecast), name)
	t.count(finishes, !errors.Is(err, context.DeadlineExceeded), forecast, name)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%w in %s", err, name)
	}

	if p := set.Problems[0]; p.CheckCount > 0 {
		t.count(checkAgrees, p.CheckWorst != nil && *p.CheckWorst <= *p.CheckLimit, p.CheckWhere, name)
	}
	for _, r := range set.Rates {
		if process, _ := diffusion.Named(r.Model); !process.Model().Rival && r.Verdict == string(estimators.Inconsistent) {
			t.fault("%s is refuted on %s, %s, with order %.2f in %s", r.Model, r.Test, r.Source, *r.Order, name)
		}
	}
	var summary strings.Builder
	if err := report.Summary(&summary, set); err != nil {
		return err
	}
	if hasNonNumber(reflect.ValueOf(set)) || nonNumber.MatchString(summary.String()) {
		t.fault("NaN or Inf is shown in %s", name)
	}
	t.countMeans(set)
	return nil
}

var (
	announcement = regexp.MustCompile(`in about ([\d.]+) (s|min)`)
	nonNumber    = regexp.MustCompile(`NaN|\bInf\b`)
)

// announcedSeconds adds up the first forecast and those of the later stages.
func announcedSeconds(progress string) (total float64) {
	for _, match := range announcement.FindAllStringSubmatch(progress, -1) {
		amount, _ := strconv.ParseFloat(match[1], 64)
		total += amount * map[string]float64{"s": 1, "min": 60}[match[2]]
	}
	return total
}

// hasNonNumber looks through every cell of the tables.
func hasNonNumber(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Float64:
		return math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)
	case reflect.String:
		return nonNumber.MatchString(v.String())
	case reflect.Pointer:
		return !v.IsNil() && hasNonNumber(v.Elem())
	case reflect.Slice:
		for _, row := range v.Seq2() {
			if hasNonNumber(row) {
				return true
			}
		}
	case reflect.Struct:
		for _, cell := range v.Fields() {
			if hasNonNumber(cell) {
				return true
			}
		}
	default:
	}
	return false
}

// countMeans counts how many of the recursion's last means have an error bar, and how many of those hold the exact value.
func (t *tally) countMeans(set *tables.Set) {
	for i, m := range set.Moments {
		isLast := i+1 == len(set.Moments) || set.Moments[i+1].Step < m.Step
		if !isLast || m.Process != model.TD.String() || m.Mean == nil {
			continue
		}
		paths := "under 100 paths: "
		if m.Paths >= 100 {
			paths = "100 paths or more: "
		}
		t.tick(paths+hasErrorBar, m.Stderr != nil)
		// An error bar of 0 leaves only rounding to compare.
		if m.Stderr != nil && m.Exact != nil && *m.Stderr > 1e-9*math.Abs(*m.Exact)+1e-13 {
			t.tick(paths+"a mean's interval holds the exact one", *m.Low <= *m.Exact && *m.Exact <= *m.High)
		}
	}
	for _, w := range set.WeakErrors {
		if w.Low != nil && w.High != nil && w.Exact != nil {
			t.tick(errorsCover, *w.Low <= *w.Exact && *w.Exact <= *w.High)
		}
	}
}
