package problem

import (
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/features"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// A family is a kind of features whose number one parameter sets.
type family struct {
	kind, size string
	extra      int      // how many more features there are than size says
	options    []string // its other parameters
	build      func(n *node, states, size int) (*mat.Dense, error)
}

var families = []family{
	{kind: "aggregate", size: "groups", build: aggregate},
	{kind: "polynomial", size: "degree", extra: 1, build: func(_ *node, states, degree int) (*mat.Dense, error) {
		return features.Polynomial(states, degree), nil
	}},
	{kind: "fourier", size: "order", extra: 1, build: func(_ *node, states, order int) (*mat.Dense, error) {
		return features.Fourier(states, order), nil
	}},
	{kind: "rbf", size: "centers", options: []string{"width"}, build: rbf},
	{kind: "random", size: "dimension", options: []string{"seed"}, build: randomFeatures},
}

func aggregate(n *node, states, groups int) (*mat.Dense, error) {
	if groups > states {
		return nil, n.Errorf("%d states cannot fill %d groups; use fewer groups", states, groups)
	}
	return features.Aggregate(states, groups), nil
}

func rbf(n *node, states, centers int) (*mat.Dense, error) {
	spacing := 1 / float64(max(1, centers-1))
	width, err := document.Optional(n.Get("width"), spacing, (*node).Positive)
	if err != nil {
		return nil, err
	}
	return features.RBF(states, centers, width), nil
}

func randomFeatures(n *node, states, dimension int) (*mat.Dense, error) {
	seed, err := document.Optional(n.Get("seed"), 1, (*node).Seed)
	return features.Random(states, dimension, seed), err
}

func (b *builder) readFeatures() error {
	n := b.n.Get("features")
	switch {
	case n == nil && b.preset != nil && b.preset.Features != nil:
		return b.placePreset(b.n, b.preset.Features)
	case n == nil:
		b.implied["problem.features"] = "tabular"
		return nil
	case n.IsMap() && !b.env.HasAll(n.Keys) && n.NamedFile() == nil, n.IsWord():
		return b.readFamily(n.Expanded("problem.features"))
	}
	var err error
	b.problem.Features, err = readMatrix(b, n, b.env.PerState(), func(m *load.Matrix) (*mat.Dense, error) {
		features, err := b.env.ByState(m)
		if err == nil && len(m.ColLabels) == features.RawMatrix().Cols {
			b.featureNames = m.ColLabels
		}
		return features, err
	})
	return err
}

// place takes rows as the features of the given states.
func (b *builder) place(rows *mat.Dense, states []int) {
	_, d := rows.Dims()
	b.problem.Features = mat.NewDense(b.env.N, d, nil)
	for i, state := range states {
		b.problem.Features.SetRow(state, rows.RawRowView(i))
	}
}

func (b *builder) placePreset(n *node, rows *mat.Dense) error {
	if _, d := rows.Dims(); d > load.MaxFeatures {
		return n.Errorf("there would be %d features and the limit is %d; use fewer states", d, load.MaxFeatures)
	}
	own := load.NewStates(b.env.N, nil)
	for _, state := range b.preset.Terminal {
		own.Terminal[state] = true
	}
	b.place(rows, own.Live())
	return nil
}

func (b *builder) readFamily(n *node) error {
	var named map[string]func() *mat.Dense
	if b.preset != nil {
		named = b.preset.NamedFeatures
	}
	var kinds []string
	for _, f := range families {
		kinds = append(kinds, f.kind)
	}
	kinds = slices.Concat(kinds, []string{"tabular"}, slices.Sorted(maps.Keys(named)))
	kind := n.Get("kind")
	if kind == nil {
		// groups: 10 can only be aggregation.
		hasOwnSize := func(f family) bool { return f.size != "dimension" && n.Get(f.size) != nil }
		if i := slices.IndexFunc(families, hasOwnSize); i >= 0 {
			return b.buildFamily(n, families[i])
		}
		return n.Errorf("the features have no kind; add one of %s", strings.Join(kinds, ", "))
	}
	i, err := kind.Choice("kind of features", kinds...)
	if err != nil {
		return err
	}
	if i < len(families) {
		return b.buildFamily(n, families[i])
	}
	if err := n.Only("kind"); err != nil || kind.Text == "tabular" {
		return err
	}
	return b.placePreset(n, named[kind.Text]())
}

// buildFamily takes the size from the family's own parameter, or from dimension.
func (b *builder) buildFamily(n *node, f family) error {
	keys := slices.Compact(append([]string{"kind", f.size, "dimension"}, f.options...))
	if err := n.Only(keys...); err != nil {
		return err
	}
	given, dimension := n.Get(f.size), n.Get("dimension")
	extra := f.extra // features beyond the number that is given
	switch {
	case given == nil && dimension == nil:
		return n.Errorf("%s features need a size; write {kind: %[1]s, %s: 3} or the like", f.kind, f.size)
	case given == nil:
		given, extra = dimension, 0
	case dimension != nil && dimension != given:
		return dimension.Errorf("%s sets the size too; keep one of them", f.size)
	}
	count, err := given.Count(float64(1-extra), float64(load.MaxFeatures-extra))
	if err != nil {
		return err
	}
	states := b.env.InLine()
	rows, err := f.build(n, len(states), count+extra-f.extra)
	if err == nil {
		b.place(rows, states)
	}
	return err
}
