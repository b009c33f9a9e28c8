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
}

// A Source is a set of tables, on disk (a Reader) or in memory (a Set).
type Source interface {
	// Select returns the metadata and the selected rows. The other tables are nil.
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

// variants is a sorted list of names, or nil for all.
type variants []string

func (s Selection) variants() variants {
	sorted := slices.Clone(s.Variants)
	slices.Sort(sorted)
	return sorted
}

func (v variants) has(name string) bool { return v.anyBetween(name, name) }

func (v variants) anyBetween(first, last string) bool {
	i, _ := slices.BinarySearch(v, first)
	return v == nil || i < len(v) && v[i] <= last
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
	sources, chosen := other.tables(), selection.variants()
	for i, t := range s.tables() {
		if selection.includes(t) && sources[i].present() {
			t.take(sources[i], chosen)
		}
	}
}

func (t rowsOf[T]) take(other table, chosen variants) {
	*t.rows = appendChosen(*t.rows, other.slice().([]T), chosen)
}

// appendChosen never returns nil, which would mean that there is no table.
func appendChosen[T any](rows, more []T, chosen variants) []T {
	if rows == nil {
		rows = []T{}
	}
	if chosen == nil {
		return append(rows, more...)
	}
	for i := range more {
		if chosen.has(variantOf(&more[i])) {
			rows = append(rows, more[i])
		}
	}
	return rows
}

// Sort puts the rows in the order of the files, and refuses what a Writer would.
func (s *Set) Sort() error {
	all := s.tables()
	return inParallel(len(all), concurrentTables, func(i int) error {
		if _, err := all[i].prepare(); err != nil {
			return fmt.Errorf("%s: %w", all[i].fileName(), err)
		}
		return nil
	})
}
