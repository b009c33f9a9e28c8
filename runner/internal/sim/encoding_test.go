package sim_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func TestSumsSurviveStorage(t *testing.T) {
	floor, bare := fullSpec(threeState(nil), model.TD), newSpec(threeState(nil), model.TD, 0.1, 0, 1)
	floor.Floor = true
	specs := []job.Spec{fullSpec(threeState(nil), model.SDE),
		fullSpec(stationary(randomProblem(17, 2, 0, 0)), model.TD), floor, bare}
	var previous *sim.Sums
	for _, spec := range specs {
		sums, loaded := run(t, spec, 5), new(sim.Sums)
		if err := loaded.UnmarshalBinary(stored(sums)); err != nil || !sim.Mergeable(loaded, sums) {
			t.Fatalf("the stored sums do not load: %v", err)
		}
		if !bytes.Equal(stored(sim.Merge(loaded, loaded)), stored(sim.Merge(sums, sums))) ||
			previous != nil && sim.Mergeable(previous, sums) {
			t.Error("loaded sums differ from the stored ones, or pass for those of another run")
		}
		previous = sums
	}
}

// These bytes follow the documented layout, which later releases must still read.
func TestFormat1IsRead(t *testing.T) {
	const one, two, four, eight = "000000000000f03f", "0000000000000040", "0000000000001040", "0000000000002040"
	data := must(hex.DecodeString(strings.Join([]string{
		"01000000", "01000000", "01000000", "02000000", "00010000",
		"0001",                                 // one step, D = 1, a mean and a variance, with the covariance
		"0200000000000000", "0100000000000000", // two paths, one kept
		"0100000000000000", "0000000000000000", // one stopped, none diverged
		one, eight, // the mean test
		one, eight, one, eight, eight, one, one, eight, one, // the variance test, and LVLᵀ
		one, four, four, one, one, eight, // the covariance
		two, // the kept path
	}, "")))
	var sums sim.Sums
	if err := sums.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	if sums.Paths != 2 || sums.Stopped(0) != 1 || sums.Test(0, 0) != (estimators.Estimate{Mean: 1, Stderr: 2}) ||
		sums.Test(0, 1).Mean != 8 || sums.Covariance(0, 0, 0).Mean != 4 || sums.Kept(0, 0)[0] != 2 {
		t.Errorf("the bytes are read as %+v", sums)
	}
}

func TestFormat2IsFrozen(t *testing.T) {
	const zero, one, two, eight = "0000000000000000", "000000000000f03f", "0000000000000040", "0000000000002040"
	data := must(hex.DecodeString(strings.Join([]string{
		"02000000", "01000000", "01000000", "02000000", "00000000", "0204", // one step, D = 1, a skewness and a law
		"01000000", "00000000", "01000000", "01000000", two, // the law has one edge
		"0800000000000000", zero, zero, zero, // eight paths; none kept, stopped or diverged
		one, eight, // the mean of the law's X
		zero, eight, eight, eight, eight, eight, // the shape
		"0200000000000000", "0600000000000000", // the counts
	}, "")))
	var sums sim.Sums
	if err := sums.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	law, ok := sums.Law(0, 1)
	if !ok || law.Edges[0] != 2 || law.CDF()[0] != 0.25 || sums.Test(0, 0).Mean != math.Sqrt(56)/6 ||
		!bytes.Equal(stored(&sums), data) {
		t.Errorf("the bytes are read as %+v", sums)
	}
}

func TestDamagedSumsAreRefused(t *testing.T) {
	spec := fullSpec(threeState(nil), model.TD)
	spec.Mesh, spec.Tests = model.NewMesh([]int{0, 1}, 1), parse(spec.System, "theta1", "var(theta1)", "law(theta1)")
	data := stored(run(t, spec, 2))
	damaged := [][]byte{append(slices.Clone(data), 0)}
	for n := range data {
		damaged = append(damaged, data[:n])
	}
	for at := range 16 { // the format and the sizes
		changed := slices.Clone(data)
		changed[at] = math.MaxUint8
		damaged = append(damaged, changed)
	}
	for i, d := range damaged {
		if new(sim.Sums).UnmarshalBinary(d) == nil {
			t.Errorf("damaged copy %d was accepted", i)
		}
	}
}
