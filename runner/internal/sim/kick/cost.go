package kick

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// largestTable is the most numbers in a table of kicks, where the matrix-free engine is on offer too: 80 MB.
const largestTable = 1e7

// Offers returns the engines that can step a diffusion. A step is one kick for each copy of the recursion.
func Offers(spec job.Spec) (offers []job.Offer) {
	system := spec.System.Base
	if !spec.HasKicks() || system.NoNoise != nil {
		return []job.Offer{{Engine: job.DriftOnly, Depth: 1}}
	}
	noise := system.Noise(spec.Process)
	if !noise.AffordsModes() { // the B with the fewest columns is too costly to find
		offers = append(offers, matrixFreeOffer(system, noise))
	}
	if noise.AffordsModes() || noise.KickTableSize() <= largestTable {
		offers = append(offers, tableOffer(system, noise))
	}
	copies := float64(spec.System.Copies())
	for i := range offers {
		o := &offers[i]
		o.Depth = 1
		o.Step = copies * o.OwnStep
		o.ControlStep *= copies
		o.Linearize *= copies
	}
	return offers
}

func tableOffer(s *model.System, noise *model.Noise) job.Offer {
	const (
		pickCost   = 2    // a random word, and finding its map
		rowCost    = 0.5  // a coordinate, from the map's image into its lane
		secondCost = 0.02 // using an entry again, for the control variate
	)
	d, columns := float64(s.D), float64(1+s.D)
	if noise.Frozen {
		columns = 1
	}
	paddedRows := (s.D + 3) / 4 * 4
	entries := float64(paddedRows) * columns
	return job.Offer{
		Engine:      job.KickTable,
		OwnStep:     pickCost + entries*entryCost(noise.KickTableSize()) + d*(rowCost+3*cost.LaneOp),
		ControlStep: entries*secondCost + d*rowCost,
	}
}

// entryCost is the price of fetching and using one number of a table.
// It depends on the cache that the table fits in.
func entryCost(tableSize float64) float64 {
	switch {
	case tableSize <= 1<<16: // 512 KiB
		return 0.05
	case tableSize <= 3<<19: // 12 MiB
		return 0.08
	case tableSize <= 1<<22: // 32 MiB
		return 0.115
	}
	return 0.18
}

func matrixFreeOffer(s *model.System, noise *model.Noise) job.Offer {
	u, counts := s.Update, countsOf(s)
	d, rows := float64(s.D), float64(u.Rows.RawMatrix().Rows)
	places := rows * float64(u.Blocks)
	reads := 0.0
	for _, term := range u.Terms {
		reads += float64(len(term.Read) * len(term.Write) * len(u.Transitions))
	}
	normals := float64(counts.normals) * cost.Normal
	rowProducts := places * lanes.OperatorCost(float64(s.Width), counts.rowEntries)
	means := lanes.OperatorCost(places*d, reads*counts.rowEntries/2)
	o := job.Offer{
		Engine:      job.MatrixFree,
		OwnStep:     normals + (2.5*reads+16*places)*cost.LaneOp + 2*rowProducts + means,
		ControlStep: reads*cost.LaneFMA + 3*places*cost.LaneOp + rowProducts,
		Linearize:   2*reads*cost.Loop + rows*d*cost.Stream,
		SetUp:       reads*(40*cost.Loop+d*cost.Stream) + 8*places*d*cost.Scalar,
	}
	if noise.Markov { // the product with the fundamental matrix
		states := float64(s.N)
		o.OwnStep += states * states * cost.LaneFMA
		o.SetUp += states * states * cost.Loop
	}
	return o
}

// updateCounts holds those that the price of a matrix-free draw depends on.
type updateCounts struct {
	normals    int
	rowEntries float64 // the most that are not 0 in one row
}

func countsOf(s *model.System) updateCounts {
	type key struct{}
	return model.Derived(s, key{}, func() updateCounts {
		counts := updateCounts{rowEntries: float64(slices.Max(lanes.RowEntries(s.Update.Rows)))}
		for state, weight := range s.Stationary {
			if weight > 0 {
				counts.normals += s.First[state+1] - s.First[state] + len(rewardSpreads(s, state))
			}
		}
		return counts
	})
}
