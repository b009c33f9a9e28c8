package experiment

import (
	"encoding/json"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
)

// A snapshot is a problem built in Go, as the results keep it for a rerun.
type snapshot struct {
	States   int
	Labels   []string
	Outcomes []model.Outcome
	Features [][]float64
	Noise    model.RewardNoise
}

// withSnapshot makes p the problem of an experiment. It is read back as a rerun
// would read it, so the two cannot differ, and later changes to p change nothing.
func withSnapshot(root *node, p *model.Problem) (*node, error) {
	if given := root.get("problem"); given != nil {
		return nil, given.errorf("the problem is given in Go too; remove this key")
	}
	if err := checkProblem(p); err != nil {
		return nil, fmt.Errorf("the problem: %w", err)
	}
	saved := snapshot{States: p.States, Labels: p.Labels, Outcomes: p.Outcomes, Noise: p.Noise}
	for s := 0; p.Features != nil && s < p.States; s++ {
		saved.Features = append(saved.Features, p.Features.RawRowView(s))
	}
	data, err := json.Marshal(saved)
	if err != nil {
		return nil, fmt.Errorf("the problem: %w", err)
	}
	file := &node{from: root.from, key: "problem.snapshot", text: "problem", stored: newInput(data)}
	return root.with([]string{"problem", "snapshot"}, file)
}

func checkProblem(p *model.Problem) error {
	if p.States > load.MaxStates || len(p.Outcomes) > load.MaxTransitions {
		return fmt.Errorf("it has %d states and %d transitions, and the limits are %d and %d; merge states", p.States, len(p.Outcomes), load.MaxStates, load.MaxTransitions)
	}
	// Several closed classes are no fault yet: the start may choose among them.
	if _, err := p.Recurrent(nil); err != nil && closedClasses(err) == nil {
		return err
	}
	return nil
}

func (b *builder) readSnapshot(n *node) error {
	if err := b.n.only("snapshot"); err != nil {
		return err
	}
	path, data, err := b.open(n)
	if err != nil {
		return err
	}
	var saved snapshot
	if err := json.Unmarshal(data, &saved); err != nil {
		return n.errorf("%s is not a snapshot (%w); name the file that a run wrote under inputs", path, err)
	}
	b.problem = model.Problem{States: saved.States, Labels: saved.Labels, Outcomes: saved.Outcomes, Noise: saved.Noise}
	if len(saved.Features) > 0 {
		var values []float64
		d := len(saved.Features[0])
		for _, row := range saved.Features {
			if values = append(values, row...); len(row) != d || d == 0 || d > load.MaxFeatures {
				return n.errorf("a state has %d features; give each the same number, from 1 to %d", len(row), load.MaxFeatures)
			}
		}
		b.problem.Features = mat.NewDense(len(saved.Features), d, values)
	}
	if err := checkProblem(&b.problem); err != nil {
		return n.errorf("%w", err)
	}
	b.process = &load.Process{States: load.NewStates(saved.States, saved.Labels)}
	for s := range b.process.Terminal {
		b.process.Terminal[s] = true
	}
	for _, o := range saved.Outcomes {
		b.process.Terminal[o.From] = false
	}
	return nil
}
