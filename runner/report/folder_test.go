package report

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
}

func wantOnly(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if files := contents(t, dir); !maps.Equal(files, want) {
		t.Errorf("the folder holds %v", slices.Sorted(maps.Keys(files)))
	}
}

func TestOnlyTheReportsOwnFilesGo(t *testing.T) {
	var warnings []string
	dir := t.TempDir()
	folder := Folder{Dir: dir, Warn: func(text string) { warnings = append(warnings, text) }}
	must(t, folder.Write(invented("sqerr")))
	drawn := contents(t, dir)
	mine := map[string]string{
		"figures/floor.csv":      drawn["figures/floor.csv"] + "a,row,of,my,own,0\n",
		"figures/data.csv":       drawn["figures/gap.csv"],
		"latex/floor.tex":        strings.Replace(drawn["latex/floor.tex"], "{l", "{r", 1),
		"figures/notes.txt":      "mine",
		"figures/weak-order.pdf": "mine, with a figure's name",
		"figures/floor-copy.svg": drawn["figures/floor.svg"],
		"figures/gap.svg":        strings.Replace(drawn["figures/gap.svg"], "<svg ", "<svg\n", 1),
		"figures/gap.pdf":        drawn["figures/gap.pdf"] + strings.Repeat("% a note\n", 100),
	}
	writeFiles(t, dir, mine)
	must(t, folder.Write(invented("sqerr")))
	says(t, contents(t, dir)[PageName], "Not saved as figures/gap.svg")
	must(t, folder.Write(inventedClaims()))
	files := contents(t, dir)
	if files["figures/floor.svg"] != "" || files["figures/floor.pdf"] != "" || files["figures/weak-order.svg"] == "" {
		t.Errorf("the folder holds %v", slices.Sorted(maps.Keys(files)))
	}
	says(t, files[PageName], "Not saved as figures/weak-order.pdf")
	says(t, fmt.Sprint(len(warnings), " warnings: ", warnings), "5 warnings",
		"gap.svg", "gap.pdf", "weak-order.pdf", "floor.csv", "floor.tex")
	must(t, Remove(dir))
	mine[PageName] = "my page"
	writeFiles(t, dir, mine)
	says(t, fmt.Sprint(Write(dir, inventedClaims())), "was not written by tdsde")
	must(t, Remove(dir))
	wantOnly(t, dir, mine)
}

func TestWhatMayBeEditedIsMovedAside(t *testing.T) {
	var warnings string
	dir := t.TempDir()
	folder := Folder{Dir: dir, Warn: func(text string) { warnings += text + "\n" }}
	const (
		page   = "<html/><!-- tdsde report wrote report.html, and will replace it -->\n"
		figure = "<svg/><!-- tdsde report wrote weak-order.svg, and will replace it -->\n"
	)
	writeFiles(t, dir, map[string]string{PageName: page, "figures/weak-order.svg": figure})
	must(t, folder.Write(inventedClaims()))
	says(t, contents(t, dir)[PageName], "figures/weak-order.svg", "!Not saved")
	annotated := contents(t, dir)[PageName] + "<p>my notes"
	writeFiles(t, dir, map[string]string{PageName: annotated})
	must(t, folder.Remove())
	wantOnly(t, dir, map[string]string{
		"earlier-report/report.html":            page,
		"earlier-report/figures/weak-order.svg": figure,
		"earlier-report-2/report.html":          annotated,
	})
	says(t, warnings, "an earlier release's report", "that you edited is now in", "earlier-report-2")
}
