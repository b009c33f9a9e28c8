package report

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

// written returns the files of set's report, having checked that its figures are sound.
func written(t *testing.T, set *tables.Set) map[string]string {
	t.Helper()
	dir := t.TempDir()
	must(t, Write(dir, set))
	files := contents(t, dir)
	for name, text := range files {
		switch filepath.Ext(name) {
		case ".svg":
			must(t, xml.Unmarshal([]byte(text), new(struct{})))
			says(t, text, "!NaN", "!Inf")
		case ".csv":
			if len(csvRows(t, text)) == 0 {
				t.Errorf("%s has no numbers", name)
			}
			says(t, text, "!NaN", "!Inf")
		}
	}
	return files
}

func figureFiles(files map[string]string) []string {
	return lists.Filter(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return strings.HasPrefix(name, "figures/") && !strings.HasPrefix(name, "figures/.")
	})
}

func wantFigures(t *testing.T, files map[string]string, names ...string) {
	t.Helper()
	var want []string
	for _, name := range names {
		want = append(want, "figures/"+name+".svg", "figures/"+name+".pdf", "figures/"+name+".csv")
	}
	slices.Sort(want)
	if got := figureFiles(files); !slices.Equal(got, want) {
		t.Errorf("wrote %v, want %v", got, want)
	}
	if got := strings.Count(files[PageName], "<svg "); got != len(names) {
		t.Errorf("%d figures in the page, want %d", got, len(names))
	}
}

func TestPageIsTheSameFromStoredTables(t *testing.T) {
	set := invented()
	set.Problems[0].Note = "the chain is periodic\nthe features have rank 1"
	files := written(t, set)
	wantFigures(t, files, "weak-error", "gap", "floor", "paths", "moments", "covariance")
	says(t, files[PageName], `<h1 class="agrees">The results are consistent`,
		"<p>The features have rank 1.", "!<script", "!src=")
	says(t, summary(t, set), "!periodic")
	says(t, files["figures/floor.pdf"], "%PDF", "!Date")

	dir := t.TempDir()
	must(t, tables.Write(dir, set))
	reader, err := tables.Open(dir)
	must(t, err)
	defer reader.Close()
	stored, err := Read(reader)
	must(t, err)
	if !reflect.DeepEqual(written(t, stored), files) {
		t.Error("the report changed with the order of the rows, or with the clock")
	}
}

// shown is what a browser would show of a page.
type shown struct {
	headline, text string
	links          []string
}

func parsePage(t *testing.T, page string) shown {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(page))
	decoder.Strict, decoder.AutoClose, decoder.Entity = false, xml.HTMLAutoClose, xml.HTMLEntity
	var s shown
	var text strings.Builder
	var open []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			s.text = text.String()
			return s
		}
		must(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, token.Name.Local)
			if token.Name.Local == "a" {
				s.links = append(s.links, token.Attr[0].Value)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
			text.WriteString(" ")
		case xml.CharData:
			if slices.Contains(open, "h1") {
				s.headline = cmp.Or(s.headline, string(token))
			}
			if slices.Contains(open, "main") && !slices.Contains(open, "svg") {
				text.Write(token)
			}
		}
	}
}

// checkPage checks that the page has every word of the summary, in order, and a file behind every link.
func checkPage(t *testing.T, set *tables.Set) {
	t.Helper()
	files := written(t, set)
	page, text := parsePage(t, files[PageName]), summary(t, set)
	if page.headline == "" {
		t.Error("the page has no headline")
	}
	says(t, text, strings.Join(strings.Fields(page.headline), " "))
	says(t, page.text, "!%!")
	rest := strings.Fields(page.text)
	for line := range strings.Lines(text) {
		for word := range strings.FieldsSeq(line) {
			i := slices.Index(rest, word)
			if i < 0 {
				t.Fatalf("the page lacks the summary's line %q", line)
			}
			rest = rest[i+1:]
		}
	}
	for _, link := range page.links {
		if id, isAnchor := strings.CutPrefix(link, "#"); isAnchor {
			says(t, files[PageName], `id="`+id+`"`)
		} else if files[link] == "" {
			t.Errorf("the link to %s leads nowhere", link)
		}
	}
	if want := len(figureFiles(files)); strings.Count(files[PageName], "<svg ")*3 != want {
		t.Errorf("%d figure files, not three for each figure of the page", want)
	}
}

func TestPageOfEachSituation(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("draws many figures")
	}
	for name, situation := range situations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			set := invented("sqerr")
			situation.change(set)
			checkPage(t, set)
		})
	}
}

// Whatever numbers and nulls the tables hold, there is a report.
func TestAnyValuesDraw(t *testing.T) {
	t.Parallel()
	values := []float64{0, 0, -1, 1, 1 + 1e-15, 1e8, 1e8 + 1e-7, 5e-324, 1e-300, 1e-20, 1e100, -1e300, math.MaxFloat64}
	seeds := uint64(16)
	if testing.Short() {
		seeds = 3
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		set := []*tables.Set{invented("sqerr"), inventedClaims(), largeSweep(4), invented("sqerr")}[seed%4]
		if seed%4 == 3 {
			withLaws(set)
		}
		if set.Problems != nil {
			[]func(*tables.Set){withSteps, withEpisodes, func(*tables.Set) {}}[seed%3](set)
		}
		share, lost := random.Float64(), random.Float64()/2
		for _, table := range reflect.ValueOf(set).Elem().Fields() {
			if table.Kind() != reflect.Slice {
				continue
			}
			table.SetLen(table.Len() - int(lost*float64(table.Len())))
			for _, row := range table.Seq2() {
				for _, field := range row.Fields() {
					if x, ok := field.Addr().Interface().(**float64); ok && random.Float64() < share {
						*x = []*float64{nil, &values[random.IntN(len(values))]}[min(random.IntN(4), 1)]
					}
				}
			}
		}
		checkPage(t, set)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "</title></text><script>\x1b[2J\x00&"
	set := invented(text)
	claims := inventedClaims()
	set.Claims, set.ClaimPoints = claims.Claims[:1], claims.ClaimPoints
	set.Claims[0].Claim, set.Claims[0].YLabel, set.Claims[0].Evidence = "../"+text, text, text
	each(set.ClaimPoints, func(p *tables.ClaimPoint) { p.Claim, p.Series = "../"+text, text })
	set.Metadata.Experiment, set.Metadata.Program, set.Problems[0].Note = text, text, text
	files := written(t, set)
	wantFigures(t, files, "title-text-script-2j", "weak-error", "gap", "floor", "paths", "moments", "covariance")
	for _, content := range []string{files[PageName], files["figures/weak-error.svg"]} {
		says(t, content, "&lt;script&gt;", "!<script")
	}
	says(t, summary(t, set)+summary(t, invented(text)), "<script>", "!\x1b", "!\x00")
}

func largeSweep(n int) *tables.Set {
	var values []map[string]any
	for i := range n {
		values = append(
			values,
			map[string]any{"seed": float64(i / 2), "problem.features": []string{"tabular", "rbf"}[i%2]},
		)
	}
	return swept(values...)
}

func TestLargeSweepDrawsAFewVariants(t *testing.T) {
	files := written(t, largeSweep(20))
	says(t, files[PageName], "a full account of 3 of 20 variants", "range over 10 seeds")
	for _, name := range []string{"sweep-weak-error", "sweep-problem-features", "weak-error", "weak-error-variant-20"} {
		says(t, files["figures/"+name+".svg"], "<svg")
	}
}

func BenchmarkWrite(b *testing.B) {
	var tests []string
	for i := range 50 {
		tests = append(tests, fmt.Sprint("theta", i+1))
	}
	for name, set := range map[string]*tables.Set{"6 tests": invented(tests[:6]...), "50 tests": invented(tests...),
		"200 variants": largeSweep(200)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := Write(b.TempDir(), set); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
