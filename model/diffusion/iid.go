package diffusion

// IID is the SDE that one would write for independent samples. Its noise has the covariance of one update, so it
// misses the correlation between steps.
const IID Process = 3

func init() {
	Register(IID, Model{
		Name:        "iid",
		DisplayName: "IID model",
		Meaning:     "a simpler model: an SDE that takes the samples as independent",
		Noise:       OneStep,
		WeakOrder:   1,
		Rival:       true,
	})
}
