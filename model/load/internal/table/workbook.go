package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// WorkbookEntry is the part by which a zip file is known as an .xlsx workbook.
const WorkbookEntry = "xl/workbook.xml"

// A Workbook is an .xlsx file (ECMA-376). Its XML is read here because excelize
// shows a cell's formula and style only after it has padded the whole sheet out in memory.
type Workbook struct {
	Sheets []string

	archive    *zip.Reader
	paths      map[string]string // by sheet
	strings    []richText
	dateStyles map[int]bool
	// stale says that the program which saved it did not calculate its formulas.
	stale bool
}

type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return t.Plain + strings.Join(t.Runs, "") }

// OpenWorkbook reads what the sheets of a workbook share.
func OpenWorkbook(archive *zip.Reader) (*Workbook, error) {
	var (
		book struct {
			Sheets []struct {
				Name string `xml:"name,attr"`
				ID   string `xml:"id,attr"`
			} `xml:"sheets>sheet"`
			Calculation struct {
				OnLoad    bool  `xml:"fullCalcOnLoad,attr"`
				Completed *bool `xml:"calcCompleted,attr"`
				OnSave    *bool `xml:"calcOnSave,attr"`
			} `xml:"calcPr"`
		}
		links struct {
			All []struct {
				ID     string `xml:"Id,attr"`
				Target string `xml:"Target,attr"`
			} `xml:"Relationship"`
		}
		shared struct {
			Strings []richText `xml:"si"`
		}
		styles styleSheet
	)
	parts := map[string]any{
		WorkbookEntry: &book, "xl/_rels/workbook.xml.rels": &links,
		"xl/sharedStrings.xml": &shared, "xl/styles.xml": &styles,
	}
	for name, part := range parts {
		data, err := fs.ReadFile(archive, name)
		if err == nil {
			err = xml.Unmarshal(data, part)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Damaged(".xlsx", err)
		}
	}
	w := &Workbook{archive: archive, paths: map[string]string{}, strings: shared.Strings, dateStyles: styles.dates()}
	isOff := func(setting *bool) bool { return setting != nil && !*setting }
	w.stale = book.Calculation.OnLoad || isOff(book.Calculation.Completed) || isOff(book.Calculation.OnSave)
	targets := map[string]string{}
	for _, link := range links.All {
		targets[link.ID] = strings.TrimPrefix(link.Target, "/xl/")
	}
	for _, sheet := range book.Sheets {
		w.Sheets = append(w.Sheets, sheet.Name)
		w.paths[sheet.Name] = path.Join("xl", targets[sheet.ID])
	}
	return w, nil
}

type numberFormat struct {
	ID   int    `xml:"numFmtId,attr"`
	Code string `xml:"formatCode,attr"`
}

type styleSheet struct {
	Formats []numberFormat `xml:"numFmts>numFmt"`
	Styles  []numberFormat `xml:"cellXfs>xf"`
}

// formatLiterals matches the parts of a number format that are shown as they stand, or set a colour.
var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general|standard`)

// builtInDates are the ranges of the standard number formats that show a date or a time.
var builtInDates = [][2]int{{14, 22}, {27, 36}, {45, 47}, {50, 58}}

// dates returns which styles show a number as a date or a time.
func (s styleSheet) dates() map[int]bool {
	codes := map[int]string{}
	for _, format := range s.Formats {
		codes[format.ID] = formatLiterals.ReplaceAllString(strings.ToLower(format.Code), "")
	}
	dates := map[int]bool{}
	for i, style := range s.Styles {
		includes := func(ids [2]int) bool { return ids[0] <= style.ID && style.ID <= ids[1] }
		dates[i] = slices.ContainsFunc(builtInDates, includes) || strings.ContainsAny(codes[style.ID], "ymdhs")
	}
	return dates
}
