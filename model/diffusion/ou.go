package diffusion

// OU is the Ornstein–Uhlenbeck process of the central limit theorem. It misses how the noise depends on θ:
//
//	dx = Fx dt + √α B(x*) dW.
const OU Process = 4

func init() {
	Register(OU, Model{
		Name:        "ou",
		DisplayName: "OU",
		Meaning:     "a simpler model: an SDE whose noise is frozen at θ*",
		Noise:       LongRun,
		Frozen:      true,
		WeakOrder:   1,
		Rival:       true,
	})
}
