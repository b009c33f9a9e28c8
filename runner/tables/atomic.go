package tables

import "github.com/tdsde/tdsde/runner/internal/atomicfile"

// File is atomicfile.File.
type File = atomicfile.File

// WriteFile is atomicfile.Write.
func WriteFile(path string, data []byte) error { return atomicfile.Write(path, data) }

// WriteFiles is atomicfile.WriteAll.
func WriteFiles(files []File) error { return atomicfile.WriteAll(files) }

// RemoveLeftovers is atomicfile.RemoveLeftovers.
func RemoveLeftovers(dir string) error { return atomicfile.RemoveLeftovers(dir) }
