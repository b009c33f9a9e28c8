package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

func draw(k *Kernel, rows int) []Words {
	var streams Streams
	streams.Seed([4]uint64{1, 2, 3, 4}, 0)
	words := make([]Words, rows)
	k.Bits(words, &streams)
	return words
}

// From the state (1, 2, 3, 4), the first output is (1 + 4)·2²³ + 1.
func TestBitsAreXoshiro256PlusPlus(t *testing.T) {
	for _, k := range Available() {
		var streams Streams
		for i := range streams {
			streams[i][37] = uint64(i + 1)
		}
		words := make([]Words, 4)
		k.Bits(words, &streams)
		for i, want := range []uint64{41943041, 58720359, 3588806011781223, 3591011842654386} {
			if words[i][37] != want {
				t.Errorf("%s: output %d is %d, want %d", k.Name, i, words[i][37], want)
			}
		}
	}
}

// A change to these values needs a new sim.StreamVersion.
func TestStreamsAreFrozen(t *testing.T) {
	for _, k := range Available() {
		words, normals, uniforms := draw(k, 3), make([]Row, 6), make([]Row, 6)
		k.Normals(normals, words)
		k.Uniforms(uniforms, words, 32)
		got := [...]float64{float64(words[2][63] >> 11), normals[0][0], normals[5][63], uniforms[0][1], uniforms[5][62]}
		if want := [...]float64{
			5310693454130291, -0.08260110779507705, 0.7883873338597962, -0.24707359808962792, 0.27686689945403486,
		}; got != want {
			t.Errorf("%s gives %#v, want %#v", k.Name, got, want)
		}
	}
}

func TestNormalsAreBoxMuller(t *testing.T) {
	words := draw(portable(), 50)
	for p := range Lanes { // the ends of both ranges
		words[0][p], words[1][p] = math.MaxUint64>>p, math.MaxUint64<<p
	}
	words[2][0] = 0
	z := make([]Row, 2*len(words))
	portable().Normals(z, words)
	for i := range words {
		for p, w := range words[i] {
			radius := math.Sqrt(-2*math.Log((float64(w>>24)+0.5)/(1<<40))) * (1 - 2*float64(w>>23&1))
			sin, cos := math.Sincos(math.Pi * ((float64(w&(1<<23-1))+0.5)/(1<<23) - 0.5))
			if math.Hypot(z[2*i][p]-radius*cos, z[2*i+1][p]-radius*sin) > 4e-10*math.Abs(radius) ||
				math.Abs(radius) > LargestNormal {
				t.Fatalf("%#x gives (%g, %g), want (%g, %g)", w, z[2*i][p], z[2*i+1][p], radius*cos, radius*sin)
			}
		}
	}
}

func TestDrawsHaveTheirMoments(t *testing.T) {
	t.Parallel()
	k := Available()[0]
	words := draw(k, 2000)
	rows := make([]Row, 2*len(words))
	for _, law := range []struct {
		name           string
		fill           func()
		second, fourth float64
	}{
		{"normal", func() { k.Normals(rows, words) }, 1, 3},
		{"uniform", func() { k.Uniforms(rows, words, 32) }, 1.0 / 12, 1.0 / 80},
		{"two-point", func() { k.Uniforms(rows, words, 1) }, 1.0 / 16, 1.0 / 256},
	} {
		law.fill()
		x := Flat(rows)
		score := func(want float64, f func(i int) float64) float64 {
			sum, squares := 0.0, 1e-30
			for i := range len(x) - 2*Lanes {
				sum, squares = sum+f(i)-want, squares+(f(i)-want)*(f(i)-want)
			}
			return math.Abs(sum) / math.Sqrt(squares)
		}
		square := func(i int) float64 { return x[i] * x[i] }
		for name, z := range map[string]float64{
			"mean":               score(0, func(i int) float64 { return x[i] }),
			"second moment":      score(law.second, square),
			"fourth moment":      score(law.fourth, func(i int) float64 { return square(i) * square(i) }),
			"neighbouring paths": score(0, func(i int) float64 { return x[i] * x[i+1] }),
			"successive draws":   score(0, func(i int) float64 { return x[i] * x[i+Lanes] }),
			"successive magnitudes": score(law.second*law.second, func(i int) float64 {
				return square(i) * square(i+Lanes)
			}),
		} {
			if !(z < 4) {
				t.Errorf("%s draws, %s: off by %.1f standard errors", law.name, name, z)
			}
		}
		if z := score(1.03*law.second, square); z < 4 {
			t.Errorf("%s draws pass for ones with 3%% more variance", law.name)
		}
	}
}

// The chance of each entry is read off the table, so that tiny ones can be checked.
func TestChainKeepsProbabilities(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, states := range []int{1 << 16, MaxStates} { // the even layout, but for the longest table, and spans
		for _, n := range []int{1, 2, 3, 10, 1000, 100_000} {
			weights, next, sum := make([]float64, n), make([]int, n), 0.0
			for i := range weights {
				weights[i], next[i] = math.Pow(10, -7*float64(i%2))*(1+random.Float64()), states-1-random.IntN(100)
				sum += weights[i]
			}
			c, chances := NewChain([]int{0, n}, weights, next), make([]float64, n)
			add := func(entry, state int, chance float64) {
				if chances[entry] += chance / float64(len(c.slots)+len(c.even)); state != next[entry] {
					t.Fatalf("entry %d of %d leads to the wrong state", entry, n)
				}
			}
			for i, s := range c.slots {
				add(i, int(s.cut&stateMask), float64(s.cut)/(1<<64))
				add(int(s.alias), int(s.aliasNext), 1-float64(s.cut)/(1<<64))
			}
			for _, s := range c.even {
				add(int(s.own.entry), int(s.own.next), 0.5+float64(s.cut)/(1<<64))
				add(int(s.alias.entry), int(s.alias.next), 0.5-float64(s.cut)/(1<<64))
			}
			for i, chance := range chances {
				if want := weights[i] / sum; math.Abs(chance/want-1) > 1e-5 {
					t.Fatalf("entry %d of %d has the chance %g, want %g", i, n, chance, want)
				}
			}
		}
	}
}

func TestDrawFollowsTheChain(t *testing.T) {
	t.Parallel()
	weights, next := []float64{0.7, 0.2, 0.1, 0.5, 0.5}, []int{0, 1, 1, 0, 1}
	even := NewChain([]int{0, 3, 5}, weights, next)
	uneven := NewChain([]int{0, 3, 5, 6}, append(weights, 1), append(next, 1<<20)) // the third state is never reached
	if even.even == nil || uneven.even != nil {
		t.Fatal("the chains do not cover both layouts")
	}
	checkDraws(t, even, weights, next)
	checkDraws(t, uneven, weights, next)
}

func checkDraws(t *testing.T, c *Chain, weights []float64, next []int) {
	t.Helper()
	k := Available()[0]
	var picks, states Indices
	counts, visits := make([]float64, 5), make([]float64, 2)
	for _, words := range draw(k, 1000) {
		before := states
		k.Draw(&picks, &states, &words, c)
		for p, pick := range picks {
			if pick/3 != before[p] || int(states[p]) != next[pick] {
				t.Fatalf("state %d picks entry %d and goes to %d", before[p], pick, states[p])
			}
			counts[pick]++
			visits[before[p]]++
		}
	}
	for i, count := range counts {
		n := visits[i/3]
		score := func(p float64) float64 { return math.Abs(count-n*p) / math.Sqrt(n*p*(1-p)) }
		if score(weights[i]) > 4 || score(1.15*weights[i]) < 4 {
			t.Errorf("entry %d is picked with the frequency %g, want %g", i, count/n, weights[i])
		}
	}
}
