package signature

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
)

// A CSV file has no room for a comment. So the signatures of a folder's are the lines of its ledger.

// LedgerName is that of the file.
const LedgerName = ".tdsde-signatures"

func isInLedger(path string) bool { return filepath.Ext(path) == ".csv" }

// LedgerLine returns the line that signs a file's contents, or nil for a file that holds its own signature.
func LedgerLine(path string, data []byte) []byte {
	if !isInLedger(path) {
		return nil
	}
	return slices.Concat(signed(wording, path), checksum(data, nil), []byte("\n"))
}

// ReadLedger returns that of a folder, which is empty if there is none.
func ReadLedger(dir string) []byte {
	ledger, _ := os.ReadFile(filepath.Join(dir, LedgerName)) // one that cannot be read signs nothing
	return ledger
}

func originInLedger(path string, data []byte) Origin {
	switch ledger := ReadLedger(filepath.Dir(path)); {
	case bytes.Contains(ledger, LedgerLine(path, data)):
		return Untouched
	case bytes.Contains(ledger, signed(wording, path)):
		return Edited
	}
	return Foreign
}
