package problem

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/model/presets"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// A builder assembles one problem from the keys under problem.
type builder struct {
	*Reader
	n       *node               // the value of problem
	preset  *presets.Definition // or nil
	env     *load.Environment
	problem model.Problem
	// featureNames are the headings of the features, if they have any.
	featureNames []string

	implied  map[string]string // the defaults that were taken, by key
	inputs   []Input
	warnings []string
}

func (b *builder) build() error {
	if n := b.n.Get("snapshot"); n != nil {
		return b.readSnapshot(n)
	}
	steps := []func() error{b.readPreset, b.readChain, b.readPolicies, b.readRestart}
	if b.n.Get("updates") != nil {
		steps = append(steps, b.readUpdates)
	} else {
		steps = append(steps, b.readRewards, b.readNoise, b.readFeatures, b.readDiscount)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) warn(n *node, format string, args ...any) {
	b.warnings = append(b.warnings, n.Warning(format, args...))
}

// FindPreset returns the one that n names.
func FindPreset(n *node) (presets.Info, error) {
	return document.Choose(n, "preset", presets.List(), func(info presets.Info) string { return info.Name })
}

func (b *builder) readPreset() error {
	n := b.n.Get("preset")
	if n == nil {
		return b.n.Only(document.ProblemKeys...)
	}
	info, err := FindPreset(n)
	if err != nil {
		return err
	}
	keys, values := slices.Clone(document.ProblemKeys), map[string]float64{}
	for _, p := range info.Parameters {
		keys = append(keys, p.Name)
		values[p.Name], err = readParameter(b.n.Get(p.Name), p)
		if err != nil {
			return err
		}
		if p.Default != 0 { // so that a parameter which adds nothing changes no stored experiment
			b.implied["problem."+p.Name] = document.FormatNumber(values[p.Name])
		}
	}
	if seed := b.n.Get("seed"); seed != nil && !slices.Contains(keys, "seed") {
		return seed.Errorf("%s is one problem, and is not drawn at random; for other problems take garnet, "+
			"and for other paths put seed at the top level", info.Name)
	}
	if err := b.n.Only(keys...); err != nil {
		return err
	}
	b.preset, err = info.Build(values)
	return n.Wrap(err)
}

func readParameter(n *node, p presets.Parameter) (float64, error) {
	switch {
	case n == nil:
		return p.Default, nil
	case p.Whole:
		count, err := n.Count(p.Min, p.Max)
		return float64(count), err
	}
	return n.Between(p.Min, p.Max)
}

func (b *builder) readChain() (err error) {
	gymnasium, transitions := b.n.Get("gymnasium"), b.n.Get("transitions")
	if other := transitions.Or(b.n.Get("preset")); gymnasium != nil && other != nil {
		return other.Errorf("problem.gymnasium gives the chain too; keep one of them")
	}
	n := gymnasium.Or(transitions)
	switch {
	case n != nil:
		b.env, err = readMatrix(b, n, load.Transitions(), func(m *load.Matrix) (*load.Environment, error) {
			if n == gymnasium && m.Restart == nil {
				return nil, n.Errorf("this is not a Gymnasium model; %s", load.GymnasiumForm)
			}
			return b.chain(n, m)
		})
	case b.preset != nil:
		b.env, err = b.chain(b.n, b.preset.Transitions)
	default:
		return b.n.Errorf("no chain is given; set transitions, preset or gymnasium")
	}
	if err != nil || b.preset == nil {
		return err
	}
	if !b.env.HasRewards {
		for i, o := range b.env.Outcomes {
			b.env.Outcomes[i].Reward = b.preset.Reward(o.From, o.To)
		}
	}
	b.env.HasRewards = true
	b.env.Restart = b.preset.Restart
	return nil
}

// chain returns the environment of the transitions that n gave, with its terminal states, and rows that sum to 1.
func (b *builder) chain(n *node, m *load.Matrix) (*load.Environment, error) {
	p, err := load.Chain(m)
	if err != nil {
		return nil, err
	}
	if b.preset != nil && p.N != b.preset.Transitions.Rows {
		return nil, n.Errorf("there are %d states, and the preset has %d; "+
			"remove problem.preset, or problem.transitions", p.N, b.preset.Transitions.Rows)
	}
	counts, err := b.counts()
	if err := cmp.Or(err, b.readTerminal(p.States)); err != nil {
		return nil, err
	}
	return p, p.Normalize(counts)
}

// counts reports whether the rows of a chain may have any sum.
func (b *builder) counts() (bool, error) {
	return document.Optional(b.n.Get("normalize"), false, (*node).Boolean)
}

func (b *builder) readDiscount() (err error) {
	discount := 0.0
	switch n := b.n.Get("discount"); {
	case n != nil:
		discount, err = n.Between(0, 1)
	case b.preset != nil:
		discount = b.preset.Discount
	default:
		err = b.n.Errorf("there is no discount; add one from 0 to 1, such as discount: 0.9")
	}
	if err != nil {
		return err
	}
	b.implied["problem.discount"] = document.FormatNumber(discount)
	return b.join(discount)
}

// join completes the problem with the outcomes of its continuing chain.
func (b *builder) join(discount float64) (err error) {
	b.problem.States, b.problem.Labels = b.env.N, b.env.Labels
	b.problem.OffPolicy = b.env.OffPolicy
	b.problem.Outcomes, err = b.env.Join(discount)
	return err
}
