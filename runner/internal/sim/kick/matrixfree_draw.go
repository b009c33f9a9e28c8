package kick

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A matrixFreeSampler is the scratch space of a matrixFree draw. All that depends on x is
// multiplied by the kick's size.
type matrixFreeSampler struct {
	*matrixFree
	kernel *vec.Kernel
	bits   []vec.Words
	z, x   []vec.Row
	sum    []vec.Row // one row
	factor []float64 // a 1×1 matrix

	placeValues []vec.Row // 1, and then by place
	meanValues  []vec.Row // by meanPlaces
	netFlows    []vec.Row // Σuₑ, and then c
	responses   []vec.Row // y, by state
	multiples   []vec.Row // by place

	// The same at the mean error ē, for the control variate.
	controlWrites    []float64 // by group, write and normal
	controlMeans     []float64
	controlMultiples []vec.Row
}

func (m *matrixFree) NewSampler(k *vec.Kernel) Sampler {
	s := m.system
	places := m.rows * s.Update.Blocks
	return &matrixFreeSampler{
		matrixFree:       m,
		kernel:           k,
		bits:             make([]vec.Words, groupSize/2),
		z:                lanes.New(groupSize),
		x:                lanes.New(1 + s.D),
		sum:              lanes.New(1),
		factor:           make([]float64, 1),
		placeValues:      lanes.New(1 + places),
		meanValues:       lanes.New(len(m.meanPlaces)),
		netFlows:         lanes.New(1 + s.N),
		responses:        lanes.New(s.N),
		multiples:        lanes.New(places),
		controlMeans:     make([]float64, len(m.meanPlaces)),
		controlMultiples: lanes.New(places),
	}
}

// Linearize works out beforehand all that the terms read, since ē is the same for every path.
func (m *matrixFreeSampler) Linearize(mean []float64, size float64) {
	u := m.system.Update
	values := make([]float64, len(m.multiples))
	for b := range u.Blocks {
		mat.NewVecDense(m.rows, values[b*m.rows:][:m.rows]).MulVec(u.Rows, mat.NewVecDense(u.Width(), u.Block(mean, b)))
	}
	m.controlWrites = m.controlWrites[:0]
	clear(m.controlMeans)
	for _, g := range m.groups {
		for _, w := range g.writes {
			if w.term == rewardNoise {
				m.controlWrites = append(m.controlWrites, w.weights...)
				continue
			}
			term := &u.Terms[w.term]
			for i, weight := range w.weights {
				e, delta := g.first+w.from+i, 0.0
				for _, part := range term.Read {
					delta += part.Weight(e) * values[placeOf(u, part, e)]
				}
				delta += term.ConstantAt(e)
				m.controlWrites = append(m.controlWrites, weight*delta)
				m.controlMeans[w.mean] += u.Transitions[e].Probability * w.part.Weight(e) * delta
			}
		}
	}
	floats.Scale(size, m.controlWrites)
	floats.Scale(size, m.controlMeans)
}

func (m *matrixFreeSampler) Kick(dst, control, at []vec.Row, streams *vec.Streams, size float64) {
	m.readPlaces(at, size)
	m.findMultiples(streams, control != nil)
	m.addRows(dst, m.multiples)
	if control != nil {
		m.addRows(control, m.controlMultiples)
	}
}

// readPlaces finds the products of x = size·(1, at) with each place, and with each state's mean update.
func (m *matrixFreeSampler) readPlaces(at []vec.Row, size float64) {
	k, width := m.kernel, m.system.Width
	m.x[0].Fill(size)
	k.Products(m.x[1:], &m.x[0], at)
	clear(m.placeValues)
	m.placeValues[0] = m.x[0]
	for b := range m.system.Update.Blocks {
		m.values.AddTo(k, m.placeValues[1+b*m.rows:][:m.rows], m.x[1+b*width:][:width])
	}
	clear(m.meanValues)
	m.means.AddTo(k, m.meanValues, m.x)
}

// findMultiples draws the normals, and finds each place's multiple in Σ uₑHₑx + Σ y(s)H̄(s)x.
func (m *matrixFreeSampler) findMultiples(streams *vec.Streams, controlled bool) {
	clear(m.netFlows)
	clear(m.multiples)
	clear(m.controlMultiples)
	k, weights := m.kernel, m.controlWrites
	for i := range m.groups {
		g := &m.groups[i]
		m.drawGroup(g, streams)
		if controlled {
			weights = m.addControl(g, weights)
		}
	}
	columns := len(m.response) / m.system.N
	k.Mul(m.responses, m.response, m.netFlows[:columns])
	for i, at := range m.meanPlaces {
		k.AddProducts(m.multiples[at.place:][:1], &m.responses[at.state], m.meanValues[i:i+1])
		if controlled {
			k.MulAdd(m.controlMultiples[at.place:][:1], m.controlMeans[i:i+1], m.responses[at.state:][:1])
		}
	}
}

// addRows adds each place's row, times its multiple, to dst.
func (m *matrixFreeSampler) addRows(dst, multiples []vec.Row) {
	width := m.system.Width
	for b := range m.system.Update.Blocks {
		m.updates.AddTo(m.kernel, dst[b*width:][:width], multiples[b*m.rows:][:m.rows])
	}
}

// drawGroup draws a group's normals, and adds what they give to the multiples and the net flows.
func (m *matrixFreeSampler) drawGroup(g *normalGroup, streams *vec.Streams) {
	k, bits := m.kernel, m.bits[:(g.normals+1)/2]
	k.Bits(bits, streams)
	k.Normals(m.z[:2*len(bits)], bits)
	for i := range g.writes {
		w := &g.writes[i]
		for _, r := range w.reads {
			k.Mul(m.sum, r.weights, m.z[r.from:][:len(r.weights)])
			k.AddProducts(m.multiples[w.place:][:1], &m.placeValues[r.value], m.sum)
		}
	}
	if len(g.roots) == 0 {
		return
	}
	k.Mul(m.sum, g.roots, m.z[:len(g.roots)])
	m.addNetFlow(0, 1, m.sum)
	m.addNetFlow(1+g.state, -1, m.sum)
	for i, root := range g.roots {
		m.addNetFlow(1+m.system.Update.Transitions[g.first+i].To, root, m.z[i:i+1])
	}
}

func (m *matrixFreeSampler) addNetFlow(i int, weight float64, row []vec.Row) {
	m.factor[0] = weight
	m.kernel.MulAdd(m.netFlows[i:i+1], m.factor, row)
}

// addControl adds a group's writes at ē, which use the first weights, and returns the others.
func (m *matrixFreeSampler) addControl(g *normalGroup, weights []float64) []float64 {
	for i := range g.writes {
		w := &g.writes[i]
		m.kernel.MulAdd(m.controlMultiples[w.place:][:1], weights[:len(w.weights)], m.z[w.from:][:len(w.weights)])
		weights = weights[len(w.weights):]
	}
	return weights
}
