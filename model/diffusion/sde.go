package diffusion

// SDE is the paper's model. Its noise has the long-run covariance Γ(θ), and by Theorem 3.3 its weak order is 1:
//
//	dx = Fx dt + √α B(x) dW,  BBᵀ = Γ.
const SDE Process = 1

func init() {
	Register(SDE, Model{
		Name:        "sde",
		DisplayName: "SDE",
		Meaning:     "the paper's SDE, whose noise is the long-run covariance Γ(θ)",
		Noise:       LongRun,
		WeakOrder:   1,
	})
}
