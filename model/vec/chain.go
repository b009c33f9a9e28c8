package vec

import (
	"math"
	"math/bits"
	"slices"
)

// A Chain draws, for each path, one of the entries that its state offers, and moves
// the path to that entry's next state. It is one alias table for each state: a draw
// picks a slot, which gives its own entry below a cut and otherwise its alias. All
// that a draw needs is in the slot, so it reads one cache line.
//
// A small chain whose states offer about equally many entries has an even layout,
// which is drawn from with vectors. Any other has one slot for each entry.
type Chain struct {
	even     []evenSlot // 2^slotBits for each state
	slotBits int

	ranges []entryRange // by state
	slots  []slot       // by entry
}

// An evenSlot is picked by the low bits of a draw, and its cut is compared with the
// whole draw as a signed number.
type evenSlot struct {
	cut        int64
	own, alias move
}

// A move is an entry, with its next state.
type move struct{ entry, next uint16 }

// An entryRange is the entries that one state offers.
type entryRange struct{ first, count uint32 }

// The low stateBits of a slot's cut hold its own entry's next state. That leaves 40
// bits of probability: an error below 1e-12.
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
	MaxEntries = math.MaxInt32
)

// NewChain returns the chain whose state s offers the entries first[s] to
// first[s+1] − 1, at least one, in proportion to their weights.
func NewChain(first []int, weights []float64, next []int) *Chain {
	c := &Chain{}
	states := len(first) - 1
	for s := range states {
		c.slotBits = max(c.slotBits, bits.Len(uint(first[s+1]-first[s]-1)))
	}
	evenSlots := states << c.slotBits
	wastesLittle := evenSlots <= 3*len(weights)+256
	fits16Bits := evenSlots <= 1<<16 && slices.Max(next) < 1<<16
	for s := range states {
		from, offered := first[s], weights[first[s]:first[s+1]]
		if wastesLittle && fits16Bits {
			moveOf := func(i int) move { return move{uint16(from + i), uint16(next[from+i])} }
			for _, a := range aliasTable(offered, 1<<c.slotBits) {
				c.even = append(c.even, evenSlot{int64(a.cut ^ signBit), moveOf(a.own), moveOf(a.alias)})
			}
			continue
		}
		c.ranges = append(c.ranges, entryRange{uint32(from), uint32(len(offered))})
		for _, a := range aliasTable(offered, len(offered)) {
			own, alias := from+a.own, from+a.alias
			c.slots = append(c.slots, slot{a.cut&^stateMask | uint64(next[own]), uint32(alias), uint32(next[alias])})
		}
	}
	return c
}

// An aliasSlot gives own with the chance cut/2⁶⁴.
type aliasSlot struct {
	cut        uint64
	own, alias int
}

// aliasTable is the method of Vose (1991): a slot whose entry has less than the mean weight is
// filled up from an entry with more. The slots past the last entry start empty.
func aliasTable(weights []float64, size int) []aliasSlot {
	sum := 0.0
	for _, w := range weights {
		sum += w
	}
	table, shares := make([]aliasSlot, size), make([]float64, size)
	var poor, rich []int
	for i := range table {
		own := min(i, len(weights)-1)
		table[i] = aliasSlot{0, own, own}
		if i == own {
			shares[i] = weights[i] / sum * float64(size)
		}
		if shares[i] < 1 {
			poor = append(poor, i)
		} else {
			rich = append(rich, i)
		}
	}
	for len(poor) > 0 && len(rich) > 0 {
		taker, giver := poor[len(poor)-1], rich[len(rich)-1]
		poor = poor[:len(poor)-1]
		table[taker].cut = uint64(shares[taker]*0x1p63) << 1
		table[taker].alias = giver
		shares[giver] = (shares[giver] - 1) + shares[taker]
		if shares[giver] < 1 {
			poor = append(poor, giver)
			rich = rich[:len(rich)-1]
		}
	}
	return table
}

// Draw picks an entry for each path and moves its state on.
func (k *Kernel) Draw(picks, states *Indices, random *Words, c *Chain) {
	if c.even != nil {
		k.drawEven(picks, states, random, c.even, c.slotBits)
	} else {
		k.draw(picks, states, random, c.ranges, c.slots)
	}
}

// choose returns own if x < cut, and otherwise alias. A branch could not be predicted.
func choose(x, cut uint64, own, alias uint32) uint32 {
	_, below := bits.Sub64(x, cut, 0)
	return alias ^ (own^alias)&-uint32(below)
}

func (m move) packed() uint32 { return uint32(m.entry) | uint32(m.next)<<16 }

func drawEvenGo(picks, states *Indices, random *Words, slots []evenSlot, slotBits int) {
	size := uint64(1) << slotBits
	for p, w := range random {
		s := &slots[uint64(states[p])*size+w&(size-1)]
		m := choose(w^signBit, uint64(s.cut)^signBit, s.own.packed(), s.alias.packed())
		picks[p], states[p] = m&math.MaxUint16, m>>16
	}
}

func drawGo(picks, states *Indices, random *Words, ranges []entryRange, slots []slot) {
	for p, w := range random {
		offered := ranges[states[p]]
		index, fraction := bits.Mul64(w, uint64(offered.count))
		entry := offered.first + uint32(index)
		s := &slots[entry]
		pick := choose(fraction, s.cut, entry, s.alias)
		next := choose(fraction, s.cut, uint32(s.cut&stateMask), s.aliasNext)
		picks[p], states[p] = pick, next
	}
}
