package format

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// An unreadFormat is one that users have and that is not read, so that it can be refused by its name.
type unreadFormat struct {
	marks        []string
	name, wayOut string
}

// unreadByContent are known by their first bytes.
var unreadByContent = []unreadFormat{
	{[]string{"MATLAB 5", "MATLAB 7"}, "a MATLAB .mat file",
		"save the matrix with writematrix, or use scipy.io.loadmat and numpy.save"},
	{[]string{"\x89HDF"}, "an HDF5 file", "save the array with numpy.save, or as CSV"},
	{[]string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}, "a Python pickle",
		"load it and use numpy.save, or to_csv"},
	{[]string{"RDX2", "RDX3", "X\n\x00\x00"}, "an R data file", "load it and use write.csv"},
	{[]string{"ARROW1", "FEA1"}, "an Arrow or Feather file", "save it as Parquet or CSV"},
	{[]string{"\xd0\xcf\x11\xe0"}, "an .xls workbook, or one with a password",
		"save it as .xlsx with no password, or as CSV"},
	{[]string{"SQLite format"}, "an SQLite database", "export the table as CSV"},
	{[]string{"%PDF-"}, "a PDF document", "copy the table into a spreadsheet, and save that"},
	{[]string{"BZh9"}, "a bzip2 file", "unpack it, or pack it with gzip"},
	{[]string{"\xfd7zXZ"}, "an xz file", "unpack it, or pack it with gzip"},
	{[]string{"\x28\xb5\x2f\xfd"}, "a Zstandard file", "unpack it, or pack it with gzip"},
	{[]string{"7z\xbc\xaf", "Rar!"}, "a 7-Zip or RAR archive", "unpack it"},
}

// unreadByExtension would pass for plain tables.
var unreadByExtension = []unreadFormat{
	{[]string{".tra"}, "a PRISM transitions file",
		`replace its first line by "from to probability", with "action" second if it has choices`},
	{[]string{".srew"}, "a PRISM rewards file", `give a line for every state, under the header "state reward"`},
	{[]string{".trew"}, "a PRISM rewards file",
		`replace its first line by "from to reward", with "action" second if it has choices`},
	{[]string{".pm", ".nm", ".prism", ".drn"}, "a PRISM or Storm model",
		`export its transitions, and head them "from to probability"`},
}

// unreadByEntry are zip files, known by how the name of one of their entries ends.
var unreadByEntry = []unreadFormat{
	{[]string{"META-INF/manifest.xml"}, "an OpenDocument file", "save it as .xlsx or CSV"},
	{[]string{"data.pkl"}, "a PyTorch file", "use numpy.save(name, tensor.numpy())"},
	{[]string{"xl/workbook.bin"}, "an .xlsb workbook", "save it as .xlsx or CSV"},
	{[]string{"Document.iwa"}, "a Numbers document", "export it as .xlsx or CSV"},
	{[]string{"word/document.xml"}, "a Word document", "copy the table into a spreadsheet, and save that"},
}

// refuse names the first of the formats that has a mark which the file shows.
func refuse(formats []unreadFormat, shows func(mark string) bool) error {
	for _, format := range formats {
		if slices.ContainsFunc(format.marks, shows) {
			return fault.At(0, "this is %s, which is not read; %s", format.name, format.wayOut)
		}
	}
	return nil
}

// adviceTaken matches the header that the way out of a refusal by extension asks for.
var adviceTaken = regexp.MustCompile(`(?im)^(from|state)\b.*\b(probability|reward)\b`)

// octavePacked matches the comment under which Octave saves numbers that are not a matrix's rows.
var octavePacked = regexp.MustCompile(`(?m)^# type: (sparse|diagonal|permutation) `)

// refuseUnread is given a file that is in no binary format that is read.
func refuseUnread(name, head string) error {
	if err := refuse(unreadByContent, func(mark string) bool { return strings.HasPrefix(head, mark) }); err != nil {
		return err
	}
	if octavePacked.MatchString(head) {
		return fault.At(0, "this is Octave's text form of a sparse or diagonal matrix, which is not read; "+
			"save full(P)")
	}
	isUTF16 := strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff")
	if !isUTF16 && strings.ContainsRune(head, 0) {
		return fault.At(0, "this is not UTF-8 text, .npy, .npz, .xlsx or Parquet; "+
			"save a table as CSV, or an array with numpy.save")
	}
	extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(name, ".gz")))
	if adviceTaken.MatchString(head) {
		return nil
	}
	return refuse(unreadByExtension, func(mark string) bool { return mark == extension })
}
