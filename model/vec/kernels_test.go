package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// inputs makes the same arguments for each kernel.
type inputs struct{ *rand.Rand }

func (in inputs) numbers(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = in.NormFloat64() * math.Ldexp(1, in.IntN(8)-4)
		if in.IntN(50) == 0 {
			x[i] = []float64{0, math.Copysign(0, -1), 5e-324, 1e-310, 1e300, math.Inf(1), math.NaN()}[in.IntN(7)]
		}
	}
	return x
}

// finite is numbers with no special values, which would swamp a long sum.
func (in inputs) finite(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = in.NormFloat64()
	}
	return x
}

func (in inputs) rows(n int) []Row {
	rows := make([]Row, n)
	copy(Flat(rows), in.numbers(n*Lanes))
	return rows
}

func (in inputs) words(n int) []Words {
	words := make([]Words, n)
	for i := range words {
		for p := range Lanes {
			words[i][p] = in.Uint64()
		}
		words[i][in.IntN(Lanes)], words[i][in.IntN(Lanes)] = 0, math.MaxUint64
	}
	return words
}

func (in inputs) indices(n uint32) *Indices {
	var picks Indices
	for p := range picks {
		picks[p] = in.Uint32N(n)
	}
	return &picks
}

func wordsAsNumbers(words []Words) (x []float64) {
	for _, row := range words {
		for _, w := range row {
			x = append(x, float64(w>>32), float64(w&math.MaxUint32))
		}
	}
	return x
}

// Each case calls a primitive on random arguments and returns all that it wrote,
// with a spare row after it that must stay as it was.
var primitives = map[string]func(k *Kernel, in inputs) []float64{
	"Bits": func(k *Kernel, in inputs) []float64 {
		dst, streams := in.words(2+in.IntN(5)), Streams(in.words(4))
		k.Bits(dst[:len(dst)-1], &streams)
		return wordsAsNumbers(append(dst, streams[:]...))
	},
	"Uniforms": func(k *Kernel, in inputs) []float64 {
		src := in.words(1 + in.IntN(3))
		dst := in.rows(2*len(src) + 1)
		k.Uniforms(dst[:2*len(src)], src, 1+in.IntN(32))
		return Flat(dst)
	},
	"Normals": func(k *Kernel, in inputs) []float64 {
		src := in.words(1 + in.IntN(3))
		dst := in.rows(2*len(src) + 1)
		k.Normals(dst[:2*len(src)], src)
		return Flat(dst)
	},
	"Mul":         matrixCase((*Kernel).Mul),
	"MulAdd":      matrixCase((*Kernel).MulAdd),
	"Products":    productCase((*Kernel).Products),
	"AddProducts": productCase((*Kernel).AddProducts),
	"SubProducts": productCase((*Kernel).SubProducts),
	"SparseMulAdd": func(k *Kernel, in inputs) []float64 {
		dst, ends, columns := in.rows(2+in.IntN(5)), []int32{}, []int32{}
		for range len(dst) - 1 {
			for range in.IntN(4) {
				columns = append(columns, in.Int32N(5))
			}
			ends = append(ends, int32(len(columns)))
		}
		k.SparseMulAdd(dst[:len(dst)-1], ends, columns, in.finite(len(columns)), in.rows(5))
		return Flat(dst)
	},
	"Centre": func(k *Kernel, in inputs) []float64 {
		x := in.finite(1 + in.IntN(200))
		sum, squares := k.Centre(new(Parts), x[:len(x)-1], in.NormFloat64())
		return append(x, sum, squares)
	},
	"Comoments": func(k *Kernel, in inputs) []float64 {
		n := in.IntN(100)
		xy, xxy, xyy, xxyy := k.Comoments((*Parts)(in.finite(32)), in.finite(n), in.finite(n))
		return []float64{xy, xxy, xyy, xxyy}
	},
	"Draw": func(k *Kernel, in inputs) (out []float64) {
		first, weights, next := []int{0}, []float64{}, []int{}
		for state := range 5 {
			// With one crowded state, the layout is not even.
			for range 1 + in.IntN(9) + max(0, state-3)*in.IntN(2)*300 {
				weights, next = append(weights, in.Float64()), append(next, in.IntN(5))
			}
			first = append(first, len(next))
		}
		picks, states := in.indices(1), in.indices(5)
		k.Draw(picks, states, &in.words(1)[0], NewChain(first, weights, next))
		for p := range picks {
			out = append(out, float64(picks[p]), float64(states[p]))
		}
		return out
	},
	"Affine": func(k *Kernel, in inputs) []float64 {
		w, z := 2<<in.IntN(3), make([]Row, 1<<in.IntN(6)/2)
		copy(Flat(z), in.finite(len(z)*Lanes))
		x, y, pairs := in.numbers((w+1)*Lanes), in.numbers((w+1)*Lanes), []Pair{{0, 1}, {2, 2}, {3, 0}, {1, 3}}
		maps, table := in.finite(4*w*(1+w+len(z))), in.finite(3+w*(2+len(z)/2))
		args := &AffineArgs{X: x[:w*Lanes], Maps: maps, Z: z, Y: y[:in.IntN(2)*w*Lanes], Table: table, Pairs: pairs}
		args.Accumulates = w == MaxMapWidth && in.IntN(2) == 0
		k.Affine(args, in.indices(4))
		return append(x, y...)
	},
	"Gather": func(k *Kernel, in inputs) []float64 {
		dst := in.rows(2 + in.IntN(20))
		width := len(dst) - 1 + in.IntN(3)
		k.Gather(dst[:len(dst)-1], in.NormFloat64(), in.numbers(9*width), width, in.indices(9))
		return Flat(dst)
	},
	"AddRandomMaps": func(k *Kernel, in inputs) []float64 {
		height, reads := 1+in.IntN(6+54*in.IntN(2)), in.IntN(5)
		maps := NewMaps(in.finite(8*height*(1+reads)), height, 1+reads)
		own, shared := in.rows(height+1), in.rows(height+1)
		k.AddRandomMaps(maps, &in.words(1)[0], &MapArgs{
			Dst: own[:height], Src: in.rows(reads), Weight: in.NormFloat64(),
			PointDst: shared[:in.IntN(2)*height], Point: in.numbers(reads), PointWeight: in.NormFloat64(),
		})
		return Flat(append(own, shared...))
	},
	"Dots": func(k *Kernel, in inputs) []float64 {
		w, dst := in.pathWidth(), in.rows(2)
		k.Dots(&dst[0], in.finite(w*Lanes), in.finite(5*w), in.indices(5))
		return Flat(dst)
	},
	"AddRows": func(k *Kernel, in inputs) []float64 {
		w := in.pathWidth()
		x := in.numbers((w + 1) * Lanes)
		k.AddRows(x[:w*Lanes], &in.rows(1)[0], in.numbers(5*w), in.indices(5))
		return x
	},
	"SparseDots": func(k *Kernel, in inputs) []float64 {
		w, dst := 1+in.IntN(9), in.rows(2)
		k.SparseDots(&dst[0], in.numbers(w*Lanes), in.sparseRows(5, w), in.indices(5))
		return Flat(dst)
	},
	"AddSparseRows": func(k *Kernel, in inputs) []float64 {
		w := 1 + in.IntN(9)
		x := in.numbers((w + 1) * Lanes)
		k.AddSparseRows(x[:w*Lanes], &in.rows(1)[0], in.sparseRows(5, w), in.indices(5))
		return x
	},
	"SquaredNorms": func(k *Kernel, in inputs) []float64 {
		w, dst := in.pathWidth(), in.rows(2)
		k.SquaredNorms(&dst[0], in.finite(w*Lanes), in.finite(w), in.finite(w))
		return Flat(dst)
	},
	"RankOnes":        runCase((*Kernel).RankOnes, 0),
	"ChainedRankOnes": runCase((*Kernel).ChainedRankOnes, MinChainedWidth),
	"Points":          runCase((*Kernel).Points, 0),
}

func runCase(op func(*Kernel, *RankOneArgs), leastWidth int) func(*Kernel, inputs) []float64 {
	return func(k *Kernel, in inputs) []float64 {
		const steps, rows = 2, 4
		w, squares := max(leastWidth, in.pathWidth()), in.rows(2)
		x, trace, sum, y := in.finite(w*Lanes+8), in.finite(w*Lanes+8), in.finite(w*Lanes+8), in.finite(w*Lanes+8)
		maybe := func(v []float64) []float64 { return v[:in.IntN(2)*w*Lanes] }
		r := &RankOneArgs{
			X:          x[:w*Lanes],
			Rows:       in.finite(rows * w),
			Links:      in.links(9, rows),
			Picks:      []Indices{*in.indices(9), *in.indices(9)},
			Z:          in.rows(steps)[:in.IntN(2)*steps],
			Gains:      in.finite(steps),
			Trace:      maybe(trace),
			Emphasis:   in.rows(steps),
			Sum:        maybe(sum),
			SumWeights: in.finite(steps),
			Y:          maybe(y),
			Values:     in.finite(rows),
			Squares:    squares[:in.IntN(2)],
			Centre:     in.finite(rows),
		}
		if len(r.Trace) == 0 {
			r.Emphasis = nil
		}
		for i := range in.IntN(2) * len(r.Links) {
			r.ByLink = append(r.ByLink, r.Links[i].Read(r.Values))
		}
		op(k, r)
		return slices.Concat(x, trace, sum, y, Flat(squares))
	}
}

func (in inputs) pathWidth() int { return PathWidth(1 + in.IntN(4<<in.IntN(5))) }

func (in inputs) sparseRows(n, width int) SparseRows {
	rows := SparseRows{Count: 1 + in.IntN(3)}
	for _, value := range in.finite(n * rows.Count) {
		rows.Entries = append(rows.Entries, Entry{in.IntN(width), value})
	}
	return rows
}

func (in inputs) links(n int, rows uint32) []Link {
	links := make([]Link, n)
	for i := range links {
		c := in.finite(6)
		links[i] = Link{
			U:       in.Uint32N(rows),
			V:       in.Uint32N(rows),
			Offset:  c[0],
			Spread:  c[1],
			OnU:     c[2],
			OnV:     c[3],
			Decay:   c[4],
			Overlap: c[5],
		}
	}
	return links
}

func matrixCase(op func(*Kernel, []Row, []float64, []Row)) func(*Kernel, inputs) []float64 {
	return func(k *Kernel, in inputs) []float64 {
		dst, src := in.rows(2+in.IntN(12)), in.rows(1+in.IntN(6))
		op(k, dst[:len(dst)-1], in.finite((len(dst)-1)*len(src)), src)
		return Flat(dst)
	}
}

func productCase(op func(*Kernel, []Row, *Row, []Row)) func(*Kernel, inputs) []float64 {
	return func(k *Kernel, in inputs) []float64 {
		n := 1 + in.IntN(4)
		dst := in.rows(n + 1)
		op(k, dst[:n], &in.rows(1)[0], [][]Row{dst[:n], in.rows(n)}[in.IntN(2)])
		return Flat(dst)
	}
}

// sameBits takes any two NaNs as equal: processors differ in their payloads.
func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestKernelsMatchPortable(t *testing.T) {
	t.Parallel()
	if len(native()) == 0 {
		t.Skip("this build has only the portable kernel")
	}
	for _, k := range native() {
		for name, call := range primitives {
			t.Run(k.Name+"/"+name, func(t *testing.T) {
				for seed := range uint64(200) {
					got := call(k, inputs{rand.New(rand.NewPCG(seed, 0))})
					want := call(portable(), inputs{rand.New(rand.NewPCG(seed, 0))})
					for i := range want {
						if !sameBits(got[i], want[i]) {
							t.Fatalf("seed %d: number %d is %v, want %v", seed, i, got[i], want[i])
						}
					}
				}
			})
		}
	}
}

func TestSelect(t *testing.T) {
	var usable []string
	for _, k := range Available() {
		usable = append(usable, k.Name)
	}
	if k, err := Select("auto"); err != nil || k.Name != usable[0] {
		t.Errorf("auto gives %v, %v; want %s", k, err, usable[0])
	}
	for _, name := range append(slices.Clone(Names[1:]), "sse") {
		k, err := Select(name)
		if slices.Contains(usable, name) {
			if err != nil || k.Name != name {
				t.Errorf("%s gives %v, %v", name, k, err)
			}
		} else if text := fmt.Sprint(err); !strings.Contains(text, name) || !strings.Contains(text, "portable") {
			t.Errorf("%s gives the error %q, which should name it and a way out", name, text)
		}
	}
}

func TestMismatchedShapesPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a matrix that is too short was accepted")
		}
	}()
	Available()[0].Mul(make([]Row, 2), make([]float64, 5), make([]Row, 3))
}
