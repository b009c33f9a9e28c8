package diffusion

// ODE is the mean dynamics, the classical model of stochastic approximation:
//
//	dx = Fx dt.
const ODE Process = 2

func init() {
	Register(ODE, Model{
		Name:        "ode",
		DisplayName: "ODE",
		Meaning:     "a simpler model: the mean dynamics, with no noise",
		Noise:       NoNoise,
		WeakOrder:   1,
		Rival:       true,
	})
}
