package document

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/latex"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

//go:embed page.html
var pageTemplate string

// The most rows of a folded table, and the most bytes of the experiment, that the page shows.
const (
	detailRows      = 200
	experimentBytes = 20_000
)

// A Page is some documents as the template sees them. Call DrawFigures, say which files are saved, and call HTML.
type Page struct {
	Documents  []pageDocument
	Figures    []*PageFigure // those of all the sections
	Tables     []*Attachment // the same
	Program    string
	Experiment string

	anchors map[string]bool
	names   map[[2]string]bool // of the attachments, each after its kind
}

type pageDocument struct {
	Document
	Sections []pageSection
}

type pageSection struct {
	Section
	Figures []*PageFigure
	LaTeX   *Attachment // or nil
}

// An Attachment is a figure or a table, under a name that no other of its kind has.
type Attachment struct {
	Name  string
	Files []File
	// Saved and Taken list the formats that have a file, and those whose name a user's file has.
	Saved, Taken []string
}

// A PageFigure is a figure that has something to show.
type PageFigure struct {
	Attachment
	Chart chart.Figure
}

// A File is an attachment in one format.
type File struct {
	Format string
	Data   []byte
}

// Inline returns the figure for use within the page. The SVG canvas has escaped all its text.
func (f *PageFigure) Inline() template.HTML { return template.HTML(f.Files[0].Data) }

// Pixels returns the figure's width on the page, which is larger than in print.
func (f *PageFigure) Pixels() int {
	const pixelsPerPoint = 1.8
	return int(f.Chart.Width() * pixelsPerPoint)
}

// NewPage lays out the documents, over the version of the program that ran and the experiment's text.
func NewPage(documents []Document, program, experiment string) *Page {
	if len(experiment) > experimentBytes {
		experiment = strings.ToValidUTF8(experiment[:experimentBytes], "") + "\n… (experiment.yaml has the rest)"
	}
	p := &Page{Program: program, Experiment: experiment, anchors: map[string]bool{}, names: map[[2]string]bool{}}
	for _, d := range documents {
		var sections []pageSection
		for _, s := range d.Sections {
			p.anchors[s.ID] = s.ID != ""
			s.Table = s.Table.compact()
			s.Details = shortened(s.Details)
			figures := p.addFigures(s)
			if s.hasText() || len(figures) > 0 {
				sections = append(sections, pageSection{s, figures, p.addTable(s)})
			}
		}
		p.Documents = append(p.Documents, pageDocument{d, sections})
	}
	return p
}

// shortened returns the first rows of each table that has any.
func shortened(details []Table) (shown []Table) {
	for _, table := range details {
		if n := len(table.Rows); n > detailRows {
			table.Title += " (the first " + words.OutOf(detailRows, n, "row") + ")"
			table.Rows = table.Rows[:detailRows]
		}
		if len(table.Rows) > 0 {
			shown = append(shown, table.compact())
		}
	}
	return shown
}

// addFigures adds those of a section's figures that are not blank, and returns them.
func (p *Page) addFigures(s Section) []*PageFigure {
	if s.Figures == nil {
		return nil
	}
	first := len(p.Figures)
	for _, f := range s.Figures() {
		if f = f.Drawable(); len(f.Panels) > 0 {
			name := p.fileName("figure", f.Name, s.Variant)
			p.Figures = append(p.Figures, &PageFigure{Attachment{Name: name}, f})
		}
	}
	return p.Figures[first:]
}

// addTable adds a section's table as LaTeX, and returns it, if it has one.
func (p *Page) addTable(s Section) *Attachment {
	if s.Name == "" || len(s.Table.Rows) == 0 {
		return nil
	}
	table := latex.Table(s.Table)
	table.Title = s.Title
	added := &Attachment{Name: p.fileName("table", s.Name, s.Variant), Files: []File{{"tex", table.Tabular()}}}
	p.Tables = append(p.Tables, added)
	return added
}

const longestFileName = 80

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// fileName makes a name, which may come from a table, safe and unique among those of its kind.
func (p *Page) fileName(kind, name string, variant int) string {
	if variant > 1 || variant == 1 && p.names[[2]string{kind, name}] {
		name += fmt.Sprint("-variant-", variant)
	}
	base := strings.Trim(notInFileNames.ReplaceAllString(strings.ToLower(name), "-"), "-")
	base = base[:min(len(base), longestFileName)]
	base = cmp.Or(strings.TrimRight(base, "-"), kind)
	name = base
	for n := 2; p.names[[2]string{kind, name}]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	p.names[[2]string{kind, name}] = true
	return name
}

// DrawFigures fills in each figure's Files, on all cores. Inches is their width, or 0 for the usual ones.
func (p *Page) DrawFigures(inches float64) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := func(file *File, format string, draw func() ([]byte, error)) {
		group.Go(func() error {
			data, err := draw()
			*file = File{format, data}
			return err
		})
	}
	for _, f := range p.Figures {
		f.Chart.Inches, f.Files = inches, make([]File, 3)
		start(&f.Files[0], "svg", f.Chart.SVG)
		start(&f.Files[1], "pdf", f.Chart.PDF)
		start(&f.Files[2], "csv", f.Chart.CSV)
	}
	return group.Wait()
}

// HTML returns the page.
func (p *Page) HTML() ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"anchor": func(cell string) bool { return p.anchors[cell] },
		"long":   func(cell string) bool { return width(cell) > 40 },
		"upper":  strings.ToUpper,
		"tone":   toneOf,
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = t.Execute(&b, p)
	return b.Bytes(), err
}

// toneOf returns the tone of a cell that is a verdict, alone or as in "unresolved 1/2", and otherwise "".
func toneOf(cell string) Tone {
	word, rest, _ := strings.Cut(cell, " ")
	if strings.Trim(rest, "0123456789/") != "" {
		return ""
	}
	return Tones[word]
}
