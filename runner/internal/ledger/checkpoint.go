package ledger

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
)

// FormatVersion is that of the checkpoint file, which holds in order: magic, the
// version in four bytes, a Checkpoint in gob, and a CRC-32C of all before it.
// Gob matches fields by name, so the names in this package are part of the format.
const FormatVersion = 1

const magic = "tdsde checkpoint"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ErrDamaged reports a checkpoint that was cut short or changed.
var ErrDamaged = errors.New("the checkpoint is damaged")

// A Checkpoint is all the finished work in a folder.
type Checkpoint struct {
	// Streams is the version of the random streams. Work of different versions must not mix.
	Streams int
	// Shards is 0 for a whole run, and otherwise the N of shard Shard/N.
	Shard, Shards int
	Variants      []Variant
}

// A Variant says what was asked for, and holds what is done.
type Variant struct {
	Name string
	// Identity holds the resolved values that an extension must keep.
	Identity   map[string]string
	Stepsizes  []float64
	Paths      map[string]int
	FloorPaths int
	Jobs       []Job
}

// A Key names the paths of one process at one stepsize.
type Key struct {
	Alpha   float64
	Process string
	Floor   bool
}

// A Job is the finished work on one Key.
type Job struct {
	Key  Key
	Tree Tree
}

// Encode returns the content of the checkpoint file.
func (c *Checkpoint) Encode() ([]byte, error) {
	buffer := bytes.NewBuffer(binary.LittleEndian.AppendUint32([]byte(magic), FormatVersion))
	if err := gob.NewEncoder(buffer).Encode(c); err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(buffer.Bytes(), crc32.Checksum(buffer.Bytes(), castagnoli)), nil
}

// Decode reads the content of a checkpoint file.
func Decode(data []byte) (*Checkpoint, error) {
	const header, trailer = len(magic) + 4, 4
	if len(data) < header+trailer || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, ErrDamaged
	}
	body := data[:len(data)-trailer]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(data[len(body):]) {
		return nil, ErrDamaged
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version != FormatVersion {
		return nil, fmt.Errorf("the checkpoint has format %d, and this tdsde reads format %d; use a newer tdsde", version, FormatVersion)
	}
	c := new(Checkpoint)
	if err := gob.NewDecoder(bytes.NewReader(body[header:])).Decode(c); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return c, nil
}
