package sheet

import (
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// FindChoices returns the column in which words name choices, such as actions, or −1. Of several it takes the last.
func (s *Sheet) FindChoices(isChoice func(label string) bool) int {
	rows := s.head
	if !s.table.Declared && len(rows) > 1 {
		rows = rows[1:] // the first may be a header of the choices, above their probabilities
	}
	_, extent := bounds(s.head)
	for j := extent - 1; j >= s.table.Index; j-- {
		cells := column(rows, j)
		isNamed := func(c cell.Cell) bool { return c.IsWord() && isChoice(c.Label()) }
		isOther := func(c cell.Cell) bool { return c.IsValue() || s.want.IsState(c.Label()) && !isNamed(c) }
		if each.Count(cells, isNamed) > each.Count(cells, isOther) {
			return j
		}
	}
	return -1
}

// Choices reads the choice that column j holds in each row, and a block of no numbers with the rows' labels.
// The header may be nil, and the rows then begin with the first choice.
func (s *Sheet) Choices(h *Header, j int, isChoice func(label string) bool) (*Block, []string, error) {
	header, start := s.declaredHeader(), 0
	if !s.table.Declared {
		start = slices.IndexFunc(s.head, func(r row) bool {
			if h != nil {
				return r.line > h.Line
			}
			namesChoice := r.at(j).IsWord() && isChoice(r.at(j).Label())
			lacksChoice := r.width > j && !r.at(j).IsFilled() // as a terminal state may
			isNoHeader := r.line > s.head[0].line || lacksChoice
			return namesChoice || isNoHeader && s.want.IsState(r.first.Label())
		})
	}
	if start < 0 || start == len(s.head) {
		return nil, nil, fault.At(0, "there is a header and nothing below it; add a line for each state")
	}
	if start > 0 {
		header = &s.head[start-1]
	}
	key := s.choicesKey(header, s.head[start:], j)
	b := &Block{Cols: 1}
	var choices []string
	err := s.visitRows(0, func(r row) error {
		isOutside := r.line < s.head[start].line || r.filled == 0
		if isOutside && !s.table.Declared {
			return nil
		}
		label, choice := kept(r.at(key)).Label(), kept(r.at(j)).Label()
		if key >= 0 && !s.want.IsState(label) && !isChoice(choice) {
			s.Notef(r.line, "this line names no state and no action, and was left out")
			return nil
		}
		if key >= 0 {
			b.RowLabels = append(b.RowLabels, label)
			b.RowLabelsFrom = s.columnName(header, key)
		}
		choices = append(choices, choice)
		b.Lines = append(b.Lines, r.line)
		b.Rows++
		if b.Rows > s.want.MaxRows {
			return s.tooTall()
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return b, choices, s.checkLabels(b)
}

// choicesKey returns the column of labels beside the choices in column j, or −1, and names the others.
func (s *Sheet) choicesKey(header *row, rows []row, j int) int {
	key, best := -1, -1
	var others []int // the columns that hold anything
	_, extent := bounds(s.head)
	for other := range extent {
		if other != j && slices.ContainsFunc(column(rows, other), cell.Cell.IsFilled) {
			others = append(others, other)
		}
	}
	namesState := func(c cell.Cell) bool { return c.IsWord() && s.want.IsState(c.Label()) }
	for _, other := range others {
		evidence := each.Count(column(rows, other), namesState)
		if header.headsLabels(other) && !IsFrameIndex(header.heading(other)) {
			evidence++
		}
		mayLabel := other < j || evidence > 0
		if mayLabel && evidence >= best {
			key, best = other, evidence
		}
	}
	for _, other := range others {
		isSpareIndex := other == 0 && IsFrameIndex(header.heading(other))
		if other != key && !isSpareIndex {
			s.Notef(0, "%s was left out, since %s names the actions",
				s.columnName(header, other), s.columnName(header, j))
		}
	}
	return key
}
