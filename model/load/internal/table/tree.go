package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// A Shape is what a tree is at its top.
type Shape uint8

// The shapes of a tree.
const (
	Leaf Shape = iota
	List
	Map
)

// A Tree is nested lists and maps, from JSON or YAML.
type Tree struct {
	Shape Shape
	Line  int
	Cell  cell.Cell // of a leaf
	Keys  []string  // of a map's items
	Items []*Tree
}

// Get returns a map's item, or nil. It may be called on nil.
func (t *Tree) Get(key string) *Tree {
	if t != nil {
		if i := slices.Index(t.Keys, key); i >= 0 {
			return t.Items[i]
		}
	}
	return nil
}

// Holds reports whether the tree has items, all of one shape.
func (t *Tree) Holds(shape Shape) bool {
	return t != nil && len(t.Items) > 0 && each.All(t.Items, func(item *Tree) bool { return item.Shape == shape })
}

// JSON returns the tree of a JSON text. Several values, as in JSON Lines, are a list.
func JSON(text []byte) (*Tree, error) {
	p := &jsonParser{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	p.UseNumber()
	all := &Tree{Shape: List, Line: 1}
	err := p.items(all, 0)
	switch {
	case !errors.Is(err, io.EOF):
		return nil, fault.At(p.line, "this is not valid JSON (%v); check the brackets, commas and quotes here", err)
	case len(all.Items) == 1:
		return all.Items[0], nil
	}
	return all, nil
}

type jsonParser struct {
	*json.Decoder
	text     []byte
	at, line int
}

func (p *jsonParser) next() (json.Token, error) {
	token, err := p.Token()
	end := int(p.InputOffset())
	p.line += bytes.Count(p.text[p.at:end], []byte("\n"))
	p.at = end
	return token, err
}

// items reads those of a list or a map, and its closing bracket.
func (p *jsonParser) items(parent *Tree, depth int) error {
	const deepest = 32
	if depth > deepest {
		return errors.New("it is nested too deep")
	}
	for {
		token, err := p.next()
		if errors.Is(err, io.EOF) && depth > 0 {
			err = io.ErrUnexpectedEOF
		}
		if err != nil || token == json.Delim(']') || token == json.Delim('}') {
			return err
		}
		awaitsKey := parent.Shape == Map && len(parent.Keys) == len(parent.Items)
		if key, ok := token.(string); ok && awaitsKey {
			parent.Keys = append(parent.Keys, key)
			continue
		}
		item := &Tree{Line: p.line}
		parent.Items = append(parent.Items, item)
		switch token := token.(type) {
		case json.Delim:
			item.Shape = List
			if token == '{' {
				item.Shape = Map
			}
			if err := p.items(item, depth+1); err != nil {
				return err
			}
			if len(placesOf(item.Keys)) < len(item.Keys) {
				return errors.New("a map has a key twice")
			}
		case json.Number:
			item.Cell = cell.Parse(string(token), cell.Point)
		case string:
			item.Cell = cell.Parse(token, cell.Unknown)
		case bool:
			item.Cell = cell.Truth(token)
		}
	}
}
