package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tdsde/tdsde/model"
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
	name := fmt.Sprintf("experiment %d: %s", i, text)
	ctx, cancel := context.WithTimeout(ctx, longestRun)
	defer cancel()
	var progress strings.Builder
	began := time.Now()
	r, err := trial{name: name, text: text, progress: &progress}.run(ctx)
	took := time.Since(began).Seconds()
	forecast := announcedSeconds(progress.String())
	givenUp := errors.Is(err, context.DeadlineExceeded)
	t.count(keepsForecast, took <= 3*forecast+1, fmt.Sprintf("%.1f s for %.1f s", took, forecast), name)
	t.count(finishes, !givenUp, forecast, name)
	if givenUp {
		return nil
	}
	if err != nil {
		return err
	}

	var summary strings.Builder
	if err := report.Summary(&summary, r.Set); err != nil {
		return err
	}
	if hasNonNumber(r.Set) || nonNumber.MatchString(summary.String()) {
		t.fault("NaN or Inf is shown in %s", name)
	}
	t.findRefutations(r)
	t.countSelfCheck(checkAgrees, r)
	t.countLastMeans(r.Moments)
	for _, w := range r.WeakErrors {
		t.countCover(errorsCover, w.Low, w.High, w.Exact)
	}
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

// hasNonNumber looks through every cell of the tables. JSON refuses such a number, and shows one that is in a text.
func hasNonNumber(set *tables.Set) bool {
	text, err := json.Marshal(set)
	return err != nil || nonNumber.Match(text)
}

// countLastMeans counts how many of the recursion's last means have an error bar, and how many of those hold the
// exact value.
func (t *tally) countLastMeans(moments []tables.Moment) {
	for i, m := range moments {
		isLast := i+1 == len(moments) || moments[i+1].Step < m.Step
		if !isLast || m.Process != model.TD.String() || m.Mean == nil {
			continue
		}
		paths := "under 100 paths: "
		if m.Paths >= 100 {
			paths = "100 paths or more: "
		}
		t.count(paths+hasErrorBar, m.Stderr != nil)
		if m.Stderr == nil || m.Exact == nil {
			continue
		}
		if rounding := 1e-9*math.Abs(*m.Exact) + 1e-13; *m.Stderr > rounding {
			t.countCover(paths+"a mean's interval holds the exact one", m.Low, m.High, m.Exact)
		}
	}
}
