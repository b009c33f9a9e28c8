package recursion

import "github.com/tdsde/tdsde/model/vec"

// episodeBatch is the steps that are drawn between two looks at whether all paths have ended their episodes.
const episodeBatch = 8

// advanceEpisodes takes each path to the end of some more episodes. A path that gets there
// first waits for the others, on the transition that changes nothing. How long it waits must
// not move its own stream, so the episodes draw from streams that are seeded from that one.
func (e *singleSteps) advanceEpisodes(s *Stepper, p *Paths, episodes int) {
	var streams vec.Streams
	s.kernel.Bits(streams[:], p.streams)
	transitions, states := e.system.Update.Transitions, p.states
	wait := uint32(len(transitions)) // the rules' extra transition
	var ended [vec.Lanes]int
	for running := min(episodes, 1) * vec.Lanes; running > 0; {
		s.draws.steps(&streams, &states, e.chain, episodeBatch)
		for step := range episodeBatch {
			picks := &s.draws.picks[step]
			for lane, pick := range picks {
				switch {
				case ended[lane] == episodes:
					picks[lane] = wait
				case transitions[pick].Ends:
					p.states[lane] = uint32(transitions[pick].To)
					ended[lane]++
					if ended[lane] == episodes {
						running--
					}
				}
			}
		}
		e.take(s, p, episodeBatch)
	}
}
