package sim

import (
	"fmt"
	"strings"
)

// FloorStride is the piece of a model's floor, over α.
var FloorStride = floorStride

// Method names the way that the Simulator steps, so that a test can check that it
// covers the way it means to.
func (s *Simulator) Method() string {
	var way any
	switch d := s.dynamics.(type) {
	case *discrete:
		return d.tables.Engine()
	case *continuous:
		way = d.noise
	}
	name := fmt.Sprintf("%T", way)
	return name[strings.Index(name, ".")+1:]
}
