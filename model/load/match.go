package load

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// An axis is the rows, the columns or the layers of a matrix.
type axis struct {
	side   string
	count  int
	labels []string
	from   string // where those stand
	role   *role
}

// A role is what an axis was taken for.
type role struct {
	noun       string
	byPosition bool
}

func (m *Matrix) rows() axis { return axis{"row", m.Rows, m.RowLabels, m.RowLabelsFrom, &m.roles.row} }

func (m *Matrix) columns() axis {
	return axis{"column", m.Cols, m.ColLabels, m.ColLabelsFrom, &m.roles.column}
}

func (m *Matrix) layers() axis { return axis{"layer", m.Layers, m.LayerLabels, "name", &m.roles.layer} }

// name names one place along the axis in a message.
func (a axis) name(i int) string {
	if a.labels == nil {
		return fmt.Sprintf("%s %d (from 0)", a.side, i)
	}
	return a.side + " " + Excerpt(a.labels[i])
}

// match returns the name that each place along an axis of m stands for. Labels are matched by name. Position
// counts where there are none, or they only count the places; the axis then has all the names, or just those needed.
func (n *Names) match(m *Matrix, a axis, needed []int) ([]int, error) {
	*a.role = role{noun: n.noun}
	hasAll := a.count == n.N
	// One counts from 0, and the other from 1.
	countDifferently := hasAll && cell.CountsUp(a.labels) && cell.CountsUp(n.Labels) && !n.HasAll(a.labels)
	switch numbers := fromOne(a.labels); {
	case a.labels == nil:
	case m.isList():
		return n.matchByName(m, a)
	case n.Labels == nil && len(numbers) == n.N:
		return numbers, nil
	case countDifferently:
	case slices.ContainsFunc(a.labels, n.has), m.Sparse && !hasAll:
		return n.matchByName(m, a)
	case !isCounter(a.labels):
		return nil, m.errorf(0, "the %s labels (%s) are not the %ss'; "+
			"%s, so use those or, if the order is theirs, none", a.side, cell.SomeOf(a.labels), n.noun, n.choices())
	}
	return n.matchByPosition(m, a, needed)
}

func (n *Names) matchByName(m *Matrix, a axis) ([]int, error) {
	places, seen := make([]int, a.count), make([]bool, n.N)
	for i, label := range a.labels {
		line := m.HeaderLine
		if a.side == "row" {
			line = m.Line(i)
		}
		place, err := n.Find(label)
		if err != nil {
			return nil, m.errorf(line, "%v", err)
		}
		if seen[place] && !m.isList() {
			return nil, m.errorf(line, "%s %s has two %ss; keep one", n.noun, n.Name(place), a.side)
		}
		places[i], seen[place] = place, true
	}
	return places, nil
}

func (n *Names) matchByPosition(m *Matrix, a axis, needed []int) ([]int, error) {
	places := needed
	if a.count == n.N {
		places = sequence(n.N)
	}
	if a.count != len(places) {
		return nil, m.wrongShape("there are %d %ss, so give %[1]d %[3]ss", n.N, n.noun, a.side)
	}
	a.role.byPosition = true
	switch {
	case a.labels != nil:
		m.warnf("the %s labels (%s) are not those of the %ss, so they are matched by position",
			a.side, cell.SomeOf(a.labels), n.noun)
	case n.unordered:
		m.warnf("the %ss have no labels, so they follow the keys of the transitions' map as it was saved (%s)",
			a.side, cell.SomeOf(n.Labels))
	case n.Labels == nil:
	case n.isOutOfOrder(needed), n.isOutOfOrder(places):
		m.warnf("the %ss have no labels, so they follow the %ss as the transitions order them (%s), not by number",
			a.side, n.noun, cell.SomeOf(n.Labels))
	}
	return places, nil
}

// isOutOfOrder reports whether some of the names, which are in order, have numbers that are not.
func (n *Names) isOutOfOrder(some []int) bool {
	serials := cell.Integers(serialNumbers(each.Map(some, n.Label)))
	return !slices.IsSorted(serials) || !slices.IsSorted(n.byNumber(some))
}

var numberedLabel = regexp.MustCompile(`^(\D*)0*(\d+)(\D*)$`)

// serialNumbers returns the numbers of labels that differ in nothing else, as V1 … Vn do; or else nil.
func serialNumbers(labels []string) (numbers []string) {
	var first []string
	for i, label := range labels {
		parts := numberedLabel.FindStringSubmatch(label)
		if i == 0 {
			first = parts
		}
		if parts == nil || parts[1] != first[1] || parts[3] != first[3] {
			return nil
		}
		numbers = append(numbers, parts[2])
	}
	return numbers
}

// isCounter reports whether labels only count their places, as 1 … n and V1 … Vn do.
func isCounter(labels []string) bool { return cell.CountsUp(serialNumbers(labels)) }

// fromOne returns each label less one, if the labels are 1 … n in some order.
func fromOne(labels []string) []int {
	numbers := each.Map(cell.Integers(labels), func(number int) int { return number - 1 })
	if !slices.Equal(slices.Sorted(slices.Values(numbers)), sequence(len(labels))) {
		return nil
	}
	return numbers
}

// Coordinates returns the n numbers of a single row or column. If its labels are the coordinates' names, or
// must be, they go by those. Names may be nil.
func (m *Matrix) Coordinates(n int, names []string, mustName bool) ([]float64, error) {
	if !m.isPlain() || !Vector(n).want.Fits(m.Rows, m.Cols) {
		return nil, m.wrongShape("give a list of %d, one for each feature", n)
	}
	along := m.rows()
	if m.Rows < n {
		along = m.columns()
	}
	coordinates := newNames("coordinate", n, names)
	areUnnamed := names == nil || isCounter(names)
	switch {
	case along.labels == nil, mustName, coordinates.HasAll(along.labels):
	case isCounter(along.labels), n == 1:
		along.labels = nil
	case areUnnamed && serialNumbers(along.labels) == nil:
		m.warnf("the features have no names, so its labels (%s) are matched by position", cell.SomeOf(along.labels))
		along.labels = nil
	}
	*along.role = role{"coordinate", true}
	places := sequence(n)
	var err error
	if along.labels != nil {
		places, err = coordinates.match(m, along, places)
	}
	values := make([]float64, n)
	for i := 0; i < len(m.Entries) && err == nil; i++ {
		e := m.Entries[i]
		values[places[e.Row+e.Col]] = e.Value // one of which is 0
		err = m.checkFinite(i)
	}
	return values, err
}
