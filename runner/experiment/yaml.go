package experiment

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tdsde/tdsde/model/load"
)

func parseDocument(from *source, text []byte) (*node, error) {
	root, err := parseValue(from, "", text)
	if root == nil && err == nil {
		root = &node{kind: mapping, from: from}
	}
	if err == nil && root.kind != mapping {
		err = root.errorf("an experiment is keys with values, not %s; tdsde init prints one to start from, "+
			"in which a matrix file goes under problem.transitions", root.describe())
	}
	return root, err
}

var (
	tabIndent   = regexp.MustCompile(`(?m)^\t+`)
	spaceIndent = regexp.MustCompile(`(?m)^\t* +[^\s#]|^ +\t`)
	syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// mend undoes what editors and web pages do to YAML, where the meaning is plain.
func mend(text []byte) []byte {
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	if bytes.Contains(text, []byte("\t")) && !spaceIndent.Match(text) {
		text = tabIndent.ReplaceAllFunc(text, func(tabs []byte) []byte { return bytes.Repeat([]byte("    "), len(tabs)) })
	}
	return text
}

// parseValue parses one YAML document, the value of key. It returns nil if there is none.
func parseValue(from *source, key string, text []byte) (*node, error) {
	top := &node{from: from, key: key}
	if len(text) > MaxFileBytes || bytes.Count(text, []byte(",")) > MaxValues {
		return nil, top.errorf("there are more than %d values or %d MiB, which are the limits; put large matrices in files",
			MaxValues, MaxFileBytes>>20)
	}
	text = mend(load.Text(text))
	var value *node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return value, nil
		} else if err != nil {
			return nil, explainSyntax(top, text, err)
		}
		content := document.Content[0]
		if isBlank(content) {
			continue
		}
		if value != nil {
			top.line = document.Line
			return nil, top.errorf("a second document begins here; keep one experiment in a file, or use sweep")
		}
		c := converter{from: from, numbered: key == "", sizes: map[*yaml.Node]int{}}
		if c.size(content, 0) > MaxValues {
			return nil, top.errorf("with aliases expanded there are more than %d values or %d levels, which are the limits; "+
				"put large matrices in files", MaxValues, MaxNesting)
		}
		var err error
		if value, err = c.convert(content, key); err != nil {
			return nil, err
		}
	}
}

func isBlank(y *yaml.Node) bool { return y.Tag == "!!null" && y.Value == "" }

const pythonTag = "!!python/"

func isPythonObject(y *yaml.Node) bool {
	return strings.HasPrefix(y.Tag, pythonTag) && y.Tag != pythonTag+"tuple"
}

var printedRows = regexp.MustCompile(`\d\.?\s*\]\s*\n\s*\[`)

func explainSyntax(at *node, text []byte, err error) error {
	cause, hint := err.Error(), "check the brackets, quotes and indentation at or just after this line"
	if match := syntaxError.FindStringSubmatch(cause); match != nil {
		cause = cause[len(match[0]):]
		if line, _ := strconv.Atoi(match[1]); at.key == "" {
			at.line = max(1, line)
		}
	}
	switch {
	case strings.Contains(cause, "escape") || strings.Contains(cause, "hexdecimal"):
		hint = "put a path with backslashes in single quotes"
	case printedRows.Match(text):
		hint = "put commas between a matrix's numbers and rows, or paste it, indented, below a line that ends in |"
	case strings.Contains(cause, "control characters"):
		hint = "an experiment is a text file, and tdsde init prints one to start from"
	case bytes.Contains(text, []byte("\t")) && (strings.Contains(cause, "tab") || strings.Contains(cause, "cannot start any token")):
		hint = "indent with spaces, not a mixture of tabs and spaces"
	}
	return at.errorf("this is not valid YAML (%s); %s", cause, hint)
}

// A converter turns the library's tree into ours, with aliases and merges expanded.
type converter struct {
	from     *source
	numbered bool               // whether lines mean anything to the user
	sizes    map[*yaml.Node]int // of anchored values
	depth    int
}

// size counts the values under y without expanding anything. Too deep a nest,
// as from an alias inside its own anchor, counts as too many.
func (c *converter) size(y *yaml.Node, depth int) int {
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	if size, known := c.sizes[y]; known {
		return size
	}
	size := 1
	if depth > MaxNesting {
		size += MaxValues
	}
	for i := 0; i < len(y.Content) && size <= MaxValues; i++ {
		size += c.size(y.Content[i], depth+1)
	}
	if y.Anchor != "" {
		c.sizes[y] = size
	}
	return size
}

// splitNumber matches what is left of 1,000 or 0,05 when its comma parts a list.
var splitNumber = regexp.MustCompile(`^0\d+$`)

func (c *converter) convert(y *yaml.Node, key string) (*node, error) {
	n := &node{from: c.from, key: key}
	if c.numbered {
		n.line = y.Line
	}
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	c.depth++
	defer func() { c.depth-- }()
	if c.depth > MaxNesting {
		return nil, n.errorf("values are nested more than %d deep, which is the limit; flatten them", MaxNesting)
	}
	switch {
	case load.Undecoded(y.Value) != nil:
		return nil, n.errorf("%w", load.Undecoded(y.Value))
	case isPythonObject(y):
		return nil, n.errorf("this is a Python object (%s), as yaml.dump writes NumPy's numbers and arrays; "+
			"turn it into plain numbers first, with .tolist() or float()", load.Excerpt(strings.TrimPrefix(y.Tag, pythonTag)))
	case y.Kind == yaml.SequenceNode:
		return n, c.convertList(n, y)
	case y.Kind == yaml.MappingNode:
		return n, c.convertMapping(n, y)
	case y.Tag == "!!null":
		n.kind = null
	}
	n.text = strings.TrimSpace(y.Value)
	return n, nil
}

func (c *converter) convertList(n *node, y *yaml.Node) error {
	n.kind, n.items = list, make([]*node, len(y.Content))
	for i, content := range y.Content {
		item, err := c.convert(content, n.key)
		if err != nil {
			return err
		}
		if item.kind == null || item.kind == scalar && item.text == "" {
			return item.errorf("entry %d of the list is empty; fill it in or remove it", i+1)
		}
		n.items[i] = item
	}
	return checkCommas(n, y)
}

// checkCommas refuses a list like [0,5, 0,25] or [1,000], whose commas are not
// all meant to part its entries.
func checkCommas(n *node, y *yaml.Node) error {
	for i := 1; i < len(y.Content); i++ {
		before, item := y.Content[i-1], y.Content[i]
		tight := item.Line == before.Line && item.Column == before.Column+len(before.Value)+1 && before.Value != ""
		if tight && item.Style == 0 && splitNumber.MatchString(item.Value) {
			return n.items[i].errorf("%s reads as two entries; in a list, write numbers with a decimal point and no thousands separator",
				load.Excerpt(before.Value+","+item.Value))
		}
	}
	return nil
}

func (c *converter) convertMapping(n *node, y *yaml.Node) error {
	n.kind = mapping
	var merged []*node
	seen := map[string]bool{}
	for pair := range slices.Chunk(y.Content, 2) {
		key := pair[0].Value
		childKey := joinKey(n.key, key)
		if pair[0].Tag == "!!merge" {
			childKey = n.key
		}
		value, err := c.convert(pair[1], childKey)
		if err != nil {
			return err
		}
		if c.numbered && value.kind != list {
			value.line = pair[0].Line
		}
		switch {
		case pair[0].Kind != yaml.ScalarNode:
			return n.errorf("a key must be a plain word; check the brackets and colons")
		case load.Undecoded(key) != nil:
			return value.errorf("%w", load.Undecoded(key))
		case seen[key]:
			return value.errorf("this key is given twice; keep one")
		case isBlank(pair[1]):
			return value.errorf("this key has no value; give it one after a colon and a space, or remove it (inside braces, a comma ends a number)")
		case pair[0].Tag != "!!merge":
			n.keys, n.items = append(n.keys, key), append(n.items, value)
		default:
			merged = value.entries()
		}
		seen[key] = true
	}
	for _, other := range merged {
		if other.kind != mapping {
			return other.errorf("<< merges maps, not %s", other.describe())
		}
		for i, key := range other.keys {
			if !seen[key] {
				n.keys, n.items, seen[key] = append(n.keys, key), append(n.items, other.items[i]), true
			}
		}
	}
	return nil
}
