package model

import (
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/update"
)

// An Algorithm turns a reward process into an update. Package algorithm has them all.
// Any block of x after θ starts at 0, and must be 0 at the fixed point. The update's
// Common may read only those blocks, since it has no constant to take up θ* when x is measured from there.
type Algorithm interface {
	Update(p *RewardProcess) (*Update, error)
	// String names the algorithm with its parameters, as in tdc(eta=2).
	String() string
}

// The parts of an update. Package [update] describes their fields.
type (
	// An Update is one step of a linear recursion that a Markov chain drives. On transition e,
	//
	//	x ← x + α·(Σⱼ (cⱼ + σⱼz + vⱼ·x)·uⱼ + (Common ⊗ I)·x),
	//
	// where z is the reward's noise.
	Update = update.Update
	// A Transition is one move of that chain.
	Transition = markov.Transition
	// A Term is one (c + σz + v·x)·u.
	Term = update.Term
	// A Part is a multiple of a feature vector or of the trace, in one block of x. u and v are sums of parts.
	Part = update.Part
	// A Trace is the rule for what an algorithm remembers of the past transitions.
	Trace = update.Trace
	// A Memory is the value of a trace on one path.
	Memory = update.Memory
	// A Sparse is a vector given by its entries that are not 0.
	Sparse = linalg.Sparse
	// RewardNoise is the law of z, which has mean 0 and variance 1.
	RewardNoise = update.RewardNoise
)

// The laws of reward noise.
const (
	Uniform  = update.Uniform  // on [−√3, √3]
	TwoPoint = update.TwoPoint // ±1
	Normal   = update.Normal
)
