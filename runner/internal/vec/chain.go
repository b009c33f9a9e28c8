package vec

import "math/bits"

// A Chain draws, for each path, one of the entries that its state offers, and
// moves the path to that entry's next state. It is one alias table per state.
type Chain struct {
	spans []span // by state
	slots []slot // by entry
}

type span struct{ first, count uint32 }

// A slot gives its own entry when the draw is below cut, and otherwise its alias.
// The low stateBits of cut hold the own entry's next state, so that a draw reads
// one cache line. That leaves 40 bits of probability: an error below 1e-12.
type slot struct {
	cut              uint64
	alias, aliasNext uint32
}

const (
	stateBits = 24
	stateMask = 1<<stateBits - 1
)

// MaxStates and MaxEntries are the limits of a Chain.
const (
	MaxStates  = 1 << stateBits
	MaxEntries = 1<<31 - 1
)

// NewChain returns the chain whose state s offers the entries first[s] to
// first[s+1] − 1, at least one, in proportion to their weights.
func NewChain(first []int, weights []float64, next []int) *Chain {
	c := &Chain{spans: make([]span, len(first)-1), slots: make([]slot, len(weights))}
	for s := range c.spans {
		c.spans[s] = span{uint32(first[s]), uint32(first[s+1] - first[s])}
		c.fill(first[s], weights[first[s]:first[s+1]], next)
	}
	return c
}

// fill is Vose's method: an entry with less than the mean weight fills up its
// slot from one with more.
func (c *Chain) fill(first int, weights []float64, next []int) {
	set := func(i int, cut uint64, alias int) {
		c.slots[first+i] = slot{cut&^stateMask | uint64(next[first+i]), uint32(first + alias), uint32(next[first+alias])}
	}
	sum := 0.0
	for _, w := range weights {
		sum += w
	}
	shares := make([]float64, len(weights))
	var poor, rich []int
	for i, w := range weights {
		set(i, 0, i)
		if shares[i] = w / sum * float64(len(weights)); shares[i] < 1 {
			poor = append(poor, i)
		} else {
			rich = append(rich, i)
		}
	}
	for len(poor) > 0 && len(rich) > 0 {
		taker, giver := poor[len(poor)-1], rich[len(rich)-1]
		poor = poor[:len(poor)-1]
		set(taker, uint64(shares[taker]*0x1p63)<<1, giver)
		if shares[giver] = (shares[giver] - 1) + shares[taker]; shares[giver] < 1 {
			poor, rich = append(poor, giver), rich[:len(rich)-1]
		}
	}
}

// Bytes returns the memory that the chain holds.
func (c *Chain) Bytes() int { return 8*len(c.spans) + 16*len(c.slots) }

// Draw picks an entry for each path and moves its state on.
func (k *Kernel) Draw(picks, states *Indices, random *Words, c *Chain) {
	k.draw(picks, states, random, c.spans, c.slots)
}

func drawGo(picks, states *Indices, random *Words, spans []span, slots []slot) {
	for p, w := range random {
		offered := spans[states[p]]
		index, fraction := bits.Mul64(w, uint64(offered.count))
		entry := offered.first + uint32(index)
		s := &slots[entry]
		_, own := bits.Sub64(fraction, s.cut, 0)
		mask := -uint32(own)
		picks[p] = entry&mask | s.alias&^mask
		states[p] = uint32(s.cut&stateMask)&mask | s.aliasNext&^mask
	}
}
