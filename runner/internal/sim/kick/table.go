package kick

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// A kickTable draws each kick as ±Mⱼx, from a [model.KickTable].
type kickTable struct {
	maps  *vec.Maps
	reads int // the coordinates of e that a map reads: all, or none if the noise is frozen
}

// tableOf returns the table that all the stepsizes of a system share, or nil if the noise is 0.
func tableOf(s *model.System, noise *model.Noise) Source {
	type key struct{ *model.Noise }
	return model.Derived(s, key{noise}, func() Source {
		table := noise.KickTable()
		if table == nil {
			return nil
		}
		return kickTable{vec.NewMaps(table.Entries, s.D, table.Columns), table.Columns - 1}
	})
}

type tableSampler struct {
	kickTable
	kernel *vec.Kernel
	random []vec.Words // one row
	args   vec.MapArgs
}

func (t kickTable) NewSampler(k *vec.Kernel) Sampler {
	return &tableSampler{kickTable: t, kernel: k, random: make([]vec.Words, 1)}
}

func (t *tableSampler) Linearize(mean []float64, size float64) {
	t.args.Point, t.args.PointWeight = mean[:t.reads], size
}

func (t *tableSampler) Kick(dst, control, at []vec.Row, streams *vec.Streams, size float64) {
	t.kernel.Bits(t.random, streams)
	t.args.Dst = dst
	t.args.PointDst = control
	t.args.Src = at[:t.reads]
	t.args.Weight = size
	t.kernel.AddRandomMaps(t.maps, &t.random[0], &t.args)
}
