package figures

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// Sweep returns the figures that compare the variants.
func Sweep(s view.Sweep) []chart.Figure {
	const drawnKeys = 4
	var all []chart.Figure
	if s.FixedLength() {
		all = append(all, sweepCurvesFigure(s), sweepStepsizeFigure(s))
	} else {
		all = append(all, sweepWeakErrorFigure(s))
	}
	mostValuesFirst := lists.SortedBy(s.VariedKeys(""), func(key string) int { return -len(s.Values(key)) })
	for _, key := range mostValuesFirst[:min(len(mostValuesFirst), drawnKeys)] {
		all = append(all, keyFigure(s, key))
	}
	return append(all, sweepFloorFigure(s))
}

// An overlay is some settings of a sweep, which a figure draws over one another, each as one series.
type overlay struct {
	settings []view.Setting
	first    *view.Variant // which speaks for all, as on the axes
	keys     []string      // under which the settings differ
	remark   string        // says that there are more settings, if so
	seeds    int           // that a setting's band is the range of
}

// newOverlay returns a few of the settings whose variants differ only in their seeds and under the key along.
func newOverlay(s view.Sweep, along string) overlay {
	o := overlay{first: s.Variants[0], keys: s.VariedKeys(along), seeds: s.Seeds()}
	o.settings, o.remark = some(s.Settings(along), view.DrawnSettings, "setting")
	return o
}

// curvesOverlay has only the variants of which a report reads every step.
func curvesOverlay(s view.Sweep) overlay {
	o := newOverlay(s, "")
	o.settings = s.Compared()
	o.seeds = len(o.settings[0])
	return o
}

func (o overlay) newPanel(title string, x chart.Axis) *panel {
	p := newPanel(title, x)
	p.overSeeds = o.seeds > 1
	return p
}

// style is that of the i-th setting, or of the process if there is only one setting.
func (o overlay) style(i int, process string) chart.Series {
	if len(o.settings) == 1 {
		return styleOf(o.first, process)
	}
	labels := lists.Map(o.keys, func(key string) string {
		return settingLabel(key, o.settings[i][0].Swept[key], len(o.keys) == 1)
	})
	return seriesStyle(i, strings.Join(labels, ", "))
}

// settingLabel writes "γ = 0.9". A name that is alone in its label needs no key.
func settingLabel(key string, value any, alone bool) string {
	text := view.SweptText(value)
	_, isNumber := value.(float64)
	switch {
	case isNumber:
		return notation.Setting(key, text)
	case alone && text != "true" && text != "false":
		return notation.Value(text)
	}
	return notation.Key(key) + ": " + notation.Value(text)
}

// A reader returns a variant's data on a process and a test, as weakErrors and finalErrors do.
type reader func(v *view.Variant, process, test string) []datum

// addEach draws a series for each setting.
func (o overlay) addEach(p *panel, read reader, process, test string) {
	dataOf := func(v *view.Variant) []datum { return read(v, process, test) }
	for i, setting := range o.settings {
		p.add(o.style(i, process), lists.FlatMap(setting, dataOf))
	}
}

// firsts returns the first variant of each setting.
func (o overlay) firsts() []*view.Variant {
	return lists.Map(o.settings, func(setting view.Setting) *view.Variant { return setting[0] })
}

// figure is newFigure, and explains the panels' bands if they have any.
func (o overlay) figure(name, caption string, panels []chart.Panel) chart.Figure {
	f := newFigure(name, caption, panels...)
	if slices.ContainsFunc(seriesOf(panels), func(s chart.Series) bool { return s.Band }) {
		label := "range over " + words.Count(o.seeds, "seed")
		f.Key = append(f.Key, chart.Series{Label: label, Color: grey, Band: true})
		f.Caption += " Lines and markers are medians over the seeds, and a band spans all of them."
	}
	return f
}

// sweepWeakErrorFigure has the SDE's weak error in each setting.
func sweepWeakErrorFigure(s view.Sweep) chart.Figure {
	o := newOverlay(s, "")
	tests, remark := someTests(view.TestsOf(o.firsts()), otherPanels)
	panels := lists.Map(tests, func(test string) chart.Panel {
		p := o.newPanel(notation.Test(test), stepsizeAxis(o.first))
		p.Y = chart.Axis{Label: "weak error of the SDE", Log: true}
		o.addEach(p, weakErrors, view.SDE, test)
		if len(o.settings) == 1 && o.first.Has(view.SDE) {
			p.Series = append(p.Series, slopes(o.first, test)...)
		}
		return p.Panel
	})
	return o.figure("sweep-weak-error", "The SDE's weak error against the stepsize."+remark+o.remark, panels)
}

// sweepStepsizeFigure has each setting's error against the stepsize.
func sweepStepsizeFigure(s view.Sweep) chart.Figure {
	if !s.ComparesStepsizes() {
		return chart.Figure{}
	}
	o := curvesOverlay(s)
	var panels []chart.Panel
	addPanel := func(title, test string, read reader) {
		p := o.newPanel(s.Qualified(title, test), gridAxis(stepsizeAxis(o.first).Label, s.Stepsizes()))
		o.addEach(p, read, view.TD, test)
		// Each setting may start from an error of its own.
		axes := lists.Map(o.firsts(), func(v *view.Variant) chart.Axis { return errorAxis(v, test, 0, p.Series) })
		p.Y = slices.MaxFunc(axes, func(a, b chart.Axis) int { return cmp.Compare(a.Ceiling, b.Ceiling) })
		panels = append(panels, p.Panel)
	}
	for _, test := range s.Errors {
		if o.first.ByEpisode() {
			addPanel("mean over the "+cmp.Or(s.Length(), "episodes"), test, meanErrors)
		}
		addPanel(s.End(), test, finalErrors)
	}
	caption := "The error against the stepsize." + errorCaption + o.remark
	if o.first.ByEpisode() {
		caption += " The bar of a mean over episodes is the mean of their bars, which errs on the long side."
	}
	return o.figure("sweep-stepsize", caption, panels)
}
