package sim

import (
	"fmt"
	"strings"
)

// Method names the way that the Simulator steps, so that a test can check that it
// covers the way it means to.
func (s *Simulator) Method() string {
	var way any
	switch p := s.process.(type) {
	case *td:
		return p.tables.Engine()
	case *diffusion:
		way = p.kicks
		if f, ok := way.(factoredNoise); ok {
			way = f.factor
		}
	}
	name := fmt.Sprintf("%T", way)
	return name[strings.Index(name, ".")+1:]
}
