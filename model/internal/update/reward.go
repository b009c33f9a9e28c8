package update

// RewardNoise is the law of the reward around its mean, scaled to variance 1.
type RewardNoise int

// The laws of reward noise.
const (
	Uniform  RewardNoise = iota // on [−√3, √3]
	TwoPoint                    // ±1
	Normal
)

// String returns the law's name in an experiment file.
func (k RewardNoise) String() string {
	return [...]string{"uniform", "two-point", "normal"}[k]
}

// Moment returns E zᵖ.
func (k RewardNoise) Moment(p int) float64 {
	if p%2 == 1 {
		return 0
	}
	moment := 1.0
	for i := 2; i <= p; i += 2 {
		switch k {
		case Uniform:
			moment *= 3 * float64(i-1) / float64(i+1)
		case Normal:
			moment *= float64(i - 1)
		case TwoPoint:
		}
	}
	return moment
}
