package load

import (
	"slices"
	"strings"
)

// columnNames lists what a column of a list may be called, the usual name first.
var columnNames = map[string][]string{
	"from":        {"from", "from_state", "source", "state", "s"},
	"to":          {"to", "to_state", "target", "next_state", "next", "s'"},
	"probability": {"probability", "probabilities", "prob", "p", "count", "weight"},
	"reward":      {"reward", "rewards"},
	"std":         {"std", "reward_std"},
}

// unreadColumns are those that a user may expect to change the problem, each with what does.
var unreadColumns = map[string]string{
	"reward_std": "give problem.reward_noise",
	"discount":   "give problem.discount and, where it is 0, problem.terminal and problem.restart",
	"done":       "end episodes with problem.terminal and problem.restart",
	"terminal":   "end episodes with problem.terminal and problem.restart",
	"terminated": "end episodes with problem.terminal and problem.restart",
}

// A list builds a matrix from transitions, one a line.
type list struct {
	m                       *Matrix
	from, to, value, reward int // the columns; reward may be −1
	rows, cols              map[string]int32
	limit                   int
	mark                    decimalMark
}

// findColumn returns the place of a column in a header, or −1.
func findColumn(header []string, column string) int {
	for _, name := range columnNames[column] {
		if i := slices.IndexFunc(header, func(cell string) bool { return columnName(cell) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

var nameSeparators = strings.NewReplacer(" ", "_", "-", "_", ".", "_")

func columnName(cell string) string {
	return nameSeparators.Replace(strings.ToLower(strings.Trim(cell, "# \t")))
}

// isListHeader tells the header of a list from that of a matrix, whose states may
// have names like "source" and "target".
func isListHeader(header []string, expect Expect) bool {
	from, to := findColumn(header, "from"), findColumn(header, "to")
	return from >= 0 && to >= 0 && (findColumn(header, expect.column) >= 0 || columnName(header[to]) == "to")
}

func newList(m *Matrix, header []string, line int, expect Expect, mark decimalMark) (*list, error) {
	if expect.column == "" {
		return nil, m.errorf(line, "a list of transitions will not do here; give a row for each state, as text or .npy")
	}
	l := &list{m: m, reward: -1, rows: map[string]int32{}, cols: map[string]int32{}, limit: min(expect.limit, MaxTransitions), mark: mark}
	names, places := []string{"from", "to", expect.column, "reward"}, []*int{&l.from, &l.to, &l.value}
	if expect.square {
		places = append(places, &l.reward)
	}
	for i, place := range places {
		if *place = findColumn(header, names[i]); *place < 0 && place != &l.reward {
			return nil, m.errorf(line, "there is no column %q among %s; a list needs the columns from, to and %s", names[i], someOf(header), expect.column)
		}
		if *place >= 0 && slices.ContainsFunc(header[*place+1:], func(cell string) bool { return columnName(cell) == columnName(header[*place]) }) {
			return nil, m.errorf(line, "two columns are called %s; keep one", Excerpt(header[*place]))
		}
	}
	for _, cell := range header {
		if remedy, matters := unreadColumns[columnName(cell)]; matters && expect.square {
			m.warnf(line, "the column %s is not read; %s", Excerpt(cell), remedy)
		}
	}
	m.List = true
	return l, nil
}

// width returns how many cells a line needs.
func (l *list) width() int { return 1 + max(l.from, l.to, l.value, l.reward) }

func (l *list) add(line int, cells []string) error {
	m := l.m
	if len(m.Entries) == l.limit {
		return m.tooManyEntries(l.limit)
	}
	if cells[l.from] == "" || cells[l.to] == "" {
		return m.errorf(line, "transition %d lacks its from or to state; fill it in", len(m.Entries)+1)
	}
	value, err := parseCell(cells[l.value], l.mark)
	if err == nil && l.reward >= 0 {
		var reward float64
		reward, err = parseCell(cells[l.reward], l.mark)
		m.Rewards = append(m.Rewards, reward)
		m.noteBlank(line, cells[l.reward])
	}
	if err != nil {
		return m.errorf(line, "%v", err)
	}
	row, col := intern(l.rows, &m.RowLabels, cells[l.from]), intern(l.cols, &m.ColLabels, cells[l.to])
	m.Entries = append(m.Entries, Entry{row, col, value})
	if m.Rows, m.Cols = len(m.RowLabels), len(m.ColLabels); len(m.Lines) < m.Rows {
		m.Lines = append(m.Lines, line)
	}
	return m.CheckSize(m.Rows, m.Cols)
}

func intern(index map[string]int32, labels *[]string, cell string) int32 {
	label := Label(cell)
	i, ok := index[label]
	if !ok {
		label = strings.Clone(label)
		i, index[label], *labels = int32(len(*labels)), int32(len(*labels)), append(*labels, label)
	}
	return i
}

func (l *list) finish() error {
	if len(l.m.Entries) == 0 {
		return l.m.errorf(0, "the list has a header and no transitions; add a line for each")
	}
	return nil
}
