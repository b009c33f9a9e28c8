package tables

import (
	"fmt"
	"slices"
	"strings"
)

// A Selection is some tables, named as their files are, and some variants. Nil stands for all.
type Selection struct {
	Tables   []string // such as "weak_error"
	Variants []string
	// Trajectory picks from the longest table, whose other rows a Reader then never holds all at once.
	Trajectory func(*Trajectory) bool
}

// A Source is a set of tables, on disk (a Reader) or in memory (a Set).
type Source interface {
	// Select returns the metadata and the selected rows. The other tables are nil. It is safe for concurrent use.
	Select(Selection) (*Set, error)
}

func (s Selection) check() error {
	for _, name := range s.Tables {
		if !slices.Contains(FileNames(), name+fileExtension) {
			return fmt.Errorf("there is no table %q", name)
		}
	}
	return nil
}

func (s Selection) includes(t table) bool {
	return s.Tables == nil || slices.Contains(s.Tables, strings.TrimSuffix(t.fileName(), fileExtension))
}

// A filter is the part of a Selection that chooses rows.
type filter struct {
	variants   []string // sorted
	trajectory func(*Trajectory) bool
}

func (s Selection) filter() filter {
	sorted := slices.Clone(s.Variants)
	slices.Sort(sorted)
	return filter{sorted, s.Trajectory}
}

func (f filter) has(variant string) bool { return f.hasBetween(variant, variant) }

func (f filter) hasBetween(first, last string) bool {
	if f.variants == nil {
		return true
	}
	i, _ := slices.BinarySearch(f.variants, first)
	return i < len(f.variants) && f.variants[i] <= last
}

// testOf returns the filter's test for a row of type T, or nil if all pass.
func testOf[T any](f filter) func(*T) bool {
	own, _ := any(f.trajectory).(func(*T) bool)
	if f.variants == nil {
		return own
	}
	return func(row *T) bool { return f.has(variantOf(row)) && (own == nil || own(row)) }
}

// Select returns a copy of the selected rows.
func (s *Set) Select(selection Selection) (*Set, error) {
	if err := selection.check(); err != nil {
		return nil, err
	}
	selected := &Set{Metadata: s.Metadata}
	selected.take(s, selection)
	return selected, nil
}

// Append adds the rows of other after those of s.
func (s *Set) Append(other *Set) { s.take(other, Selection{}) }

func (s *Set) take(other *Set, selection Selection) {
	sources, chosen := other.tables(), selection.filter()
	for i, t := range s.tables() {
		if selection.includes(t) && sources[i].present() {
			t.take(sources[i], chosen)
		}
	}
}

func (t rowsOf[T]) take(other table, chosen filter) {
	*t.rows = appendPassing(*t.rows, other.slice().([]T), testOf[T](chosen))
}

// appendPassing never returns nil, which would mean that there is no table.
func appendPassing[T any](rows, more []T, passes func(*T) bool) []T {
	if rows == nil {
		rows = []T{}
	}
	if passes == nil {
		return append(rows, more...)
	}
	from := 0 // rows that pass mostly lie together, and are appended together
	for i := range more {
		if !passes(&more[i]) {
			rows = append(rows, more[from:i]...)
			from = i + 1
		}
	}
	return append(rows, more[from:]...)
}

// Sort puts the rows in the order of the files, and refuses what a Writer would.
func (s *Set) Sort() error {
	all := s.tables()
	return inParallel(len(all), func(i int) error {
		if _, err := all[i].prepare(); err != nil {
			return fmt.Errorf("%s: %w", all[i].fileName(), err)
		}
		return nil
	})
}
