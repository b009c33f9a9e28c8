package sim

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
)

// A kickTable draws each kick as ±Mⱼx, from a [model.KickTable].
type kickTable struct {
	maps  *vec.Maps
	reads int // the coordinates of e that a map reads: all, or none if the noise is frozen
}

// tableOf returns the table that all the stepsizes of a system share, or nil if the noise is 0.
func tableOf(s *model.System, noise *model.Noise) noiseSource {
	type key struct{ *model.Noise }
	return model.Derived(s, key{noise}, func() noiseSource {
		table := noise.KickTable()
		if table == nil {
			return nil
		}
		return kickTable{vec.NewMaps(table.Entries, s.D, table.Columns), table.Columns - 1}
	})
}

func tablePrices(s *model.System, noise *model.Noise) prices {
	const (
		pickCost   = 2    // a random word, and finding its map
		rowCost    = 0.5  // a coordinate, from the map's image into its lane
		secondCost = 0.02 // using an entry again, for the control variate
	)
	d, columns := float64(s.D), float64(1+s.D)
	if noise.Frozen {
		columns = 1
	}
	entries := float64((s.D+3)&^3) * columns
	return prices{
		step:        pickCost + entries*entryCost(noise.KickTableSize()) + d*(rowCost+3*cost.LaneOp),
		controlStep: entries*secondCost + d*rowCost,
	}
}

// entryCost is the price of fetching and using one number of a table, which depends on the cache that the table fits in.
func entryCost(tableSize float64) float64 {
	switch {
	case tableSize <= 1<<16:
		return 0.05
	case tableSize <= 3<<19:
		return 0.08
	case tableSize <= 1<<22:
		return 0.115
	}
	return 0.18
}

type tableSampler struct {
	kickTable
	kernel *vec.Kernel
	random []vec.Words // one row
	args   vec.MapArgs
}

func (t kickTable) newSampler(k *vec.Kernel) sampler {
	return &tableSampler{kickTable: t, kernel: k, random: make([]vec.Words, 1)}
}

func (t *tableSampler) linearize(mean []float64, size float64) {
	t.args.Point, t.args.PointWeight = mean[:t.reads], size
}

func (t *tableSampler) kick(dst, y, at []vec.Row, streams *vec.Streams, size float64) {
	t.kernel.Bits(t.random, streams)
	t.args.Dst, t.args.PointDst, t.args.Src, t.args.Weight = dst, y, at[:t.reads], size
	t.kernel.AddRandomMaps(t.maps, &t.random[0], &t.args)
}
