package problem

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// identify returns a short value for each key that makes the system what it is. Stored results are known by these.
func identify(s *model.System, setup model.Setup) map[string]string {
	p := s.Source.Problem
	column := func(numbers ...func(o model.Outcome) float64) string {
		return digest(func(add func(float64)) {
			for _, o := range p.Outcomes {
				for _, number := range numbers {
					add(number(o))
				}
			}
		})
	}
	discount := 0.0
	for _, o := range p.Outcomes {
		discount = max(discount, o.Discount)
	}
	identity := map[string]string{
		"problem.transitions": column(
			func(o model.Outcome) float64 { return float64(o.From) },
			func(o model.Outcome) float64 { return float64(o.To) },
			func(o model.Outcome) float64 { return o.Probability }),
		"problem.rewards":      column(func(o model.Outcome) float64 { return o.Reward }),
		"problem.reward_noise": "none",
		"problem.discount":     document.FormatNumber(discount),
		"initial":              "zero",
		"start":                "stationary",
	}
	if slices.ContainsFunc(p.Outcomes, func(o model.Outcome) bool { return o.RewardStd > 0 }) {
		stds := column(func(o model.Outcome) float64 { return o.RewardStd })
		identity["problem.reward_noise"] = p.Noise.String() + " " + stds
	}
	if slices.ContainsFunc(p.Outcomes, func(o model.Outcome) bool { return o.Discount < discount }) {
		identity["problem.terminal"] = column(func(o model.Outcome) float64 { return o.Discount / discount })
	}
	if p.OffPolicy {
		identity["problem.behavior"] = column(func(o model.Outcome) float64 { return o.Ratio })
	}
	if p.Recursion != nil {
		B := mat.DenseCopyOf(p.Recursion.B)
		identity["problem.updates"] = summarize(slices.Concat(s.Update.Rows.RawMatrix().Data, B.RawMatrix().Data))
		if p.Recursion.ByOutcome {
			identity["problem.updates"] += " " + column(func(o model.Outcome) float64 { return float64(o.Update) })
		}
	} else {
		identity["problem.features"] = summarize(mat.DenseCopyOf(s.Source.UserFeatures).RawMatrix().Data)
	}
	identifyMethod(identity, s)
	if p.Labels != nil {
		identity["problem.labels"] = document.ShortHash([]byte(document.FlowList(p.Labels, document.Quote)))
	}
	if setup.AtFixedPoint {
		identity["initial"] = "fixed-point"
	} else if slices.ContainsFunc(setup.Initial, func(x float64) bool { return x != 0 }) {
		identity["initial"] = summarize(setup.Initial)
	}
	if setup.Start != nil {
		identity["start"] = summarize(setup.Start)
	}
	return identity
}

// identifyMethod adds the keys in which a system differs from the paper's TD(0).
func identifyMethod(identity map[string]string, s *model.System) {
	if s.Algorithm != (algorithm.TD{}) {
		identity["algorithm"] = s.Algorithm.String()
	}
	if s.Sampling != (model.Sampling{}) {
		identity["sampling"] = s.Sampling.String()
	}
	if s.Iterate != model.Last {
		identity["iterate"], identity["average_from"] = s.Iterate.String(), document.FormatNumber(s.AverageFrom)
	}
	if !s.Schedule.Constant() {
		identity["schedule"] = s.Schedule.String()
	}
}

// summarize spells out a few numbers, and hashes many.
func summarize(numbers []float64) string {
	if len(numbers) <= 4 {
		return document.FlowList(numbers, document.FormatNumber)
	}
	return digest(func(add func(float64)) {
		for _, x := range numbers {
			add(x)
		}
	})
}

// digest hashes the numbers that produce hands it.
func digest(produce func(add func(float64))) string {
	hash := sha256.New()
	w := bufio.NewWriter(hash)
	produce(func(x float64) {
		bits := math.Float64bits(x + 0)                                             // −0 is 0
		_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), bits)) // a hash takes every write
	})
	_ = w.Flush()
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
