package load

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// columnNames lists what a column of a list may be called, the usual name first.
var columnNames = map[string][]string{
	"from":        {"from", "from_state", "source", "state", "s"},
	"to":          {"to", "to_state", "target", "next_state", "next", "s'"},
	"action":      {"action", "actions", "action_id", "action_name", "choice", "decision", "a"},
	"probability": {"probability", "probabilities", "prob", "p", "count", "weight"},
	"reward":      {"reward", "rewards"},
	"done":        {"done", "terminated"},
	"std":         {"std", "reward_std"},
}

// unreadColumns are those that a user may expect to change the problem, each with what does.
var unreadColumns = map[string]string{
	"reward_std": "give problem.reward_noise",
	"discount":   "give problem.discount and, where it is 0, problem.terminal and problem.restart",
	"terminal":   "call it done if it marks the transitions that end an episode",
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
	from, to, action := findColumn(header, "from"), findColumn(header, "to"), findColumn(header, "action")
	if to < 0 {
		return from >= 0 && e.byAction && action >= 0 && cell.Heading(header[action]) != "a"
	}
	return from >= 0 && (findColumn(header, e.column) >= 0 || cell.Heading(header[to]) == "to")
}

// A list builds a matrix from transitions, one a line.
type list struct {
	m      *Matrix
	expect Expect
	mark   cell.Mark
	limit  int
	// The places in a line of what becomes an entry's row, column and so on; −1 where there is none.
	row, col, layer, value, reward, done int

	rows, cols, layers map[string]int32
}

func newList(m *Matrix, header []string, line int, expect Expect, mark cell.Mark) (*list, error) {
	if expect.column == "" {
		return nil, m.errorf(line, "a list of transitions will not do here; give a row for each state, as text or .npy")
	}
	l := &list{
		m: m, expect: expect, mark: mark, limit: min(expect.table.MaxEntries, MaxTransitions),
		row: findColumn(header, "from"), col: findColumn(header, "to"), layer: findColumn(header, "action"),
		value: findColumn(header, expect.column), reward: -1, done: -1,
		rows: map[string]int32{}, cols: map[string]int32{}, layers: map[string]int32{},
	}
	m.List, m.ByAction = true, l.col < 0 && l.layer >= 0 && expect.byAction
	if m.ByAction {
		l.col, l.layer = l.layer, -1
	}
	if expect.table.Square {
		l.reward, l.done = findColumn(header, "reward"), findColumn(header, "done")
	}
	return l, l.checkHeader(header, line)
}

func (l *list) checkHeader(header []string, line int) error {
	m, column := l.m, l.expect.column
	isChoice := m.ByAction && column == "probability" // each line names the action of a state
	for i, missing := range []bool{l.row < 0, l.col < 0, l.value < 0 && !isChoice} {
		if missing {
			return m.errorf(line, "there is no column %q among %s; a list needs the columns from, to and %s",
				[]string{"from", "to", column}[i], someOf(header), column)
		}
	}
	for i, text := range header {
		sameHeading := func(other string) bool { return cell.Heading(other) == cell.Heading(text) }
		if l.reads(i) && slices.ContainsFunc(header[i+1:], sameHeading) {
			return m.errorf(line, "two columns are called %s; keep one", Excerpt(text))
		}
		if remedy, matters := unreadColumns[cell.Heading(text)]; matters && l.expect.table.Square {
			m.warnf(line, "the column %s is not read; %s", Excerpt(text), remedy)
		}
	}
	return nil
}

func (l *list) reads(column int) bool {
	return slices.Contains([]int{l.row, l.col, l.layer, l.value, l.reward, l.done}, column)
}

// width returns how many cells a line needs.
func (l *list) width() int { return 1 + max(l.row, l.col, l.layer, l.value, l.reward, l.done) }

func (l *list) add(line int, cells []string) error {
	m := l.m
	if len(m.Entries) == l.limit {
		return m.tooManyEntries(l.limit)
	}
	if m.ByAction && l.value < 0 && cells[l.col] == "" {
		return nil // a state with no action, which had better be terminal
	}
	if cells[l.row] == "" || cells[l.col] == "" || l.layer >= 0 && cells[l.layer] == "" {
		return m.errorf(line, "transition %d lacks a state or its action; fill it in", len(m.Entries)+1)
	}
	value, err := l.readValues(cells)
	if err != nil {
		return m.errorf(line, "%v", err)
	}
	row, col := intern(l.rows, &m.RowLabels, cells[l.row]), intern(l.cols, &m.ColLabels, cells[l.col])
	m.Entries, m.entryLines = append(m.Entries, Entry{row, col, value}), append(m.entryLines, int32(line))
	if l.layer >= 0 {
		m.Layer = append(m.Layer, intern(l.layers, &m.LayerLabels, cells[l.layer]))
	}
	m.Rows, m.Cols, m.Layers = len(m.RowLabels), len(m.ColLabels), len(m.LayerLabels)
	if len(m.Lines) < m.Rows {
		m.Lines = append(m.Lines, line)
	}
	return m.CheckSize()
}

// readValues stores a line's reward and whether it is done, and returns its value.
func (l *list) readValues(cells []string) (float64, error) {
	if l.reward >= 0 {
		reward, err := cell.ValueOrBlank(cells[l.reward], l.mark, false)
		if err != nil {
			return 0, err
		}
		l.m.Rewards = append(l.m.Rewards, reward)
	}
	if l.done >= 0 {
		done, err := cell.Boolean(cells[l.done])
		if err != nil {
			return 0, err
		}
		l.m.Done = append(l.m.Done, done)
	}
	if l.value < 0 {
		return 1, nil
	}
	return cell.ValueOrBlank(cells[l.value], l.mark, l.expect.table.BlankIsZero)
}

// intern returns the place of a label among labels, to which it is added if it is new.
func intern(index map[string]int32, labels *[]string, text string) int32 {
	label := cell.Label(text)
	key := norm.NFC.String(label) // é may be one character or two
	i, ok := index[key]
	if !ok {
		i = int32(len(*labels))
		index[strings.Clone(key)], *labels = i, append(*labels, strings.Clone(label))
	}
	return i
}

func (l *list) finish() error {
	if len(l.m.Entries) == 0 {
		return l.m.errorf(0, "the list has a header and no transitions; add a line for each")
	}
	return nil
}

// A Record is one line of a list that was not read from a table.
type Record struct {
	Line  int
	Cells []string
}

// Fill makes m the list that has these records under a header, such as from, to and probability.
func (m *Matrix) Fill(header []string, records []Record, expect Expect) error {
	l, err := newList(m, header, 0, expect, cell.Point)
	if err != nil {
		return err
	}
	for _, r := range records {
		if err := l.add(r.Line, r.Cells); err != nil {
			return err
		}
	}
	return l.finish()
}
