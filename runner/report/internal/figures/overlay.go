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

// An overlay is some settings of a sweep, which a figure draws over one another, each as one series.
type overlay struct {
	settings []view.Setting
	first    *view.Variant // which speaks for all, as on the axes
	keys     []string      // under which the settings differ
	leftOut  []string      // a note on the other settings, if there are any
	seeds    int           // that a setting's curve is pooled from
	byMeans  bool          // and not by their median
}

// newOverlay returns a few of the settings that some keys make.
func newOverlay(s view.Sweep, keys []string) overlay {
	o := overlay{first: s.Variants[0], keys: keys, seeds: s.Seeds(), byMeans: s.FixedLength()}
	all := s.Settings(keys)
	o.settings = s.Drawn(all)
	others := lists.Filter(all, func(setting view.Setting) bool { return !slices.Contains(o.firsts(), setting[0]) })
	if others == nil {
		return o
	}
	const mostNamed = 6
	note := "Only " + words.OutOf(len(o.settings), len(all), "setting") + " are drawn."
	if s.Groups != nil {
		note = "The best " + words.OutOf(view.DrawnSettings, len(all), "setting") + " are drawn."
	}
	if len(o.settings) > view.DrawnSettings {
		note += " So is TD(0)."
	}
	if len(others) <= mostNamed {
		names := lists.Map(others, func(setting view.Setting) string { return settingName(setting[0], keys) })
		note += " Left out: " + strings.Join(names, "; ") + "."
	}
	o.leftOut = []string{note}
	return o
}

// alone is the overlay of one variant.
func alone(v *view.Variant) overlay {
	return overlay{settings: []view.Setting{{v}}, first: v, seeds: 1}
}

func (o overlay) byMedians() overlay {
	o.byMeans = false
	return o
}

func (o overlay) newPanel(title string, x chart.Axis) *panel {
	p := newPanel(title, x)
	switch {
	case o.seeds == 1:
	case o.byMeans:
		p.pool = meanOver(o.seeds)
	default:
		p.pool = medianOver(o.seeds)
	}
	return p
}

// style is that of the i-th setting, or of the process if there is only one setting.
func (o overlay) style(i int, process string) chart.Series {
	if len(o.settings) == 1 {
		return styleOf(o.first, process)
	}
	lacking := "no " + words.List(lists.Map(o.keys, notation.Key)) // an algorithm may have none of the parameters
	return seriesStyle(i, cmp.Or(settingName(o.settings[i][0], o.keys), lacking))
}

// settingName writes a variant's values under some keys: "TDC, λ = 0.9".
func settingName(v *view.Variant, keys []string) string {
	return words.Join(", ", lists.Map(keys, func(key string) string {
		text := view.SweptText(v.Swept[key])
		_, isNumber := v.Swept[key].(float64)
		switch {
		case v.Swept[key] == nil:
			return ""
		case isNumber:
			return notation.Setting(key, text)
		case notation.NamesItself(key), len(keys) == 1 && text != "true" && text != "false":
			return notation.Value(key, text)
		}
		return notation.Key(key) + ": " + notation.Value(key, text)
	})...)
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

// sharedAlgorithm names that of all the settings, unless it is TD or their labels have it.
func (o overlay) sharedAlgorithm() []string {
	variants := slices.Concat(o.settings...)
	isOther := func(v *view.Variant) bool { return v.Algorithm != o.first.Algorithm }
	if len(o.settings) == 1 || o.first.Algorithm == view.TD || slices.ContainsFunc(variants, isOther) {
		return nil
	}
	return []string{"All the curves are of " + strings.TrimSuffix(o.first.AlgorithmNameWith("0"), "(0)") + "."}
}

// figure is newFigure. It says what the overlay leaves out, and how it pools the seeds.
func (o overlay) figure(name, caption string, panels []chart.Panel) chart.Figure {
	var remark []string
	if o.seeds > 1 && o.byMeans && dropLongBars(panels) {
		remark = []string{"The problems differ more than the settings do, so bars across them are only in the CSV."}
	}
	f := noted(newFigure(name, caption, panels...), o.sharedAlgorithm(), o.leftOut, remark)
	if o.seeds == 1 || len(f.Key) == 0 || !strings.HasPrefix(f.Key[0].Label, simulatedKey) {
		return f
	}
	seeds := words.Count(o.seeds, "seed")
	if problems := cmp.Or(o.first.Ranks...).Problems; o.byMeans && problems > 1 {
		seeds = words.Count(min(o.seeds, int(problems)), "problem")
	}
	if o.byMeans {
		f.Key[0].Label = strings.Replace(f.Key[0].Label, simulatedKey, "mean over "+seeds, 1)
	} else {
		f.Key[0].Label = "median and range over " + seeds
	}
	return f
}
