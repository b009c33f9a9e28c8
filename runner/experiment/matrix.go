package experiment

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load"
)

// inlineCells is the largest matrix that the resolved experiment spells out.
const inlineCells = 400

var fileExtension = regexp.MustCompile(`\.[a-zA-Z]{2,}(:.+)?$`)

// read reads a matrix that n holds or names, and keeps the warnings that it will give rise to.
func (b *builder) read(n *node, expect load.Expect) (*load.Matrix, error) {
	return b.readIn(nil, n, expect)
}

// readIn is read, given n's file if that is open already.
func (b *builder) readIn(file *load.File, n *node, expect load.Expect) (*load.Matrix, error) {
	m, err := b.matrix(file, n, expect)
	if err == nil {
		b.warnings = append(b.warnings, func() []string { return m.Warnings })
	}
	return m, err
}

func (b *builder) matrix(file *load.File, n *node, expect load.Expect) (_ *load.Matrix, err error) {
	if !n.isFile() {
		return b.typedMatrix(n, expect)
	}
	if file == nil {
		file, err = b.file(n)
	}
	if err != nil {
		return nil, err
	}
	if !file.HoldsMaps() {
		return file.Matrix(expect)
	}
	tree, err := parseValue(&source{name: file.Name}, "", file.Text)
	if err != nil {
		return nil, err
	}
	return b.typedMatrix(tree, expect)
}

// typedMatrix reads lists and maps, in the form that their first item shows.
func (b *builder) typedMatrix(n *node, expect load.Expect) (*load.Matrix, error) {
	items := n.entries()
	if n.kind == mapping {
		items = n.items
	}
	if len(items) == 0 {
		return nil, n.expectedNumbers()
	}
	first := items[0]
	flat := !slices.ContainsFunc(items, (*node).isCollection)
	switch {
	case flat && b.isPolicy(expect) && (n.kind == mapping || slices.ContainsFunc(items, (*node).isFile)):
		return b.namedActions(n)
	case n.kind == mapping && flat:
		return b.byLabel(n)
	case n.kind == mapping && slices.ContainsFunc(items, func(item *node) bool { return item.kind == mapping }):
		return b.mapOfMaps(n, expect)
	case n.kind == mapping:
		n.ordered = true
		m, err := n.rows(items)
		if err == nil {
			m.RowLabels = load.Labels(n.keys)
		}
		return m, err
	case first.kind == mapping:
		return n.records(expect)
	case first.holdsLists(), first.kind == scalar && fileExtension.MatchString(first.text):
		return b.stack(n, expect)
	}
	m, err := n.rows(items)
	if err != nil || m.Rows*m.Cols <= inlineCells || n.stored != nil {
		return m, err
	}
	data, err := m.NumPy()
	n.stored = newInput(data)
	return m, err
}

func (b *builder) isPolicy(expect load.Expect) bool {
	return b.process != nil && b.process.Actions != nil && expect.Column() == "probability"
}

func (n *node) isCollection() bool { return n.kind == list || n.kind == mapping }

func (n *node) holdsLists() bool {
	return n.kind == list && len(n.items) > 0 && n.items[0].kind == list
}

func (n *node) expectedNumbers() error {
	return n.errorf("expected numbers or the name of a file; write [[0.9, 0.1], [0.2, 0.8]] for a matrix")
}

// newMatrix returns an empty matrix whose faults are reported as n's.
func (n *node) newMatrix() *load.Matrix { return &load.Matrix{Source: n.from.name, Key: n.key} }

// rows reads a list of rows, or a flat list, which is a column.
func (n *node) rows(rows []*node) (*load.Matrix, error) {
	m := n.newMatrix()
	m.Rows, m.Cols = len(rows), len(rows[0].entries())
	for i, row := range rows {
		cells := row.entries()
		if len(cells) != m.Cols || len(cells) == 0 {
			return nil, row.errorf("row %d has %d numbers and row 0 has %d; give every row the same number, at least one", i, len(cells), m.Cols)
		}
		m.Lines = append(m.Lines, row.line)
		for j, cell := range cells {
			value, err := cell.entry()
			if err != nil {
				return nil, err
			}
			m.Add(i, j, value)
		}
	}
	return m, m.CheckSize()
}

// entry reads one number of a matrix.
func (n *node) entry() (float64, error) {
	if n.kind != scalar {
		return 0, n.errorf("expected a number, not %s; a matrix is a list of rows, each a list of numbers", n.describe())
	}
	value, err := n.number()
	if err != nil && len(strings.Fields(n.text)) > 1 {
		err = n.errorf("%s is not a number; put commas between numbers, and brackets around each row", n.describe())
	}
	return value, err
}

// stack reads a list of matrices, typed or in files, as one array.
func (b *builder) stack(n *node, expect load.Expect) (*load.Matrix, error) {
	m := n.newMatrix()
	m.Lines = []int{n.line}
	for _, item := range n.items {
		layer, err := b.matrix(nil, item, expect)
		if err != nil {
			return nil, err
		}
		if err := m.Stack(layer); err != nil {
			return nil, err
		}
	}
	return m, nil
}
