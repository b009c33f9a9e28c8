package load

import (
	"archive/zip"
	"bytes"
	"path"
	"slices"
	"strings"
)

// openZip opens a workbook, a .npz, or a table that was zipped.
func (f *File) openZip(data []byte, member string) error {
	f.format = "zip"
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return f.damaged(err)
	}
	var names []string
	entries := map[string]*zip.File{}
	for _, entry := range archive.File {
		if hidden := strings.HasPrefix(path.Base(entry.Name), "."); !hidden && !entry.FileInfo().IsDir() {
			name := strings.TrimSuffix(entry.Name, ".npy")
			names, entries[name] = append(names, name), entry
		}
	}
	hasEntry := func(ending string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ending) })
	}
	if err := f.refuse(unreadByEntry, hasEntry); err != nil {
		return err
	}
	switch {
	case entries[workbookEntry] != nil:
		return f.openWorkbook(data, member)
	case member == "" && entries["format"] != nil && entries["shape"] != nil && entries["data"] != nil:
		f.format, f.read = "sparse .npz", func(m *Matrix, expect Expect) error { return sparseFile{f, entries}.read(m, expect) }
		return nil
	}
	member, err = f.choose(names, strings.TrimSuffix(member, ".npy"), "array")
	if err != nil {
		return err
	}
	content, err := f.unzip(entries[member])
	if err != nil {
		return err
	}
	return f.recognise(content)
}

// choose returns the part that the user named, or the only one, and adds its name to the file's.
func (f *File) choose(names []string, member, part string) (string, error) {
	switch {
	case len(names) == 0:
		return "", f.errorf("it holds no numbers; save it again with the table in it")
	case member == "" && len(names) == 1:
		return names[0], nil
	case member == "":
		return "", f.errorf("it holds %s; name the %s to read, as in %s:%s", someOf(names), part, path.Base(f.Name), names[0])
	case !slices.Contains(names, member):
		return "", f.errorf("there is no %s %s; choose one of %s", part, Excerpt(member), someOf(names))
	}
	f.Name += ":" + member
	return member, nil
}
