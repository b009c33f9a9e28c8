package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// conclude prints what a command has to show, even if err cut it short, and returns its error.
func (f workFlags) conclude(c console, set *tables.Set, dir string, err error) error {
	if errors.As(err, new(interruption)) {
		err = fmt.Errorf("%w; the finished work is saved in %s, and the same command carries on", err, dir)
	}
	if set == nil {
		return err
	}
	return errors.Join(err, f.show(c, set, dir))
}

func (f workFlags) show(c console, set *tables.Set, dir string) error {
	var summary strings.Builder
	if err := report.Summary(&summary, set); err != nil {
		return err
	}
	if f.JSON {
		return printJSON(c, newVerdicts(set, dir, summary.String()))
	}
	where := whereDrawn(dir)
	if f.NoReport {
		where = "Tables: " + dir
	}
	_, err := fmt.Fprintf(c.out, "%s\n%s\n", &summary, where)
	return err
}

func whereDrawn(dir string) string {
	return "Report: " + filepath.Join(dir, report.PageName) + ", with its files beside it in " +
		report.FiguresDir + "/ and " + report.LaTeXDir + "/"
}

func printJSON(c console, value any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// verdicts is what --json prints. Rows have the columns of their tables.
type verdicts struct {
	Dir       string           `json:"dir"`
	Partial   bool             `json:"partial"`
	Verdicts  []map[string]any `json:"verdicts"`
	SelfCheck []map[string]any `json:"self_check"`
	Claims    []map[string]any `json:"claims,omitempty"`
	Ranking   []map[string]any `json:"ranking,omitempty"`
	Summary   string           `json:"summary"`
}

func newVerdicts(set *tables.Set, dir, summary string) verdicts {
	runner.JoinVerdicts(set.Rates)
	v := verdicts{
		Dir: dir, Partial: set.Metadata.Partial, Summary: summary,
		Verdicts: columns(set.Rates, ""), SelfCheck: columns(set.Problems, "check_"), Claims: columns(set.Claims, ""),
		Ranking: columns(set.Ranking, ""),
	}
	for i, problem := range set.Problems {
		v.SelfCheck[i]["failed"] = runner.SelfCheckFailed(problem)
	}
	return v
}

// columns returns each row's variant, and its columns whose names have a prefix, by the rest of their names.
func columns[Row any](rows []Row, prefix string) []map[string]any {
	objects := make([]map[string]any, len(rows))
	for i, row := range rows {
		objects[i] = map[string]any{}
		for field, value := range reflect.ValueOf(row).Fields() {
			column, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
			if name, wanted := strings.CutPrefix(column, prefix); wanted || column == "variant" {
				objects[i][name] = value.Interface()
			}
		}
	}
	return objects
}
