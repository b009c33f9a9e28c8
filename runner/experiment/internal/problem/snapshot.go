package problem

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// A snapshot is a problem built in Go, as the results keep it for a rerun.
type snapshot struct {
	States    int
	Labels    []string
	Outcomes  []model.Outcome
	Features  [][]float64
	Noise     model.RewardNoise
	OffPolicy bool `json:",omitempty"`
	// A and B are those of a recursion.
	A         [][][]float64 `json:",omitempty"`
	B         [][]float64   `json:",omitempty"`
	ByOutcome bool          `json:",omitempty"`
}

func snapshotOf(p *model.Problem) snapshot {
	saved := snapshot{States: p.States, Labels: p.Labels, Outcomes: p.Outcomes, Noise: p.Noise, OffPolicy: p.OffPolicy}
	saved.Features = rowsOf(p.Features)
	if p.Recursion != nil {
		saved.B, saved.ByOutcome = rowsOf(p.Recursion.B), p.Recursion.ByOutcome
		for _, A := range p.Recursion.A {
			saved.A = append(saved.A, rowsOf(A))
		}
	}
	return saved
}

func (saved snapshot) problem() (p model.Problem, err error) {
	p = model.Problem{
		States: saved.States, Labels: saved.Labels, Outcomes: saved.Outcomes,
		Noise: saved.Noise, OffPolicy: saved.OffPolicy,
	}
	dense := func(rows [][]float64) *mat.Dense {
		m, fault := denseOf(rows)
		err = cmp.Or(err, fault)
		return m
	}
	p.Features = dense(saved.Features)
	if saved.B != nil {
		p.Recursion = &model.Recursion{B: dense(saved.B), ByOutcome: saved.ByOutcome}
		for _, rows := range saved.A {
			p.Recursion.A = append(p.Recursion.A, dense(rows))
		}
	}
	if err != nil {
		return p, err
	}
	return p, checkProblem(&p)
}

func rowsOf(m *mat.Dense) (rows [][]float64) {
	for i := 0; m != nil && i < m.RawMatrix().Rows; i++ {
		rows = append(rows, m.RawRowView(i))
	}
	return rows
}

// denseOf returns nil for no rows.
func denseOf(rows [][]float64) (*mat.Dense, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	d := len(rows[0])
	for _, row := range rows {
		if len(row) != d || d == 0 || d > load.MaxFeatures {
			return nil, fmt.Errorf("a row has %d coordinates; give each the same number, from 1 to %d",
				len(row), load.MaxFeatures)
		}
	}
	return mat.NewDense(len(rows), d, slices.Concat(rows...)), nil
}

// WithSnapshot makes p the problem of an experiment. It is read back as a rerun
// would read it, so the two cannot differ, and later changes to p change nothing.
func WithSnapshot(root *node, p *model.Problem) (*node, error) {
	if given := root.Get("problem"); given != nil {
		return nil, given.Errorf("the problem is given in Go too; remove this key")
	}
	if err := checkProblem(p); err != nil {
		return nil, fmt.Errorf("the problem: %w", err)
	}
	data, err := json.Marshal(snapshotOf(p))
	if err != nil {
		return nil, fmt.Errorf("the problem: %w", err)
	}
	file := &node{From: root.From, Key: "problem.snapshot", Text: "problem", Stored: document.NewFile(data, ".json")}
	return root.With(file.Key, file)
}

func checkProblem(p *model.Problem) error {
	if p.States > load.MaxStates || len(p.Outcomes) > load.MaxTransitions {
		return fmt.Errorf("it has %d states and %d transitions, and the limits are %d and %d; merge states",
			p.States, len(p.Outcomes), load.MaxStates, load.MaxTransitions)
	}
	// Several closed classes are no fault yet: the start may choose among them.
	if _, err := p.Recurrent(nil); err != nil && closedClasses(err) == nil {
		return err
	}
	return nil
}

func (b *builder) readSnapshot(n *node) error {
	if err := b.n.Only("snapshot"); err != nil {
		return err
	}
	if n.Stored == nil {
		_, in, err := b.open(n)
		if err != nil {
			return err
		}
		n.Stored = document.NewFile(in.Data, ".json")
	}
	var saved snapshot
	err := json.Unmarshal(n.Stored.Data, &saved)
	if err != nil {
		return n.Errorf("%s is not a snapshot (%w); name the file that a run wrote under inputs", n.Text, err)
	}
	b.problem, err = saved.problem()
	if err != nil {
		return n.Wrap(err)
	}
	b.env = &load.Environment{States: load.NewStates(saved.States, saved.Labels)}
	for s := range b.env.Terminal {
		b.env.Terminal[s] = true
	}
	for _, o := range saved.Outcomes {
		b.env.Terminal[o.From] = false
	}
	return nil
}
