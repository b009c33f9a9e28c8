package load

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestWhatAListLeavesOutIsNamed(t *testing.T) {
	const lines = "a,a,.5%[1]s\na,#b,.5%[1]s\n#b,a,1%[1]s\n"
	plain, wide := fmt.Sprintf(lines, ""), fmt.Sprintf(lines, ",7")
	for text, warning := range map[string]string{
		"from,to,p\n" + plain:                   "",
		"```csv\nfrom,to,p\n" + plain + "```\n": "",
		"from,to,p\n" + plain + "# a,a,1\n":     "",
		"from,to,p\n" + plain + "#a,a,1\n":      `:5: this line was left out as a remark, since "#a" names no state`,
		"from,to,p\n" + plain + "Total,,2\n":    `:5: the line that begins with "Total" gives no transition`,
		"from,to,p\nid,id,share\n" + plain:      ":2: the line that begins",
		"from,to,p\n,,[-]\n" + plain:            ":2: the line that begins",
		"a,a,1\nfrom,to,p\n" + plain:            ":1: this line stands above the header",
		"from,to,p,cost\n" + wide:               `the column "cost" was left out`,
		"from,to,probability,count\n" + wide:    `the column "count" was left out`,
		"from,to,p,discount\n" + wide:           "give problem.discount",
	} {
		p, err := readChain(text)
		if err != nil || fmt.Sprint(p.Labels, dense(p)) != "[a #b] [[0.5 0.5] [1 0]]" {
			t.Errorf("%q: got %v, %v", text, p, err)
		} else if got := strings.Join(p.source.Warnings(), "\n"); !strings.Contains(got, warning) ||
			warning == "" && got != "" {
			t.Errorf("%q: got the warnings %q, want %q", text, got, warning)
		}
	}
}

func TestAColumnOfTrueAndFalseIsNeverLeftOut(t *testing.T) {
	const lines = "\na,a,.5,False\na,b,.5,True\nb,a,1,False"
	for _, name := range []string{"done", "dones", "is_done", "terminal", "Is Terminal"} {
		if p, err := readChain("from,to,p," + name + lines); err != nil || !p.Outcomes[1].Done || p.Outcomes[0].Done {
			t.Errorf("%s: got %v, %v", name, p, err)
		}
	}
	_, err := readChain("from,to,p,finished" + lines)
	wantError(t, "finished", err, `"finished" holds true and false`)
}

func TestWhatATableLeavesOutIsNamed(t *testing.T) {
	states := NewStates(3, []string{"a", "#b", "c"})
	for text, warning := range map[string]string{
		"state,x,y\n,m,s\na,1,1\n#b,2,4\nc,3,9":          "units are not applied",
		"id,state,x,y\n7,a,1,1\n8,#b,2,4\n9,c,3,9":       `column 1 ("id") holds labels too`,
		"state,x,y,sum\na,1,1,2\n#b,2,4,6\nc,3,9,12":     "the last column sums the others",
		"state,x,y\na,1,1\n#b,2,4\nc,3,9\nsee,the,notes": ":5: this line is mostly words",
		"1,1\n2,4\n3,9": "column 1 was taken for values",
		workbook([][]any{{"Read me"}}, [][]any{{"state", "x", "y"}, {"a", 1, 1}, {"#b", 2, 4},
			{"c", 3, 9}}): `and not "table 1"`,
	} {
		m, err := Read("f", []byte(text), states.PerState())
		if err != nil {
			t.Fatalf("%.40q: %v", text, err)
		}
		got := strings.Join(m.Warnings(), "\n")
		if cells(m) != "0×3×2 [1 1 2 4 3 9]" || !strings.Contains(got, warning) {
			t.Errorf("%.40q: got %s, with the warnings %q", text, cells(m), got)
		}
	}
	for _, text := range []string{
		"node,x\n2,.5\n0,1\n1,3", ",id,x\n0,2,.5\n1,0,1\n2,1,3", "No.,state,x\n1,2,.5\n2,0,1\n3,1,3",
	} {
		_, err := readByState(NewStates(3, nil), text)
		wantError(t, text, err, "may number the states or hold values")
	}
}

func TestParquetsTypesKeepTheirMeaning(t *testing.T) {
	two := NewStates(2, nil)
	got, err := readByState(two, fixture(t, "unsigned.parquet"))
	if err != nil || got[0][0] != 1<<31 || got[1][0] != 1<<32-1 || got[0][1] != 1<<63 {
		t.Errorf("unsigned integers: got %v, %v", got, err)
	}
	got, err = readByState(NewStates(2, []string{"(0, 0)", "(0, 1)"}), fixture(t, "grid.parquet"))
	if err != nil || fmt.Sprint(got) != "[[5] [3]]" {
		t.Errorf("an index of rows and columns: got %v, %v", got, err)
	}
	for name, cause := range map[string]string{
		"timestamp.parquet": "dates or times", "duration.parquet": "dates or times", "grid.parquet": "not the states'",
	} {
		_, err := readByState(two, fixture(t, name))
		wantError(t, name, err, cause)
	}
}

func TestRepeatedTruthsInASparseMatrixAreOne(t *testing.T) {
	file := sparse("coo", "row.npy", ints(0, 0, 1), "col.npy", ints(2, 2, 0), "data.npy",
		npyFile("|b1", "3,", []bool{true, true, true}))
	if got, err := readMember(file, ""); got != "0×2×3 [0 0 1 1 0 0]" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

// oneSheet returns a workbook with this XML for its rows, and these attributes for its calculation.
func oneSheet(rows, calculation string) string {
	return zipped(
		"xl/workbook.xml", `<workbook><sheets><sheet name="a" id="r1"/></sheets><calcPr `+calculation+`/></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="r1" Target="/xl/a.xml"/></Relationships>`,
		"xl/a.xml", "<worksheet><sheetData>"+rows+"</sheetData></worksheet>")
}

func TestAWorkbooksCellIsUsedOnlyIfItsValueIsANumber(t *testing.T) {
	const calculated = `<row><c r="A1"><v>2</v></c></row><row><c r="A2"><f>A1+1</f><v>3</v></c></row>`
	if got, err := readMember(oneSheet(calculated, ""), ""); got != "0×2×1 [2 3]" || err != nil {
		t.Errorf("a calculated formula: got %s, %v", got, err)
	}
	for _, stale := range []string{`fullCalcOnLoad="1"`, `calcCompleted="0"`, `calcOnSave="false"`} {
		_, err := readMember(oneSheet(calculated, stale), "")
		wantError(t, stale, err, `A2 holds the formula "=A1+1"`)
	}
	for format, isDate := range map[string]bool{
		"d-mmm": true, "[h]:mm": true, "0.00E+00": false, `0.0 "days"`: false, "[Red]General": false,
	} {
		book := excelize.NewFile()
		style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		_, _ = book.SetSheetCol("Sheet1", "A1", &[]any{2, 46024}), book.SetCellStyle("Sheet1", "A2", "A2", style)
		file, _ := book.WriteToBuffer()
		_, err := readMember(file.String(), "")
		if isDate != strings.Contains(fmt.Sprint(err), "A2 holds a date") || !isDate && err != nil {
			t.Errorf("%s: got %v", format, err)
		}
	}
	got, err := readMember(workbook([][]any{{"1.250"}, {"1.234,5"}}), "")
	if got != "0×2×1 [1250 1234.5]" || err != nil {
		t.Errorf("numbers as text: got %s, %v", got, err)
	}
}

func TestSmallFilesThatUnpackToTooMuchAreRefused(t *testing.T) {
	const nineMiB = 9 << 20
	for cause, file := range map[string]string{
		"longer than the limit of 4 MiB": gzipped(strings.Repeat("0,", nineMiB/2)),
		"larger than the limit of 8.0":   gzipped("[" + strings.Repeat("0,", nineMiB/2)),
		"over 100 times its size":        oneSheet(strings.Repeat("<row/>", nineMiB/6), ""),
		"more than 10000 rows or col":    oneSheet(strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 1000), ""),
		"over 1200 rows":                 gzipped(strings.Repeat("1\n", 2000)),
	} {
		_, err := readMember(file, "")
		wantError(t, cause, err, cause)
	}
}

func TestRowsThatAreCalledNextStatesAreNotTakenForThoseLeft(t *testing.T) {
	states := NewStates(2, []string{"a", "b"})
	for text, cause := range map[string]string{
		"next_state,reward\na,1\nb,2":    "these go by next state",
		`to\from,a,b` + "\na,1,2\nb,3,4": "transpose it if they are",
	} {
		_, err := readRewards(states, text)
		wantError(t, text, err, cause)
	}
	for _, text := range []string{
		"to,a,b\na,.5,1\nb,.5,0", "to,a,b\na,.5,.5\nb,1,0", "to,a,b\nfrom,,\na,.5,.5\nb,1,0",
	} {
		if p, err := readChain(text); err != nil || fmt.Sprint(dense(p)) != "[[0.5 0.5] [1 0]]" {
			t.Errorf("%q: got %v, %v", text, p, err)
		}
	}
}

func TestALawMayLeaveStatesOut(t *testing.T) {
	states := NewStates(3, []string{"a", "b", "c"})
	for text, want := range map[string]string{"state,p\nb,1": "[0 1 0]", "c,.75\na,.25": "[0.25 0 0.75]"} {
		m, err := Read("start.csv", []byte(text), states.Distribution())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := states.ByState(m); err != nil || fmt.Sprint(got.RawMatrix().Data) != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestStatesThatWereSortedAsTextAreNamed(t *testing.T) {
	states := NewStates(3, []string{"s1", "s10", "s2"})
	m, _ := Read("r.csv", []byte("1\n2\n3"), states.PerState())
	if _, err := states.ByState(m); err != nil || !strings.Contains(fmt.Sprint(m.Warnings()), "not by number") {
		t.Errorf("got %v, with the warnings %q", err, m.Warnings())
	}
}
