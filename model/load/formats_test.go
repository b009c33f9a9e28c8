package load

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tdsde/tdsde/model/load/internal/array"
)

// cells spells a matrix's shape and its numbers, in C order.
func cells(m *Matrix) string {
	values := make([]float64, max(1, m.Layers)*m.Rows*m.Cols)
	for i, e := range m.Entries {
		values[(m.layerOf(i)*m.Rows+int(e.Row))*m.Cols+int(e.Col)] += e.Value
	}
	return fmt.Sprintf("%d×%d×%d %v", m.Layers, m.Rows, m.Cols, values)
}

func readMember(file, member string) (string, error) {
	f, err := Open("file", member, []byte(file))
	if err != nil {
		return "", err
	}
	_, m, err := Use(f, NewStates(2, nil).PerState(), AsRead)
	if err != nil {
		return "", err
	}
	return cells(m), nil
}

func npyFile(kind, shape string, data any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", kind, shape)
	file := binary.LittleEndian.AppendUint16([]byte(array.NumPyMark+"\x01\x00"), uint16(len(header)))
	file, _ = binary.Append(append(file, header...), binary.LittleEndian, data)
	return string(file)
}

func ints(numbers ...int32) string { return npyFile("<i4", fmt.Sprint(len(numbers), ","), numbers) }

// zipped takes names and contents in turn.
func zipped(entries ...string) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i := 0; i < len(entries); i += 2 {
		entry, _ := w.Create(entries[i])
		_, _ = entry.Write([]byte(entries[i+1]))
	}
	_ = w.Close()
	return file.String()
}

func gzipped(content string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return file.String()
}

func sparse(layout string, entries ...string) string {
	return zipped(append(entries, "format.npy", npyFile("|S3", "", []byte(layout)), "shape.npy", ints(2, 3))...)
}

// workbook has an empty sheet, and then one for each of the tables, whose numbers show no decimals.
func workbook(tables ...[][]any) string {
	book := excelize.NewFile()
	whole, _ := book.NewStyle(&excelize.Style{NumFmt: 1})
	for i, rows := range tables {
		name := fmt.Sprint("table ", i+1)
		_, _ = book.NewSheet(name)
		for r, row := range rows {
			_ = book.SetSheetRow(name, fmt.Sprint("B", r+2), &row)
		}
		_ = book.SetCellStyle(name, "B2", "F9", whole)
	}
	file, _ := book.WriteToBuffer()
	return file.String()
}

const twoByThree = "0×2×3 [1 0 2.5 0 -3 0]"

var (
	twoByThreeArray = npyFile("<f8", "2, 3", []float64{1, 0, 2.5, 0, -3, 0})
	twoByThreeSheet = [][]any{{"Features, \"final\"\nversion"}, {}, {"x", "y", "z"}, {1, 0, 2.5}, {0, -3, 0}}
	storedValues    = npyFile("<f4", "3,", []float32{1, 2.5, -3})
)

var savedMatrices = map[string]string{
	"gzip":          gzipped("1,0,2.5\n0,-3,0\n"),
	"gzipped array": gzipped(twoByThreeArray),
	"zipped table":  zipped("__MACOSX/._f.csv", "\x00", "f.csv", "1,0,2.5\n0,-3,0\n"),
	"npz":           zipped("arr_0.npy", twoByThreeArray),

	"csr": sparse("csr", "indptr.npy", ints(0, 2, 3), "indices.npy", ints(0, 2, 1), "data.npy", storedValues),

	"csc": sparse("csc", "indptr.npy", ints(0, 1, 2, 3), "indices.npy", ints(0, 1, 0), "data.npy",
		npyFile("<f8", "3,", []float64{1, -3, 2.5})),
	"coo that repeats": sparse("coo", "row.npy", ints(0, 1, 0, 1), "col.npy", ints(0, 1, 2, 1), "data.npy",
		npyFile("<f8", "4,", []float64{1, -1, 2.5, -2})),

	"dia": sparse("dia", "offsets.npy", ints(0, 2), "data.npy", npyFile("<f8", "2, 3", []float64{1, -3, 9, 9, 9, 2.5})),

	"workbook": workbook([][]any{{"Read me"}}, twoByThreeSheet),
	"coordinates": "%%MatrixMarket matrix coordinate real general\r\n% a note\r\n2 3 3\r\n2 2 -3\r\n1 1 1\r\n" +
		"1 3 2.5E0\r\n",
	"market array": "%%MatrixMarket matrix array real general\n2 3\n1\n0\n0\n-3\n2.5\n0\n",
	"JSON":         "[\n [1, 0, 2.5],\n [0, -3e0, false]\n]\n",
	"print":        "[[ 1.   0.   2.5]\n [ 0.  -3.   0. ]]\n",

	"wrapped print": ">>> print(F)\n[[ 1.0e+00  0.0e+00\n   2.5e+00]\n [ 0.0e+00 -3.0e+00\n   0.0e+00]]",

	"repr":                              "array([[ 1. ,  0. ,  2.5],\n       [ 0. , -3. ,  0. ]], dtype=float32)\n",
	"source":                            "# features\nF = np.array([[1, 0, 5 / 2],  # first\n  [0, -3, 0,],\n])\n",
	"NumPy's scalars":                   "[[np.float64(1.0), np.int64(0), 2.5], [0, -3, 0]]",
	"MATLAB":                            "F = [1 0 2.5; 0 -3 0];",
	"R":                                 "     [,1] [,2] [,3]\n[1,]    1    0  2.5\n[2,]    0   -3  0.0\n",
	"Windows-1252 where it is not used": "\xdcberg\xe4nge\nH\xf6he,y,z\n1,0,2.5\n0,-3,0\n# caf\xe9",
	"JSON records":                      `[{"x": 1, "y": 0, "z": 2.5}, {"z": 0, "y": -3, "x": 0}]`,
	"JSON Lines":                        "{\"x\": 1, \"y\": 0, \"z\": 2.5}\n{\"x\": 0, \"y\": -3, \"z\": 0}\n",

	"JSON split": `{"columns": ["a\/b", "y", "z"], "index": [0, 1], "data": [[1, 0, 2.5], [0, -3, 0]]}`,

	"JSON table": `{"schema": {"fields": [{}], "primaryKey": ["i"]}, "data": [{"i": 0, "x": 1, "y": 0, "z": 2.5}, ` +
		`{"i": 1, "x": 0, "y": -3, "z": 0}]}`,
	"JSON sparse": `{"0": {"x": 1, "y": 0, "z": 2.5}, "1": {"y": -3}}`,
	"UTF-16 JSON": utf16File("[[1,0,2.5],[0,-3,0]]"),
}

func TestEveryFormatGivesTheSameMatrix(t *testing.T) {
	for name, file := range savedMatrices {
		if got, err := readMember(file, ""); got != twoByThree || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	for file, want := range map[string]string{
		"%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n": "0×2×2 [0 1 1 1]",
		"%%MatrixMarket matrix array integer symmetric\n2 2\n1\n2\n3\n":         "0×2×2 [1 2 2 3]",
		"%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n":       "0×3×3 [0 -1 -2 1 0 -3 2 3 0]",
		"[[[1 2]\n  [3 4]]\n\n [[5 6]\n  [7 8]]]":                               "2×2×2 [1 2 3 4 5 6 7 8]",
		"[1. 2.]": "0×2×1 [1 2]",
		npyFile("<i4", "2, 1, 3", []int32{1, 2, 3, 4, 5, 6}): "2×1×3 [1 2 3 4 5 6]",

		fixture(t, "fortran-cube.npy"): "2×3×4 [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24]",

		sparse("csr", "indptr.npy", ints(0, 0, 0), "indices.npy", ints(), "data.npy", ints()): "0×2×3 [0 0 0 0 0 0]",
	} {
		if got, err := readMember(file, ""); got != want || err != nil {
			t.Errorf("%q: got %s, %v", file, got, err)
		}
	}
}

func TestOneOfSeveralPartsIsChosenByName(t *testing.T) {
	for member, file := range map[string]string{
		"Phi":     zipped("P.npy", ints(1, 2), "Phi.npy", twoByThreeArray),
		"table 2": workbook([][]any{{1}, {2}}, twoByThreeSheet),
	} {
		if got, err := readMember(file, member); got != twoByThree || err != nil {
			t.Errorf("%s: got %s, %v", member, got, err)
		}
		_, err := readMember(file, "")
		wantError(t, member, err, "to read, as in file:")
		_, err = readMember(file, "other")
		wantError(t, member, err, `"other"; choose one of`)
	}
}

var refusedFormats = map[string]string{
	"MATLAB 7.3 MAT-file\x00":      "MATLAB .mat",
	"\x89HDF\r\n":                  "HDF5",
	"\x80\x04\x95":                 "pickle",
	gzipped("X\n\x00\x00\x00\x03"): "R data file",
	"# name: R\n# type: sparse matrix\n1 2 5\n2 1 7\n": "Octave",
	"ARROW1\x00\x00":       "Feather",
	"\xd0\xcf\x11\xe0\xa1": ".xls workbook",
	"\xfd7zXZ\x00":         "xz",
	"BZh91AY":              "bzip2",
	"1\x00,\x002\x00":      "not UTF-8 text",
	zipped("mimetype", "", "META-INF/manifest.xml", ""): "OpenDocument",
	zipped("archive/data.pkl", ""):                      "PyTorch",
	zipped():                                            "not UTF-8 text",

	"1\n2\xa0000\n": "file:2: in cell 1", "\ufeffa,1\npr\xe9,2\n": `file:2: in cell 1, "pr\xe9" is not UTF-8`,
	utf16File("a") + "\x00\xd8" + utf16File(",1\nb,2")[2:]: "not UTF-8",
	strings.Repeat("# note\n", 500) + "a,1\n\xe9,2":        "file:502:",

	gzipped("1\n2\n")[:20]: "gzip file is damaged",
	workbook():             "no row of numbers", workbook([][]any{{"notes"}}): "no row of numbers",
	workbook()[:500]:                                           "zip file is damaged",
	zipped("xl/workbook.xml", "<"):                             "file",
	npyFile("<f8", "1, 1, 1, 1", []float64{1}):                 "at most 3 axes",
	npyFile("<f8", "9, 99, 99", []float64{1}):                  "fewer numbers",
	sparse("bsr", "indices.npy", ints(0), "data.npy", ints(1)): "a.tocsr()",
	sparse("csr", "indptr.npy", ints(0, 2, 9), "indices.npy", ints(0, 2, 1), "data.npy",
		storedValues): "differ in length",

	sparse("coo", "row.npy", ints(0, 0, 2), "col.npy", ints(0, 2, 1), "data.npy", storedValues): "outside the matrix",

	"%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 0\n": "does not hold a real matrix",
	"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n":      "cut short",
	"%%MatrixMarket matrix coordinate real general\n2 2 1\n0 1 1\n":      "file:3: this entry lies outside",
	"%%MatrixMarket matrix coordinate real general\n2 2 99999999\n1 1 1": "which is the limit",
	"%%MatrixMarket matrix array real general\n2\n1\n":                   "file:2: these sizes",

	"[[1 2 ... 9]\n [1 2 ... 9]]": "left out part",
	"[[1 2]\n [3]]":               "file:2: this list has 1 entries",
	"[[1, 2], 3]":                 "outside a row",
	"[[1 2]\n [3 4]":              "never closed",
	"[1 2]\n[3 4]":                "follows the closing bracket",
	"[[0,05], [1,25]]":            "decimal point",
	"[[[[1]]]]":                   "at most 3 axes",
	"[[1], [[2]]]":                "nest differently", "[]": "0 entries",

	"F =\n\n   1.0e-03 *\n\n  1 2\n  3 4\n": `file:3: "1.0e-03 *" belongs to MATLAB's display`,
	"  Columns 1 through 2\n1 2\n3 4\n":     "MATLAB's display",
}

func TestWhatIsNotReadIsRefusedByName(t *testing.T) {
	for file, cause := range refusedFormats {
		_, err := readMember(file, "")
		wantError(t, file[:min(len(file), 60)], err, cause)
	}
	_, err := Read("model.srew", []byte("2 1\n0 5\n"), NewStates(2, nil).PerState())
	wantError(t, "model.srew", err, "PRISM")
	if _, err := Read("model.tra", []byte("from to probability\n0 0 1\n"), Transitions()); err != nil {
		t.Errorf("after its advice was taken, a .tra file gave %v", err)
	}
}

func TestNoDamagedFilePanics(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	files := slices.Concat(slices.Collect(maps.Values(savedMatrices)), slices.Collect(maps.Keys(refusedFormats)))
	files = slices.DeleteFunc(files, func(file string) bool { return len(file) > 300 })
	slices.Sort(files)
	for range forms() {
		file := pick(random, files...)
		for range 1 + random.IntN(3) {
			at := random.IntN(len(file) + 1)
			file = file[:at] + pick(random, "", "[", "]", ";", ",", " ", "\n", "0", "7", "-", "#", "\x00", "{", "}",
				`"`) + file[min(len(file), at+random.IntN(3)):]
		}
		checkAnyText(t, file)
	}
}

func FuzzFormats(f *testing.F) {
	for _, file := range savedMatrices {
		f.Add(file)
	}
	for file := range refusedFormats {
		f.Add(file)
	}
	f.Fuzz(checkAnyText)
}
