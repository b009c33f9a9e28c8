package experiment

import (
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/features"
	"github.com/tdsde/tdsde/model/load"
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
		return nil, n.errorf("%d states cannot fill %d groups; use fewer groups", states, groups)
	}
	return features.Aggregate(states, groups), nil
}

func rbf(n *node, states, centers int) (_ *mat.Dense, err error) {
	width := 1 / float64(max(1, centers-1))
	if given := n.get("width"); given != nil {
		width, err = given.positive()
	}
	if err != nil {
		return nil, err
	}
	return features.RBF(states, centers, width), nil
}

func randomFeatures(n *node, states, dimension int) (_ *mat.Dense, err error) {
	seed := uint64(1)
	if given := n.get("seed"); given != nil {
		seed, err = given.seed()
	}
	return features.Random(states, dimension, seed), err
}

func (b *builder) readFeatures() error {
	n := b.n.get("features")
	switch {
	case n == nil && b.preset != nil && b.preset.Features != nil:
		return b.placePreset(b.n, b.preset.Features)
	case n == nil:
		b.implied["problem.features"] = "tabular"
		return nil
	case n.kind == mapping && !b.process.HasAll(n.keys) && n.namedFile() == nil, n.isWord():
		return b.readFamily(n.expanded("problem.features"))
	}
	var err error
	b.problem.Features, err = readMatrix(b, n, b.process.PerState(), func(m *load.Matrix) (*mat.Dense, error) {
		features, err := b.process.ByState(m)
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
	b.problem.Features = mat.NewDense(b.process.N, d, nil)
	for i, state := range states {
		b.problem.Features.SetRow(state, rows.RawRowView(i))
	}
}

func (b *builder) placePreset(n *node, rows *mat.Dense) error {
	if _, d := rows.Dims(); d > load.MaxFeatures {
		return n.errorf("there would be %d features and the limit is %d; use fewer states", d, load.MaxFeatures)
	}
	own := load.NewStates(b.process.N, nil)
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
	kind := n.get("kind")
	if kind == nil {
		// groups: 10 can only be aggregation.
		if i := slices.IndexFunc(families, func(f family) bool { return f.size != "dimension" && n.get(f.size) != nil }); i >= 0 {
			return b.buildFamily(n, families[i])
		}
		return n.errorf("the features have no kind; add one of %s", strings.Join(kinds, ", "))
	}
	i, err := kind.choice("kind of features", kinds...)
	if err != nil {
		return err
	}
	if i < len(families) {
		return b.buildFamily(n, families[i])
	}
	if err := n.only("kind"); err != nil || kind.text == "tabular" {
		return err
	}
	return b.placePreset(n, named[kind.text]())
}

// buildFamily takes the size from the family's own parameter, or from dimension.
func (b *builder) buildFamily(n *node, f family) error {
	if err := n.only(slices.Compact(slices.Concat([]string{"kind", f.size, "dimension"}, f.options))...); err != nil {
		return err
	}
	given, dimension, extra := n.get(f.size), n.get("dimension"), f.extra
	switch {
	case given == nil && dimension == nil:
		return n.errorf("%s features need a size; write {kind: %[1]s, %s: 3} or the like", f.kind, f.size)
	case given == nil:
		given, extra = dimension, 0
	case dimension != nil && dimension != given:
		return dimension.errorf("%s sets the size too; keep one of them", f.size)
	}
	count, err := given.count(float64(1-extra), float64(load.MaxFeatures-extra))
	if err != nil {
		return err
	}
	states := b.process.InLine()
	rows, err := f.build(n, len(states), count+extra-f.extra)
	if err == nil {
		b.place(rows, states)
	}
	return err
}
