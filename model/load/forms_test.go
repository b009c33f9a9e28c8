package load

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A form is one way to save a matrix as text.
type form struct {
	delimiter, corner, title, newline               string
	rowLabels, header, short, quoted                bool
	blanks, commas, percent, trailing, gaps, margin bool
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomForm(random *rand.Rand) form {
	often := func() bool { return random.IntN(2) == 0 }
	seldom := func() bool { return random.IntN(5) == 0 }
	f := form{
		delimiter: pick(random, ",", ", ", ";", "\t", " ", "   "), newline: pick(random, "\n", "\r\n", "\r"),
		corner:    pick(random, "", "from", "state"),
		title:     pick(random, "", "", "# 3 states, 2024", "Exported from the model of 12 March 2024 by the lab"),
		rowLabels: often(), header: often(), quoted: seldom(), percent: seldom(), trailing: seldom(), gaps: seldom(),
	}
	if spaces := strings.TrimSpace(f.delimiter) == "" && f.delimiter != "\t"; spaces {
		f.short = f.rowLabels && f.corner == ""
	} else {
		f.blanks, f.margin = seldom(), random.IntN(25) == 0
	}
	f.commas = seldom() && (f.quoted || !strings.Contains(f.delimiter, ","))
	return f
}

func (f form) number(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if f.percent {
		text = strconv.FormatFloat(100*x, 'f', -1, 64) + "%"
	}
	if f.commas {
		text = strings.ReplaceAll(text, ".", ",")
	}
	if x == 0 && f.blanks {
		return ""
	}
	return text
}

func (f form) write(rows [][]float64, rowLabels, colLabels []string) string {
	var lines [][]string
	if f.header {
		if lines = append(lines, colLabels); f.rowLabels && !f.short {
			lines[0] = append([]string{f.corner}, colLabels...)
		}
	}
	for i, row := range rows {
		var cells []string
		if f.rowLabels {
			cells = append(cells, rowLabels[i])
		}
		for _, x := range row {
			cells = append(cells, f.number(x))
		}
		lines = append(lines, cells)
	}
	text := f.title + f.newline
	for _, cells := range lines {
		if cells = slices.Clone(cells); f.quoted {
			for j := range cells {
				cells[j] = `"` + cells[j] + `"`
			}
		}
		if f.margin {
			text += f.delimiter
		}
		if text += strings.Join(cells, f.delimiter); f.trailing {
			text += f.delimiter
		}
		if text += f.newline; f.gaps {
			text += f.newline
		}
	}
	return text
}

func randomLabels(random *rand.Rand, n int) []string {
	return pick(random,
		[]string{"low", "mid", "high", "top", "out"}, []string{"0", "1", "2", "3", "4"},
		[]string{"1", "2", "3", "4", "5"}, []string{"10", "30", "20", "70", "40"})[:n]
}

// randomChain returns rows in eighths, with a cycle through all the states.
func randomChain(random *rand.Rand, n int) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = make([]float64, n)
		rows[i][(i+1)%n] = 0.125
		for range 7 {
			rows[i][random.IntN(1+random.IntN(n))] += 0.125
		}
	}
	return rows
}

func permuted[T any](items []T, order []int) []T {
	result := make([]T, len(items))
	for i, j := range order {
		result[i] = items[j]
	}
	return result
}

func TestEveryFormGivesTheSameChain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range forms() {
		n, f := 2+random.IntN(4), randomForm(random)
		want, labels, order := randomChain(random, n), randomLabels(random, n), sequence(n)
		if f.header && f.rowLabels && random.IntN(2) == 0 {
			order = random.Perm(n)
		}
		var saved [][]float64
		for _, row := range want {
			saved = append(saved, permuted(row, order))
		}
		text := f.write(saved, labels, permuted(labels, order))
		if !f.header && !f.rowLabels {
			labels = nil
		}
		p, err := readChain(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := dense(p); fmt.Sprint(got) != fmt.Sprint(want) || !slices.Equal(p.Labels, labels) {
			t.Errorf("%q: got %v %v, want %v %v", text, p.Labels, got, labels, want)
		}
	}
}

func TestEveryFormGivesTheSameFeatures(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range forms() {
		n, d, f := 3+random.IntN(3), 1+random.IntN(3), randomForm(random)
		labels, order := randomLabels(random, n), sequence(n)
		f.blanks = false // among features a blank is a missing value
		want := make([][]float64, n)
		for i := range want {
			for j := range d {
				want[i] = append(want[i], pick(random, 0, 1, 0.25, -1.5, 2.75))
				if i%d == j || j == 0 && i >= d {
					want[i][j] = 0.5 // no row or column is all blanks
				}
			}
		}
		if _, err := strconv.Atoi(labels[0]); err == nil && (!f.header || f.short) {
			f.rowLabels, f.short = false, false // nothing tells such labels from a feature
		}
		if d == 1 && !f.rowLabels {
			f.commas, f.title = false, "" // nor one column with decimal commas from two, nor its title from its header
		}
		if f.rowLabels {
			order = random.Perm(n)
		}
		text := f.write(permuted(want, order), permuted(labels, order),
			pick(random, []string{"x", "y", "z"}, []string{"0", "1", "2"})[:d])
		got, err := readByState(NewStates(n, labels), text)
		if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestOnlyFeaturesBecomeFeatures(t *testing.T) {
	words, numbers := NewStates(3, []string{"low", "mid", "high"}), NewStates(3, nil)
	for text, states := range map[string]*States{
		",state,a,b\n0,high,3,9\n1,low,1,1\n2,mid,2,4\n":          words,
		"Unnamed: 0,a,b,name\n0,1,1,low\n1,2,4,mid\n2,3,9,high\n": words,
		",state,a,b\n0,2,3,9\n1,0,1,1\n2,1,2,4\n":                 numbers,
		"a,b,state\n3,9,2\n1,1,0\n2,4,1\n":                        numbers,
		",a,State,b\n,1,0,1\n,2,1,4\n,3,2,9\n":                    numbers,
		"state,2020,2021\n2,3,9\n0,1,1\n1,2,4\n":                  numbers,
		"s,s^2\n1,1\n2,4\n3,9\n":                                  numbers,
	} {
		if got, err := readByState(states, text); err != nil || fmt.Sprint(got) != "[[1 1] [2 4] [3 9]]" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func forms() int {
	if testing.Short() {
		return 60
	}
	return 600
}

// Tables of a few telling cells reach corners of the layouts that random bytes do not.
func TestNoTableOfOddCellsPanics(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	for range forms() {
		var lines []string
		delimiter, width := pick(random, ",", ";", " ", "\t"), 1+random.IntN(4)
		for range 1 + random.IntN(5) {
			cells := make([]string, width+random.IntN(5)/4)
			for j := range cells {
				cells[j] = pick(random, "", "", "0", "1", "1", "2", "0.5", "0,5", "a", "b", "state", "from", "to",
					"All", "nan", "#", "#b", `"1"`, "action", "p")
			}
			lines = append(lines, strings.Join(cells, delimiter))
		}
		checkAnyText(t, strings.Join(lines, "\n"))
	}
}

func TestNoOddJSONPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var value func(depth int) string
	value = func(depth int) string {
		if random.IntN(4) >= depth {
			return pick(random, "0", "1", "1", "0.5", "null", `"a"`, `"b"`, "true", "[]", "{}")
		}
		keys := pick(random, []string{"a", "b", "c"}, []string{"0", "1", "2"}, []string{"from", "to", "p"},
			[]string{"data", "index", "columns"}, []string{"state", "action", ""}, nil, nil)
		var items []string
		for i := range 1 + random.IntN(3) {
			if items = append(items, value(depth-1)); keys != nil {
				items[i] = strconv.Quote(keys[i]) + ":" + items[i]
			}
		}
		if keys == nil {
			return "[" + strings.Join(items, ",") + "]"
		}
		return "{" + strings.Join(items, ",") + "}"
	}
	for range forms() {
		checkAnyText(t, value(4))
	}
}
