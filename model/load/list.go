package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/sheet"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// columnNames lists what a column of a list may be called, the usual name first.
var columnNames = map[string][]string{
	"from":        {"from", "from_state", "state_from", "current_state", "idstatefrom", "source", "state", "s"},
	"to":          {"to", "to_state", "state_to", "idstateto", "target", "next_state", "next", "s'"},
	"action":      {"action", "actions", "action_id", "action_name", "idaction", "choice", "decision", "a"},
	"probability": {"probability", "probabilities", "prob", "p", "count", "weight"},
	"reward":      {"reward", "rewards"},
	"done":        {"done", "dones", "is_done", "terminated", "terminal", "terminals", "is_terminal"},
	"std":         {"std", "reward_std"},
}

// remedies are for the columns that a user may expect to change the problem.
var remedies = map[string]string{
	"std":        "; give problem.reward_noise",
	"reward_std": "; give problem.reward_noise",
	"discount":   "; give problem.discount and, where it is 0, problem.terminal and problem.restart",
}

// findColumn returns the place of a column in a header, or −1.
func findColumn(header []string, column string) int {
	for _, name := range columnNames[column] {
		if i := slices.IndexFunc(header, func(text string) bool { return cell.Heading(text) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

// isListHeader tells the header of a list from that of a matrix, whose states may
// have names like "source" and "target".
func (e Expect) isListHeader(header []string) bool {
	if findColumn(header, "from") < 0 {
		return false
	}
	if to := findColumn(header, "to"); to >= 0 {
		return findColumn(header, e.column) >= 0 || cell.Heading(header[to]) == "to"
	}
	action := findColumn(header, "action")
	return e.actions != nil && action >= 0 && cell.Heading(header[action]) != "a"
}

// withLevels settles an index of several levels. Those of a series are a list's columns if they are named so, or
// if it holds transitions. Otherwise they make one label, as the row and column of a grid do.
func (e Expect) withLevels(t *table.Table) *table.Table {
	if isSeries := len(t.Header) == t.Index+1; isSeries && e.column != "" {
		series := *t
		series.Header = append(slices.Clone(t.Header[:t.Index]), e.column)
		if e.want.Square && !e.isListHeader(series.Header) && t.Index <= 3 {
			series.Header = slices.Concat([]string{"from", "action"}[:t.Index-1], []string{"to", e.column})
		}
		if e.isListHeader(series.Header) {
			return &series
		}
	}
	if e.isListHeader(t.Header) {
		return t
	}
	return t.WithOneIndex()
}

// A listReader builds a matrix from transitions, one a line.
type listReader struct {
	m           *Matrix
	sheet       *sheet.Sheet
	blankIsZero bool
	// The places in a line of what becomes an entry's row, column and so on; −1 where there is none.
	row, col, layer, value, reward, done int

	rows, cols, layers map[string]int32 // by label
}

func (m *Matrix) readList(s *sheet.Sheet, header *sheet.Header, expect Expect) error {
	if expect.column == "" {
		return m.errorf(header.Line, "a list of transitions will not do here; "+
			"give a row for each state, as text or .npy")
	}
	find := func(column string) int { return findColumn(header.Names, column) }
	l := &listReader{
		m: m, sheet: s, blankIsZero: expect.want.BlankIsZero,
		row: find("from"), col: find("to"), layer: find("action"), value: find(expect.column), reward: -1, done: -1,
		rows: map[string]int32{}, cols: map[string]int32{}, layers: map[string]int32{},
	}
	m.ByAction = l.col < 0
	if m.ByAction {
		l.col, l.layer = l.layer, -1
	}
	if expect.want.Square {
		l.reward, l.done = find("reward"), find("done")
	}
	if l.value < 0 {
		return m.errorf(header.Line, "there is no column %q among %s; a list needs the columns from, to and %[1]s",
			expect.column, cell.SomeOf(header.Names))
	}
	read := []int{l.row, l.layer, l.col, l.value, l.reward, l.done}
	if err := l.checkHeader(header, read, expect); err != nil {
		return err
	}
	err := s.Records(header, slices.Max(read)+1, l.add)
	if err == nil && len(m.Entries) == 0 {
		return m.errorf(0, "the list has a header and no transitions; add a line for each")
	}
	return err
}

// checkHeader notes the columns that are read, and names those that are not.
func (l *listReader) checkHeader(header *sheet.Header, read []int, expect Expect) error {
	m := l.m
	inColumns := "the next state"
	if m.ByAction {
		inColumns = "the action"
	}
	for i, role := range []string{"the state", "the action", inColumns, expect.column, "reward", "done"} {
		if read[i] >= 0 {
			m.List = append(m.List, fmt.Sprintf("%s in %s", role, Excerpt(header.Names[read[i]])))
		}
	}
	for i, name := range header.Names {
		heading := cell.Heading(name)
		isRepeat := func(other int) bool { return other >= 0 && cell.Heading(header.Names[other]) == heading }
		isSpareIndex := i < l.row && sheet.IsFrameIndex(name)
		switch {
		case slices.Contains(read, i), !header.Filled[i], isSpareIndex:
		case slices.ContainsFunc(read, isRepeat):
			return m.errorf(header.Line, "two columns are called %s; keep one", Excerpt(name))
		case header.Booleans[i] && expect.want.Square:
			return m.errorf(header.Line, "the column %s holds true and false, which may change the problem; "+
				"if it marks the transitions that end an episode, make it the one column done, and if not, remove it",
				Excerpt(name))
		default:
			m.notef(header.Line, "the column %s was left out%s", Excerpt(name), remedies[heading])
		}
	}
	return nil
}

// isNoTransition reports whether a line is one of totals, of units or of words, or gives a state that has no action.
func (l *listReader) isNoTransition(cells []cell.Cell) bool {
	from, to := cells[l.row], cells[l.col]
	value := cells[l.value]
	lacksAction := l.layer >= 0 && cells[l.layer].Kind == cell.Blank
	if to.Kind == cell.Blank {
		return sheet.IsTotal(from.Label()) || value.Kind == cell.Blank || lacksAction
	}
	if len(l.m.Entries) == 0 && value.Kind == cell.Word && !slices.ContainsFunc(cells, cell.Cell.IsValue) {
		return !cell.BeginsLikeNumber(strings.Trim(value.Text, "-–")) // units, unless it is a mistyped number
	}
	return lacksAction && from.Label() == to.Label()
}

func (l *listReader) add(line int, cells []cell.Cell) error {
	m := l.m
	if l.isNoTransition(cells) {
		l.sheet.Notef(line, "the line that begins with %s gives no transition, and was left out",
			Excerpt(cells[l.row].Label()))
		return nil
	}
	value, err := cells[l.value].Value(l.blankIsZero)
	row, rowErr := intern(l.rows, &m.RowLabels, cells[l.row])
	col, colErr := intern(l.cols, &m.ColLabels, cells[l.col])
	if err = cmp.Or(rowErr, colErr, err, l.addOthers(cells)); err != nil {
		return m.errorf(line, "in transition %d, %v", len(m.Entries)+1, err)
	}
	m.Entries = append(m.Entries, Entry{Row: row, Col: col, Value: value})
	m.entryLines = append(m.entryLines, int32(line))
	m.Rows, m.Cols = len(m.RowLabels), len(m.ColLabels)
	m.Layers = len(m.LayerLabels)
	if len(m.Lines) < m.Rows {
		m.Lines = append(m.Lines, line)
	}
	return m.checkSize()
}

// addOthers stores a line's action, its reward and whether it is done.
func (l *listReader) addOthers(cells []cell.Cell) error {
	m := l.m
	var layerErr, rewardErr error
	if l.layer >= 0 {
		var layer int32
		layer, layerErr = intern(l.layers, &m.LayerLabels, cells[l.layer])
		m.Layer = append(m.Layer, layer)
	}
	if l.reward >= 0 {
		var reward float64
		reward, rewardErr = cells[l.reward].Value(false)
		m.Rewards = append(m.Rewards, reward)
	}
	if l.done >= 0 {
		done := cells[l.done]
		isZeroOrOne := done.Number == 0 || done.Number == 1
		if !done.IsValue() || !isZeroOrOne {
			neither := fmt.Errorf("%s is neither true nor false; write True, False, 1 or 0", Excerpt(done.Label()))
			return cmp.Or(done.Fault, neither)
		}
		m.Done = append(m.Done, done.Number == 1)
	}
	return cmp.Or(layerErr, rewardErr)
}

// intern returns the place of a cell's label among labels, to which it is added if it is new.
func intern(index map[string]int32, labels *[]string, c cell.Cell) (int32, error) {
	label := c.Label()
	key := norm.NFC.String(label) // é may be one character or two
	if i, ok := index[key]; ok {
		return i, nil
	}
	if label == "" && c.Fault == nil {
		return 0, errors.New("a state or the action is missing; fill it in, and unmerge any merged cells")
	}
	i := int32(len(*labels))
	index[strings.Clone(key)] = i // copies, which do not hold the whole line in memory
	*labels = append(*labels, strings.Clone(label))
	return i, c.LabelFault()
}
