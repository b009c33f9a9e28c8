package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

//go:embed page.html
var pageTemplate string

// The most rows of a folded table, and the most bytes of the experiment, that the page shows.
const (
	detailRows      = 200
	experimentBytes = 20_000
)

// pixelsPerPoint enlarges the figures, which are sized for print.
const pixelsPerPoint = 1.8

// page is what the template sees.
type page struct {
	Documents  []pageDocument
	Program    string
	Experiment string

	anchors map[string]bool
	figures []*pageFigure
}

type pageDocument struct {
	Headline string
	Tone     tone
	Alerts   []string
	Remarks  []string
	Sections []pageSection
}

type pageSection struct {
	ID, Title, Intro string
	Major            bool
	Facts            []fact
	Table            pageTable
	Notes            []string
	Figures          []*pageFigure
	Details          []pageTable
}

type pageTable struct {
	Title  string
	Header []string
	Rows   [][]string
}

type pageFigure struct {
	Name, Caption string
	SVG           template.HTML
	Width         int // in pixels
	// Saved and Taken list the formats that have a file, and those whose name a user's file has.
	Saved, Taken []string

	chart chart.Figure
}

func newPage(set *tables.Set) *page {
	p := &page{Program: set.Metadata.Program, Experiment: set.Metadata.Experiment, anchors: map[string]bool{}}
	if len(p.Experiment) > experimentBytes {
		p.Experiment = strings.ToValidUTF8(p.Experiment[:experimentBytes], "") + "\n… (experiment.yaml has the rest)"
	}
	for _, d := range describe(set) {
		out := pageDocument{Headline: d.headline, Tone: d.tone, Alerts: d.alerts, Remarks: d.remarks}
		for _, s := range d.sections {
			laid := p.section(s)
			if s.hasText() || len(laid.Facts) > 0 || len(laid.Figures) > 0 {
				out.Sections = append(out.Sections, laid)
			}
		}
		p.Documents = append(p.Documents, out)
	}
	return p
}

func (p *page) section(s section) pageSection {
	table := s.table.compact()
	out := pageSection{
		ID: s.id, Title: s.title, Intro: s.intro, Major: s.major, Notes: s.notes,
		Facts: where(s.facts, func(f *fact) bool { return f.Text != "" }),
		Table: pageTable{Header: table.header, Rows: table.rows},
	}
	p.anchors[s.id] = s.id != ""
	for _, d := range where(s.details, func(d *detail) bool { return len(d.table.rows) > 0 }) {
		if n := len(d.table.rows); n > detailRows {
			d.title += fmt.Sprintf(" (the first %s)", outOf(detailRows, n, "row"))
			d.table.rows = d.table.rows[:detailRows]
		}
		table := d.table.compact()
		out.Details = append(out.Details, pageTable{d.title, table.header, table.rows})
	}
	if s.figures == nil {
		return out
	}
	for _, f := range s.figures() {
		if drawable := f.Drawable(); len(drawable.Panels) > 0 {
			laid := &pageFigure{Name: p.fileName(f.name), Caption: f.caption, Width: int(drawable.Width() * pixelsPerPoint), chart: drawable}
			out.Figures, p.figures = append(out.Figures, laid), append(p.figures, laid)
		}
	}
	return out
}

const longestFileName = 80

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// fileName makes a name, which may come from a table, safe and unique.
func (p *page) fileName(name string) string {
	base := strings.Trim(notInFileNames.ReplaceAllString(strings.ToLower(name), "-"), "-")
	base = cmp.Or(strings.TrimRight(base[:min(len(base), longestFileName)], "-"), "figure")
	name = base
	for n := 2; slices.ContainsFunc(p.figures, func(f *pageFigure) bool { return f.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// drawFigures fills in the figures, and returns their files in the folder.
func (p *page) drawFigures(folder *Folder) ([]atomicfile.File, error) {
	svgs, pdfs := make([][]byte, len(p.figures)), make([][]byte, len(p.figures))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range p.figures {
		group.Go(func() (err error) { pdfs[i], err = f.chart.PDF(); return err })
		group.Go(func() (err error) { svgs[i], err = f.chart.SVG(); return err })
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("cannot draw a figure: %w", err)
	}
	var files []atomicfile.File
	for i, f := range p.figures {
		f.SVG = template.HTML(svgs[i]) // the SVG canvas escapes all text
		for j, format := range []string{"svg", "pdf"} {
			if path := filepath.Join(folder.figures(), f.Name+"."+format); folder.isTaken(path) {
				f.Taken = append(f.Taken, format)
			} else {
				f.Saved = append(f.Saved, format)
				files = append(files, signed(path, [][]byte{svgs[i], pdfs[i]}[j]))
			}
		}
	}
	return files, nil
}

func (p *page) html() ([]byte, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"anchor": func(cell string) bool { return p.anchors[cell] },
		"long":   func(cell string) bool { return width(cell) > 40 },
		"upper":  strings.ToUpper,
		"tone": func(cell string) tone {
			word, rest, _ := strings.Cut(cell, " ")
			if strings.Trim(rest, "0123456789/") != "" { // a sentence that starts with a verdict
				return ""
			}
			return tones[word]
		},
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = t.Execute(&b, p)
	return b.Bytes(), err
}
