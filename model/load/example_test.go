package load_test

import (
	"fmt"
	"log"

	"github.com/tdsde/tdsde/model/load"
)

func ExampleChain() {
	const file = "from,to,probability,reward\nlow,low,50%,0\nlow,high,50%,1\nhigh,low,1,-1\n"
	m, err := load.Read("chain.csv", []byte(file), load.Transitions())
	if err != nil {
		log.Fatal(err)
	}
	p, err := load.Chain(m)
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Normalize(false); err != nil {
		log.Fatal(err)
	}
	outcomes, err := p.Join(0.9)
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range outcomes {
		fmt.Println(p.Label(o.From), "→", p.Label(o.To), o.Probability, o.Reward)
	}
	// Output:
	// low → low 0.5 0
	// low → high 0.5 1
	// high → low 1 -1
}

func ExampleStates_ByState() {
	states := load.NewStates(2, []string{"low", "high"})
	m, err := load.Read("features.csv", []byte("state;bias;x\nhigh;1;2,5\nlow;1;0,5\n"), states.PerState())
	if err != nil {
		log.Fatal(err)
	}
	features, err := states.ByState(m)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(features.RawRowView(0), features.RawRowView(1))
	// Output: [1 0.5] [1 2.5]
}
