package presets_test

import (
	"fmt"
	"log"

	"github.com/tdsde/tdsde/model/presets"
)

func ExampleFind() {
	info, _ := presets.Find("random-walk")
	walk, err := info.Build(map[string]float64{"states": 7})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(walk.Transitions.Rows, "states, of which these are terminal:", walk.Terminal)
	// Output: 9 states, of which these are terminal: [0 8]
}
