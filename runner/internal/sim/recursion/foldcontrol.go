package recursion

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/vec"
)

// The control variate needs Σ Hₑx̄ over the transitions of each run that is drawn. x̄ changes with every stretch, and a
// table of all the runs would take too long to remake so often. A table of their halves is far smaller, so a draw
// adds up two of its entries. An entry has a column for the sum of the terms, and one for each draw of reward noise.

// locateHalves tells each fold where its runs' halves lie in that table.
func (f *folds) locateHalves() {
	tableStart := 0
	for i, level := range f.levels {
		half := f.levels[max(0, i-1)] // a single step is its own first half, and the empty run its second
		entrySize := (1 + half.draws) * f.width
		level.placesFrom = tableStart
		for _, halves := range level.halves { // within foldBytes, a table of halves has under 50,000 numbers
			level.places = append(level.places, vec.Pair{uint16(halves[0] * entrySize), uint16(halves[1] * entrySize)})
		}
		if i > 0 { // the first two folds share the table of single steps
			tableStart += (len(half.next) + 1) * entrySize
		}
	}
}

// controlMaps returns the table of every fold that serves as halves, each followed by an empty run.
// Each number is given as a map of x̄, with one coefficient for each of its coordinates.
func (f *folds) controlMaps() []float64 {
	columnSize := f.width * (f.system.D + 1)
	entrySize := (1 + f.levels[0].draws) * columnSize
	entries := f.singleStepControls(columnSize, entrySize)
	all := entries
	for _, level := range f.levels[1:max(1, len(f.levels)-1)] {
		doubledSize := 2*entrySize - columnSize // the halves' sums of terms add up, and their draws stay apart
		doubled := make([]float64, (len(level.halves)+1)*doubledSize)
		for run, halves := range level.halves {
			first, second := entries[halves[0]*entrySize:][:entrySize], entries[halves[1]*entrySize:][:entrySize]
			both := doubled[run*doubledSize:]
			copy(both, first)
			floats.Add(both[:columnSize], second[:columnSize])
			copy(both[entrySize:], second[columnSize:])
		}
		entries, entrySize = doubled, doubledSize
		all = append(all, entries...)
	}
	return all
}

// singleStepControls returns the entries of the single transitions.
func (f *folds) singleStepControls(columnSize, entrySize int) []float64 {
	s, u := f.system, f.system.Update
	entries := make([]float64, (len(u.Transitions)+1)*entrySize)
	for e := range u.Transitions {
		for _, term := range u.Terms {
			direction := make([]float64, s.D)
			u.AddParts(direction, 1, term.Write, e, nil)
			for i, weight := range direction {
				at := e*entrySize + i*(s.D+1)
				addCoefficient(entries[at:], weight, u, term, e)
				if u.Noisy() {
					entries[at+columnSize] += weight * term.NoiseAt(e) * noiseScale(s)
				}
			}
		}
	}
	return entries
}
