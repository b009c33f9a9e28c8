package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"
)

// FormatVersion is that of the checkpoint file, which holds in order: magic, the version in four bytes, a gob stream
// of the header's JSON and each Job, and a CRC-32C of all before it. Fields are matched by name, so the names in this
// package are part of the format.
//
//   - Format 1 has no Rounding, Experiment or Complete, and holds the jobs of a whole sweep.
//   - Formats 1 and 2 have no Budget, and give a number for every process's paths.
//   - Formats 1 to 3 have no Fingerprint or Plan.
const FormatVersion = 4

const magic = "tdsde checkpoint"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ErrDamaged reports a checkpoint that was cut short or changed.
var ErrDamaged = errors.New("the checkpoint is damaged")

// ErrNewer reports a checkpoint of a later format.
var ErrNewer = errors.New("use a newer tdsde")

// A File is a request, and work that is finished for it.
type File struct {
	Request
	// Plan is that of the one variant whose work the file holds.
	Plan Plan  `json:",omitempty"`
	Jobs []Job `json:"-"`
}

// A Plan holds the methods of a variant's jobs and the prices of its work, by the names that package plan gives them.
type Plan map[string]json.RawMessage

// A Request says what was asked for, and of which program.
type Request struct {
	// Streams is the version of the random streams, and Rounding names the arithmetic
	// of the build. Work that differs in either must not mix.
	Streams  int
	Rounding string
	// Shards is 0 for a whole run, and otherwise the N of shard Shard/N.
	Shard, Shards int
	// Complete says that a shard has all its paths.
	Complete bool
	// Experiment is the experiment as resolved.
	Experiment string
	// Fingerprint is that of the experiment before its defaults were filled in.
	Fingerprint string
	Variants    []Variant
}

// Format1 reports whether the request was read from a file of that format.
func (r *Request) Format1() bool { return r.Rounding == "" }

// ByVariant returns a checkpoint of its own for each variant that has work.
func (c *File) ByVariant() []*File {
	var parts []*File
	byIndex := map[int]*File{}
	for _, j := range c.Jobs {
		part := byIndex[j.Variant]
		if part == nil {
			part = &File{Request: c.Request, Plan: c.Plan}
			part.Variants = []Variant{c.Variants[j.Variant]}
			parts, byIndex[j.Variant] = append(parts, part), part
		}
		j.Variant = 0
		part.Jobs = append(part.Jobs, j)
	}
	return parts
}

// A Variant is one experiment of a sweep, or the only one, whose name is empty.
type Variant struct {
	Name string
	// Identity holds the resolved values that an extension must keep.
	Identity   map[string]string
	Stepsizes  []float64
	Paths      map[string]int // by process; Auto where the budget decides
	FloorPaths int
	Budget     time.Duration
}

// Auto stands for a number of paths that the budget decides.
const Auto = -1

// A Key names the paths of one process at one stepsize.
type Key struct {
	Alpha   float64
	Process string
	Floor   bool
}

// A Job is the finished work on one Key.
type Job struct {
	Variant int // an index into Request.Variants
	Key     Key
	// Length is the steps in a path. With the block length, it shows a change of plan where there is no Plan.
	Length int
	Tree   Tree
}

// WriteTo writes the checkpoint file, one job at a time, so that saving takes little memory.
func (c *File) WriteTo(w io.Writer) (int64, error) {
	sum, size := crc32.New(castagnoli), new(byteCount)
	out := bufio.NewWriterSize(io.MultiWriter(w, sum, size), 1<<16)
	_, _ = out.Write(binary.LittleEndian.AppendUint32([]byte(magic), FormatVersion)) // Flush reports a failure
	encoder := gob.NewEncoder(out)
	header, err := json.Marshal(c) // gob would write maps in random order
	err = cmp.Or(err, encoder.Encode(header))
	for _, j := range c.Jobs {
		err = cmp.Or(err, encoder.Encode(j))
	}
	err = cmp.Or(err, out.Flush())
	if err != nil {
		return int64(*size), err
	}
	n, err := w.Write(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
	return int64(*size) + int64(n), err
}

type byteCount int64

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}

// Decode reads the content of a checkpoint file.
func Decode(data []byte) (*File, error) {
	const header, trailer = len(magic) + 4, 4
	if len(data) < header+trailer || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, ErrDamaged
	}
	body := data[:len(data)-trailer]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(data[len(body):]) {
		return nil, ErrDamaged
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version > FormatVersion {
		return nil, fmt.Errorf("the checkpoint has format %d, and this tdsde reads up to format %d; %w",
			version, FormatVersion, ErrNewer)
	}
	c := new(File)
	rest := bytes.NewReader(body[header:])
	decoder := gob.NewDecoder(rest)
	var headerJSON []byte
	err := decoder.Decode(&headerJSON)
	err = cmp.Or(err, json.Unmarshal(headerJSON, c))
	for err == nil && rest.Len() > 0 {
		var j Job
		err = decoder.Decode(&j)
		if err == nil && (j.Variant < 0 || j.Variant >= len(c.Variants)) {
			err = errors.New("a job has no variant")
		}
		c.Jobs = append(c.Jobs, j)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return c, nil
}
