package tables

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"
)

func nameOf(variant int) string { return fmt.Sprintf("problem.a_key_with_a_long_name=%04d", variant) }

// variantSet has rows in no order, with random values and some nulls.
func variantSet(variant, rows int) *Set {
	random := rand.New(rand.NewPCG(uint64(variant), 0))
	name := nameOf(variant)
	set := &Set{
		Problems: []Problem{{Variant: name, Swept: map[string]any{"seed": float64(variant)}}},
		Rates:    []Rate{{Variant: name, Model: "sde"}},
	}
	for k := range int64(rows) {
		row := Moment{
			Variant: name,
			Alpha:   1 / float64(1+k/500),
			Process: []string{"td", "sde"}[k/100%2],
			Step:    k,
			Paths:   64,
		}
		if k%7 > 0 {
			row.Mean, row.Stderr = new(random.Float64()), new(random.Float64())
		}
		set.Moments = append(set.Moments, row)
	}
	return set
}

// sweep writes the variants, batch at a time, and returns them too.
func sweep(t *testing.T, variants, rows, batch int) (dir string, all *Set) {
	t.Helper()
	dir, all = t.TempDir(), new(Set)
	w, err := NewWriter(dir)
	must(t, err)
	defer w.Discard()
	for first := 0; first < variants; first += batch {
		set := new(Set)
		for variant := min(first+batch, variants) - 1; variant >= first; variant-- {
			set.Append(variantSet(variant, rows))
		}
		must(t, w.Add(set))
		all.Append(set)
	}
	must(t, w.Commit(Metadata{}))
	return dir, all
}

func TestBatchesLeaveNoTraceAndSelectionsAreExact(t *testing.T) {
	const variants, rows = 10, rowsPerGroup/8 + 77 // the seventh variant ends in the second row group
	dir, all := sweep(t, variants, rows, 1)
	other, _ := sweep(t, variants, rows, 4)
	if !maps.Equal(contents(t, dir), contents(t, other)) {
		t.Error("other batches gave other bytes")
	}
	r, err := Open(dir)
	must(t, err)
	defer r.Close()
	for _, c := range []struct {
		selection      Selection
		moments, rates int
	}{
		{Selection{}, variants * rows, variants},
		{Selection{Variants: []string{nameOf(7), nameOf(0)}}, 2 * rows, 2},
		{Selection{Variants: []string{"absent"}}, 0, 0},
		{Selection{Tables: []string{"problems", "rates"}, Variants: []string{nameOf(9)}}, 0, 1},
	} {
		got, err := r.Select(c.selection)
		must(t, err)
		want, err := all.Select(c.selection)
		must(t, err)
		if len(got.Moments) != c.moments || len(got.Rates) != c.rates || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v gave %d moments and the rates %+v", c.selection, len(got.Moments), got.Rates)
		}
	}
	_, err = r.Select(Selection{Tables: []string{"rate"}})
	wantError(t, err, `no table "rate"`)

	// Damage to the first row group shows that a selection from the second never reads it.
	damaged := []byte(contents(t, other)["moments.parquet"])
	damaged[1000]++
	must(t, os.WriteFile(filepath.Join(other, "moments.parquet"), damaged, 0o666))
	r, err = Open(other)
	must(t, err)
	defer r.Close()
	_, err = r.Select(Selection{Variants: []string{nameOf(9)}})
	must(t, err)
	_, err = r.Select(Selection{Variants: []string{nameOf(1)}})
	wantError(t, err, "checksum")
}

func TestTrajectoriesComeAndGoInPieces(t *testing.T) {
	whole := variantSet(0, 1)
	for k := range int64(3 * rowsPerBatch) {
		whole.Trajectories = append(whole.Trajectories,
			Trajectory{Variant: nameOf(0), Path: k / 100, I: k % 100, Value: new(float64(k))})
	}
	dir := t.TempDir()
	w, err := NewWriter(dir)
	must(t, err)
	defer w.Discard()
	must(t, w.Add(variantSet(0, 1)))
	for piece := range slices.Chunk(whole.Trajectories, 700) {
		must(t, w.AddTrajectories(piece))
	}
	must(t, w.Commit(Metadata{}))
	if !maps.Equal(contents(t, dir), contents(t, written(t, whole))) {
		t.Error("pieces gave other bytes")
	}

	r, err := Open(dir)
	must(t, err)
	defer r.Close()
	for _, source := range []Source{r, whole} {
		got, err := source.Select(Selection{Trajectory: func(row *Trajectory) bool { return row.I == 80 }})
		must(t, err)
		if len(got.Trajectories) != 30 || *got.Trajectories[29].Value != 2980 || len(got.Moments) != 1 {
			t.Errorf("%T gave %+v", source, got)
		}
	}

	w, err = NewWriter(dir)
	must(t, err)
	defer w.Discard()
	must(t, w.AddTrajectories(whole.Trajectories[1:2]))
	wantError(t, w.AddTrajectories(whole.Trajectories[:1]), "came after")
}

func TestVariantsMustComeInOrder(t *testing.T) {
	for _, second := range []int{0, 1} {
		dir := t.TempDir()
		w, err := NewWriter(dir)
		must(t, err)
		must(t, w.Add(variantSet(1, 1)))
		wantError(t, w.Add(variantSet(second, 1)), "came after")
		wantError(t, w.Commit(Metadata{}), "came after")
		w.Discard()
		if left := contents(t, dir); len(left) > 0 {
			t.Errorf("left %d files", len(left))
		}
	}
}

func TestWritersMemoryIsFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 400,000 rows")
	}
	w, err := NewWriter(t.TempDir())
	must(t, err)
	defer w.Discard()
	variant := 0
	heapAfter := func(variants int) int64 {
		for ; variant < variants; variant++ {
			must(t, w.Add(variantSet(variant, rowsPerGroup/4)))
		}
		for _, out := range w.outputs {
			if out != nil {
				must(t, out.written())
			}
		}
		runtime.GC()
		runtime.GC() // the second empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// The rows between the two readings take 40 MB in memory, and 3.5 MB in the file.
	early, late := heapAfter(32), heapAfter(96)
	if late-early > 1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
}

func BenchmarkWrite(b *testing.B) {
	const rows = 20_000
	w, err := NewWriter(b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	defer w.Discard()
	for variant := 0; b.Loop(); variant++ {
		b.StopTimer()
		set := variantSet(variant, rows)
		b.StartTimer()
		if err := w.Add(set); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}

func BenchmarkRead(b *testing.B) {
	const rows = 200_000
	dir := b.TempDir()
	if err := Write(dir, variantSet(0, rows)); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := Read(dir); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}
