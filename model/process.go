package model

// A Process is the recursion itself, or one of the diffusions that model it.
type Process int

// The processes. TD stands for the recursion, whatever its algorithm.
const (
	TD Process = iota
	SDE
	ODE
	IID
	OU
	Corrected
)

var (
	// Models lists the diffusions in their usual order.
	Models = []Process{SDE, ODE, IID, OU, Corrected}
	// Processes lists the recursion and then its models.
	Processes = append([]Process{TD}, Models...)
)

var processes = [...]struct {
	name, meaning                                   string
	discrete, random, markov, frozen, correctsDrift bool
}{
	TD:        {name: "td", meaning: "the recursion itself", discrete: true, random: true, markov: true},
	SDE:       {name: "sde", meaning: "the paper's SDE", random: true, markov: true},
	ODE:       {name: "ode", meaning: "the mean dynamics, with no noise"},
	IID:       {name: "iid", meaning: "an SDE that takes the samples as independent", random: true},
	OU:        {name: "ou", meaning: "an SDE whose noise is frozen at θ*", random: true, markov: true, frozen: true},
	Corrected: {name: "corrected", meaning: "the SDE with a drift of order α added", random: true, markov: true, correctsDrift: true},
}

// ProcessNamed returns the process that has this name in experiments and tables.
func ProcessNamed(name string) (Process, bool) {
	for _, p := range Processes {
		if p.String() == name {
			return p, true
		}
	}
	return 0, false
}

// Names returns the name of each process.
func Names(list []Process) []string {
	names := make([]string, len(list))
	for i, p := range list {
		names[i] = p.String()
	}
	return names
}

// String returns the process's name in experiments and tables.
func (p Process) String() string { return processes[p].name }

// Meaning says in a few words what the process is.
func (p Process) Meaning() string { return processes[p].meaning }

// Discrete reports whether the process moves in steps that the chain drives.
func (p Process) Discrete() bool { return processes[p].discrete }

// Random reports whether the process has noise.
func (p Process) Random() bool { return processes[p].random }

// Markov reports whether the noise has the long-run covariance Γ, and not that of one step.
func (p Process) Markov() bool { return processes[p].markov }

// Frozen reports whether the noise is that at θ*, wherever θ is.
func (p Process) Frozen() bool { return processes[p].frozen }

// Rival reports whether the process is a model with the SDE's drift and some other noise.
func (p Process) Rival() bool { return !p.Discrete() && !p.CorrectsDrift() && p != SDE }

// CorrectsDrift reports whether the drift and the start have the terms of order α that give weak order 2.
func (p Process) CorrectsDrift() bool { return processes[p].correctsDrift }
