package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
)

// readUpdates reads the user's own recursion, θ ← θ + α(b − Aθ), which the chain only drives.
func (b *builder) readUpdates() error {
	n := b.n.Get("updates")
	for _, key := range []string{"rewards", "reward_noise", "features", "discount"} {
		if other := b.n.Get(key); other != nil {
			return other.Errorf("problem.updates gives the whole step, so this has no part in it; " +
				"remove one of them")
		}
	}
	if b.env.OffPolicy {
		return n.Errorf("the problem is off policy, and no ratio enters a step that is given whole; " +
			"set problem.behavior: target, or remove it")
	}
	if err := n.Only("A", "b"); err != nil {
		return err
	}
	for _, key := range []string{"A", "b"} {
		if n.Get(key) == nil {
			return n.Errorf("%s is missing; give A with a d×d matrix for each state, "+
				"and b with a row of d for each, or both for each state and next state", key)
		}
	}
	forcing, err := readMatrix(b, n.Get("b"), b.env.PerState(), b.env.Forcing)
	if err != nil {
		return err
	}
	recursion, err := readMatrix(b, n.Get("A"), b.env.Matrices(), func(A *load.Matrix) (*model.Recursion, error) {
		return b.env.Recursion(A, forcing)
	})
	if err != nil {
		return err
	}
	isHuge := func(m *mat.Dense) bool { return mat.Norm(m, math.Inf(1)) > largestReward }
	if isHuge(recursion.B) || slices.ContainsFunc(recursion.A, isHuge) {
		return n.Errorf("an entry is beyond ±1e50; rescale the updates")
	}
	for i := range b.env.Outcomes {
		b.env.Outcomes[i].Reward = 0
	}
	b.problem.Recursion = recursion
	return b.join(1) // so that a discount of 0 still marks the end of an episode
}
