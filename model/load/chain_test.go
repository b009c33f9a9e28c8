package load

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"unicode/utf16"
)

const sampleChain = "[[0.5 0.25 0.25] [0 0.75 0.25] [0.125 0.875 0]]"

func utf16File(text string) string {
	file := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		file = append(file, byte(unit), byte(unit>>8))
	}
	return string(file)
}

// savedChains are sampleChain as it gets saved, with the labels and the warning that result.
var savedChains = []struct{ name, text, labels, warning string }{
	{"fractions", "1/2,1/4,1/4\n0,3/4,1/4\n1/8,7/8,0", "", ""},
	{"UTF-16", utf16File("\tä\tb\tc\r\nä\t0,5\t0,25\t0,25\r\nb\t\t0,75\t0,25\r\nc\t0,125\t0,875\t\r\n"), "ä b c", ""},
	{
		"spreadsheet",
		"\ufeffsep=;\nYear;2024;;\n;;;\nfrom\\to;a;b;c\na;50%;25%;25%\n;;;\nb;;75%;25%\nc;12,5%;87,5%;\n" +
			"Source: survey;;;\n",
		"a b c", "",
	},
	{
		"MATLAB",
		"% P\n   5.0000000e-01   2.5000000e-01   2.5000000e-01\n   0.0000000e+00   7.5000000e-01   2.5000000e-01\n" +
			"   1.2500000e-01   8.7500000e-01   0.0000000e+00\n",
		"", "",
	},
	{"corner of zero", "0,1,2,3\n1,.5,.25,.25\n2,0,.75,.25\n3,.125,.875,0\n", "1 2 3", ""},
	{
		"write.csv", `"","V1","V2","V3"` + "\n\"1\",.5,.25,.25\n\"2\",0,.75,.25\n\"3\",.125,.875,0\n", "1 2 3",
		"by position",
	},
	{
		"write.table", `"V1" "V2" "V3"` + "\n\"1\" .5 .25 .25\n\"2\" 0 .75 .25\n\"3\" .125 .875 0\n", "1 2 3",
		"by position",
	},
	{"named axes", "to,a,b,c\nfrom,,,\na,.5,.25,.25\nb,0,.75,.25\nc,.125,.875,0\n", "a b c", ""},
	{
		"labels with spaces", ",room 1,room 2,room 3\nroom 1,.5,.25,.25\nroom 2,0,.75,.25\nroom 3,.125,.875,0\n",
		"room 1 room 2 room 3", "",
	},
	{"labels in another case", ",C,A,B\na,.25,.5,.25\nb,.25,0,.75\nc,0,.125,.875\n", "a b c", ""},
	{"labels as floats", ",2.0,0.0,1.0\n0,.25,.5,.25\n1,.25,0,.75\n2,0,.125,.875\n", "0 1 2", ""},
	{"mixed labels", "0,1,2+\n.5,.25,.25\n0,.75,.25\n.125,.875,0\n", "0 1 2+", ""},
	{
		"labels named like list columns", ",source,next,s\nsource,.5,.25,.25\nnext,0,.75,.25\ns,.125,.875,0\n",
		"source next s", "",
	},
	{"labels last", "c,b,a,state\n.25,.25,.5,a\n.25,.75,0,b\n0,.875,.125,c\n", "a b c", ""},
	{
		"remarks", ",a,b,c,note\na,.5,.25,.25,ok\nb,0,.75,.25,ok\nc,.125,.875,0,new\n", "a b c",
		`column 5 ("note") holds words`,
	},
	{
		"totals", ",a,b,c,Total\na,.5,.25,.25,1\nb,0,.75,.25,1\nc,.125,.875,0,1\nTotal,.625,1.875,.5,3\n", "a b c",
		"sums the others",
	},
	{
		"Markdown",
		"|   | a | b | c |\n|:--|--:|--:|--:|\n| a | .5 | .25 | .25 |\n| b | 0 | .75 | .25 |\n| c | .125 | .875 | 0 |",
		"a b c", "",
	},
	{
		"list",
		"A list\nnote;PROBABILITY;To;From\n;0,25;c;a\n;0,5;a;a\nx, y;0,25;b;a\n;;;\n;0,75;b;b\n;0,25;c;b\n;0;c;c\n" +
			";0,125;a;c\n;0,875;b;c\n",
		"a b c", `"note" was left out`,
	},
	{
		"list with accents composed or not",
		"from,to,p\né,é,.5\ne\u0301,b,.25\né,c,.25\nb,b,.75\nb,c,.25\nc,e\u0301,.125\nc,b,.875", "é b c", "",
	},
	{
		"list from savetxt",
		"# from to probability\n0.0e+00 0 .5\n0 1 .25\n0 2.0 .25\n1 1 .75\n1 2 .25\n2 0 .125\n2 1 .875\n", "0 1 2",
		"",
	},
	{
		"list from write.table",
		`"from" "to" "probability"` + "\n\"1\" 1 1 .5\n\"2\" 1 2 .25\n\"3\" 1 3 .25\n\"4\" 2 2 .75\n\"5\" 2 3 .25\n" +
			"\"6\" 3 1 .125\n\"7\" 3 2 .875\n",
		"1 2 3", "",
	},
}

func TestSavedChains(t *testing.T) {
	for _, c := range savedChains {
		p, err := readChain(c.text)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		if got := fmt.Sprint(dense(p)); got != sampleChain || strings.Join(p.Labels, " ") != c.labels {
			t.Errorf("%s: got %v with the labels %q", c.name, got, p.Labels)
		}
		warnings := strings.Join(p.source.Warnings(), "\n")
		if !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got the warnings %q, want %q", c.name, warnings, c.warning)
		}
	}
}

var refusedChains = map[string]string{
	"":                                       "no row of numbers",
	"PK\x03\x04\x00":                         "zip file is damaged",
	",A,B\nA,.5,.5\nB,.9,.9\n":               `chain.csv:3: the row of state "B" sums to 1.8, not 1`,
	"1,3\n2,2\n":                             "look like counts",
	"50.5,49.5\n20,80\n":                     "look like percentages",
	".5,.1\n.5,.9\n":                         "transposed",
	".5,.52\n.5,.5\n":                        "sums to 1.02",
	"1.1,-.1\n.5,.5\n":                       "cannot be negative",
	"nan,1\n.5,.5\n":                         "holds NaN",
	"#DIV/0!,1\n.5,.5\n":                     "holds NaN",
	".5,.5,0\n.5,.5\n0,.5,.5\n":              "chain.csv:2: this row has 2 cells",
	".5,.5,0\n.5,O.5,0\n0,.5,.5\n":           `chain.csv:2: in cell 2, "O.5" is not a number`,
	".5,x,0\n.5,.5,0\n0,.5,.5\n":             `chain.csv:1: in cell 2, "x" is not a number`,
	".5,.5,0\n.5,.5,0\n":                     "2×3",
	",a,a\na,.5,.5\nb,.5,.5\n":               `two columns have the label "a"`,
	",a,end\na,.5,.5\n":                      "problem.terminal: [end] and problem.restart: a",
	"1,000;2\n3;4\n":                         "thousands separator",
	"1.000;2\n3;4\n":                         "thousands separator",
	"from,to,chance\na,a,1\n":                `no column "probability"`,
	"from,to,probability\na,b,0,5\n":         "chain.csv:2: this line has 4 cells",
	"from,to,p,P\na,a,1,1\n":                 "two columns",
	"from,to,probability\n":                  "no transitions",
	"0,0,.5\n0,1,.5\n1,0,.5\n1,2,.5\n2,0,1":  "head its columns from, to and probability",
	strings.Repeat("0,", MaxStates+99) + "1": "limit on states",
}

func TestRefusedChains(t *testing.T) {
	for text, cause := range refusedChains {
		_, err := readChain(text)
		wantError(t, text[:min(len(text), 60)], err, cause)
	}
}

func TestRoundedRowsAreRescaledOnce(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("0.33,0.33,0.33\n", 3), strings.Repeat(".17 .17 .17 .17 .17 .17\n", 6),
	} {
		p, err := readChain(text)
		if err != nil {
			t.Fatal(err)
		}
		once := fmt.Sprint(p.Outcomes)
		if math.Abs(p.Outcomes[0].Probability*float64(p.N)-1) > 1e-15 || len(p.source.Warnings()) != 1 {
			t.Errorf("got %v with the warnings %q", once, p.source.Warnings())
		}
		if err := p.Normalize(false); err != nil || fmt.Sprint(p.Outcomes) != once {
			t.Errorf("rescaling again gave %v, %v", p.Outcomes, err)
		}
	}
}

func TestSeparatorsAreSettledByTheirNeighbours(t *testing.T) {
	for text, want := range map[string]float64{
		"1,250;0,5\n1;1":     1.25,
		"1.250;0,5\n1;1":     1250,
		"1,250;0.5\n1;1":     1250,
		"1.250,2\n1,1":       1.25,
		"\"1,250\",0.5\n1,1": 1250,
	} {
		if m, err := Read("m", []byte(text), Transitions()); err != nil || m.Entries[0].Value != want {
			t.Errorf("%q: got %v, %v; want %v first", text, m, err, want)
		}
	}
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var binaryChains = []string{
	"float64.npy", "fortran-float32.npy", "big-endian.npy", "float16.npy", "int64.npy", "fortran-uint8.npy",
	"version3.npy",
	"polars.parquet", "decimals.parquet", "float16.parquet", "frame.parquet",
}

func TestBinaryFiles(t *testing.T) {
	for _, name := range binaryChains {
		file := fixture(t, name)
		m, err := Read(name, []byte(file), Transitions())
		if err != nil {
			t.Fatal(err)
		}
		p, err := Chain(m)
		if err != nil || p.Normalize(true) != nil || fmt.Sprint(dense(p)) != sampleChain {
			t.Fatalf("%s: got %v, %v", name, p, err)
		}
		for _, o := range p.Outcomes {
			if want := float64(10*o.From + o.To - 3); m.isList() && o.Reward != want {
				t.Errorf("%s: got %+v, want the reward %v", name, o, want)
			}
		}
		for _, length := range []int{7, 40, len(file) - 1} {
			_, err := readChain(file[:length])
			wantError(t, name, err, "damaged")
		}
	}
	m, err := Read("", []byte(fixture(t, "bool.npy")), Transitions())
	if err != nil || len(m.Entries) != 7 || m.Entries[6] != (Entry{Row: 2, Col: 1, Value: 1}) {
		t.Errorf("bool.npy: got %v, %v", m, err)
	}
	for name, cause := range map[string]string{"empty.npy": "empty", "complex.npy": "dtype=float"} {
		_, err := readChain(fixture(t, name))
		wantError(t, name, err, cause)
	}
}

func TestTheLimitOnEntriesHoldsInEveryFormat(t *testing.T) {
	expect := Transitions()
	expect.want.MaxEntries, expect.want.MaxRecords = 6, 6
	for _, file := range []string{
		fixture(t, "float64.npy"), fixture(t, "polars.parquet"), "from,to,p\n" + strings.Repeat("a,a,1\n", 7),
		strings.Repeat("1,1,1,1,1,1,1,1,1\n", MaxStates),
	} {
		_, err := Read("", []byte(file), expect)
		wantError(t, file[:20], err, "more than 6 entries")
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range savedChains {
		f.Add(c.text)
	}
	for text := range refusedChains {
		f.Add(text[:min(len(text), 100)])
	}
	for _, name := range binaryChains[:3] {
		f.Add(fixture(f, name))
	}
	f.Fuzz(checkAnyText)
}

// checkAnyText reads text for every purpose. It may be refused, but a chain that is not has rows that sum to 1.
func checkAnyText(t *testing.T, text string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%q: %v\n%s", text, cause, debug.Stack())
		}
	}()
	for _, states := range []*States{NewStates(3, nil), NewStates(3, []string{"a", "b", "c"})} {
		_, _ = readByState(states, text)
		_, _ = readRewards(states, text)
		if f, err := Open("f", "", []byte(text)); err == nil {
			p := &Environment{States: states, Actions: newNames("action", 2, []string{"a", "1"})}
			_, _, _ = Use(f, p.PerAction(), p.Policy)
			_, _, _ = Use(f, p.PerOutcome("reward"), p.ByOutcome)
			_, _, _ = Use(f, Vector(2), func(m *Matrix) ([]float64, error) { return m.Coordinates(2, nil, false) })
		}
	}
	p, err := readChain(text)
	if err != nil || p.N > 100 {
		return
	}
	for s, row := range dense(p) {
		if math.Abs(total(row)-1) > 1e-9 {
			t.Errorf("row %d of %q sums to %v", s, text, total(row))
		}
	}
}
