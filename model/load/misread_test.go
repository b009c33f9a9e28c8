package load

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestABlankIsMissingUnlessItIsAProbabilityOrNeverUsed(t *testing.T) {
	states := NewStates(3, []string{"a", "b", "c"})
	for text, cause := range map[string]string{
		"x,y\n1,2\n3,\n5,6": `:3: row 1 (from 0), column "y" is blank`,
		"0,1\n1,2\n,\n5,6":  ":3: row 1", // as pandas writes a row of NaN, under its numbers for the columns
		"0\n1.5\n\"\"\n3.5": ":3: row 1",
		"a,1\nb,\nc,3":      `:2: row "b"`,
		workbook([][]any{{"x", "y"}, {1, 2}, {nil, 4}, {5, 6}}): `:4: row 1 (from 0), column "x" is blank`,
	} {
		_, err := readByState(states, text)
		wantError(t, text[:min(len(text), 30)], err, cause)
	}
	for text, cause := range map[string]string{
		"1,,3":                        "column 1 (from 0) is blank",
		"1,2,3\n4,,6\n7,8,9":          ":2: row 1 (from 0), column 1",
		"from,to,reward\na,a,1\nb,c,": ":3: the value is blank",
	} {
		_, err := readRewards(states, text)
		wantError(t, text, err, cause)
	}

	p, err := readChain("from,to,probability,reward\na,b,1,2\na,a,,\nb,a,1,\n")
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, "a list", p.CheckRewards(), `:4: the reward of the transition from "b" to "a" is blank`)
	m, err := Read("r.csv", []byte(",a,b\na,,3\nb,4,\n"), p.PerOutcome("reward"))
	if err != nil {
		t.Fatal(err)
	}
	if rewards, err := p.ByOutcome(m); err != nil || fmt.Sprint(rewards) != "[3 4]" {
		t.Errorf("blanks that are never used gave %v, %v", rewards, err)
	}
}

func TestPositionCountsOnlyForCounters(t *testing.T) {
	for _, states := range []*States{NewStates(3, []string{"low", "mid", "high"}), NewStates(3, nil)} {
		for labels, matched := range map[string]bool{
			"1 2 3": true, "V1 V2 V3": true, "state_0 state_1 state_2": true, "s01 s02 s03": true,
			"H L M": false, "V3 V1 V2": false, "10 20 30": false, "a1 b2 c3": false,
		} {
			text := "state,x\n"
			for i, label := range strings.Fields(labels) {
				text += fmt.Sprintf("%s,%d.5\n", label, i)
			}
			got, err := readByState(states, text)
			if matched && fmt.Sprint(got) != "[[0.5] [1.5] [2.5]]" ||
				!matched && !strings.Contains(fmt.Sprint(err), "are not the states'") {
				t.Errorf("%s for %q: got %v, %v", labels, states.Labels, got, err)
			}
		}
	}
}

func TestAListsStatesAreOrderedByNumber(t *testing.T) {
	p, err := readChain("from,to,probability\n2,0,1\n1,2,1\n0,1,.25\n0,2,.75\n")
	if err != nil || fmt.Sprint(p.Labels, dense(p)) != "[0 1 2] [[0 0.25 0.75] [0 0 1] [1 0 0]]" {
		t.Errorf("got %v, %v", p, err)
	}
}

// Every law that was rounded is accepted, and none from which a number in the last place but one has gone missing.
func TestOnlyRoundingExplainsARowsSum(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range forms() / 3 {
		n, format, digits := 2+random.IntN(6), pick[byte](random, 'f', 'g'), 3+random.IntN(3)
		lost := math.Pow10(1 - digits)
		var rounded, short []string
		for row := range n {
			law := make([]float64, n)
			for j := range law {
				law[j] = 0.1 + random.Float64()
			}
			var cells []string
			for _, weight := range law {
				cells = append(cells, strconv.FormatFloat(weight/total(law), format, digits, 64))
			}
			rounded = append(rounded, strings.Join(cells, ","))
			if row == 0 {
				cells[0] = strconv.FormatFloat(law[0]/total(law)-lost, format, digits, 64)
			}
			short = append(short, strings.Join(cells, ","))
		}
		if _, err := readChain(strings.Join(rounded, "\n")); err != nil {
			t.Errorf("%q: %v", rounded, err)
		}
		_, err := readChain(strings.Join(short, "\n"))
		wantError(t, fmt.Sprint(short), err, "rounding to the decimals given does not explain")
	}
}

func TestLabelsRemarksAndTotalsAreToldFromNumbers(t *testing.T) {
	const a, b, c = ".5,.25,.25", "0,.75,.25", ".125,.875,0"
	for text, labels := range map[string]string{
		",NA,EU,0.5\nNA,%s\nEU,%s\n0.5,%s":                 "NA EU 0.5",
		"from,1/2,1/4,end\n1/2,%s\n1/4,%s\nend,%s":         "1/2 1/4 end",
		",True,False,maybe\nTrue,%s\nFalse,%s\nmaybe,%s":   "True False maybe",
		"a,b,c,\n%s,1\n%s,1\n%s,1":                         "a b c",
		"state,a,b,c,\na,%s,1\nb,%s,1\nc,%s,1":             "a b c",
		",a,b,c,Summe\na,%s,1\nb,%s,1\nc,%s,1":             "a b c",
		"%s,1\n%s,1\n%s,1":                                 "",
		",a,b,c\na,%s\nb,%s\nc,%s\n,.625,1.875,.5":         "a b c",
		",a,b,c,note\na,%s,\nb,%s,check this\nc,%s,":       "a b c",
		"state,0,1,2,note\n0,%s,ok\n1,%s,ok\n2,%s,checked": "0 1 2",
	} {
		p, err := readChain(fmt.Sprintf(text, a, b, c))
		if err != nil || fmt.Sprint(dense(p)) != sampleChain || strings.Join(p.Labels, " ") != labels {
			t.Errorf("%q: got %v, %v", text, p, err)
		}
	}
	_, err := readChain(fmt.Sprintf(",a,b,c,\na,%s,7\nb,%s,1\nc,%s,1", a, b, c))
	wantError(t, "a column that is no total", err, "has no label")
	for text, states := range map[string]*States{
		"x1,x2,note\n1,1,ok\n2,4,ok\n3,9,ok":                  NewStates(3, nil),
		"note,state,x,y\nlast,2,3,9\nfirst,0,1,1\nnext,1,2,4": NewStates(3, nil),
		"state,name,x,y,note\n0,high,3,9,ok\n1,low,1,1,new\n2,mid,2,4,good": NewStates(3,
			[]string{"low", "mid", "high"}),
	} {
		if got, err := readByState(states, text); err != nil || fmt.Sprint(got) != "[[1 1] [2 4] [3 9]]" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestLabelsThatDifferOnlyInCaseAreTwoStates(t *testing.T) {
	p, err := readChain("from,to,probability\na,A,1\nA,a,2^(0)\n")
	if err != nil || p.N != 2 {
		t.Fatalf("got %v, %v", p, err)
	}
	if got := fmt.Sprint(p.source.Warnings()); !strings.Contains(got, `"A" differs from another label only in case`) {
		t.Errorf("got the warnings %s", got)
	}
}

func TestAnArraysActionsComeFirst(t *testing.T) {
	for shape, cause := range map[string]string{"3, 2, 3": "transpose(1, 0, 2)", "3, 3, 2": "transpose(2, 0, 1)"} {
		_, err := readChain(npyFile("<f8", shape, make([]float64, 18)))
		wantError(t, shape, err, cause)
	}
}

func TestTooManyLayersAreRefusedBeforeAnyIsRead(t *testing.T) {
	_, err := readMember(`{"A": [`+strings.Repeat(`[["x"]],`, MaxStates)+`[["x"]]]}`, "A")
	wantError(t, "layers", err, "more than 10000 rows or columns")
}
