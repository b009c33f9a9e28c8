package document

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

// maxNesting is how deep values may lie.
const maxNesting = 32

// Parse returns the tree of an experiment file.
func Parse(from *Source, text []byte) (*Node, error) {
	root, err := ParseValue(from, "", text)
	if root == nil && err == nil {
		root = &Node{kind: mapping, From: from}
	}
	if err == nil && !root.IsMap() {
		err = root.Errorf("an experiment is keys with values, not %s; tdsde init prints one to start from, "+
			"in which a matrix file goes under problem.transitions", root.Describe())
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
		toSpaces := func(tabs []byte) []byte { return bytes.Repeat([]byte("    "), len(tabs)) }
		text = tabIndent.ReplaceAllFunc(text, toSpaces)
	}
	return text
}

// ParseValue parses one YAML document, the value of key. It returns nil if there is none.
func ParseValue(from *Source, key string, text []byte) (*Node, error) {
	top := &Node{From: from, Key: key}
	if len(text) > load.MaxTreeBytes || bytes.Count(text, []byte(",")) > load.MaxTreeValues {
		return nil, top.Errorf("there are more than %d values or %d MiB, which are the limits; "+
			"put large matrices in files", load.MaxTreeValues, load.MaxTreeBytes>>20)
	}
	text = mend(load.Text(text))
	var value *Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return value, nil
		}
		if err != nil {
			return nil, explainSyntax(top, text, err)
		}
		content := document.Content[0]
		if isBlank(content) {
			continue
		}
		if value != nil {
			top.Line = document.Line
			return nil, top.Errorf("a second document begins here; keep one experiment in a file, or use sweep")
		}
		c := converter{from: from, numbered: key == "", sizes: map[*yaml.Node]int{}}
		if c.size(content, 0) > load.MaxTreeValues {
			return nil, top.Errorf("with aliases expanded there are more than %d values or %d levels, "+
				"which are the limits; put large matrices in files", load.MaxTreeValues, maxNesting)
		}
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

func explainSyntax(at *Node, text []byte, err error) error {
	cause, hint := err.Error(), "check the brackets, quotes and indentation at or just after this line"
	if match := syntaxError.FindStringSubmatch(cause); match != nil {
		cause = cause[len(match[0]):]
		if line, _ := strconv.Atoi(match[1]); at.Key == "" {
			at.Line = max(1, line)
		}
	}
	mayBeTab := strings.Contains(cause, "tab") || strings.Contains(cause, "cannot start any token")
	switch {
	case strings.Contains(cause, "escape") || strings.Contains(cause, "hexdecimal"):
		hint = "put a path with backslashes in single quotes"
	case printedRows.Match(text):
		hint = "put commas between a matrix's numbers and rows, or paste it, indented, below a line that ends in |"
	case strings.Contains(cause, "control characters"):
		hint = "an experiment is a text file, and tdsde init prints one to start from"
	case mayBeTab && bytes.Contains(text, []byte("\t")):
		hint = "indent with spaces, not a mixture of tabs and spaces"
	}
	return at.Errorf("this is not valid YAML (%s); %s", cause, hint)
}

// A converter turns the library's tree into ours, with aliases and merges expanded.
type converter struct {
	from     *Source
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
	if depth > maxNesting {
		size += load.MaxTreeValues
	}
	for i := 0; i < len(y.Content) && size <= load.MaxTreeValues; i++ {
		size += c.size(y.Content[i], depth+1)
	}
	if y.Anchor != "" {
		c.sizes[y] = size
	}
	return size
}

// splitNumber matches what is left of 1,000 or 0,05 when its comma parts a list.
var splitNumber = regexp.MustCompile(`^0\d+$`)

func (c *converter) convert(y *yaml.Node, key string) (*Node, error) {
	n := &Node{From: c.from, Key: key}
	if c.numbered {
		n.Line = y.Line
	}
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	c.depth++
	defer func() { c.depth-- }()
	if c.depth > maxNesting {
		return nil, n.Errorf("values are nested more than %d deep, which is the limit; flatten them", maxNesting)
	}
	switch {
	case load.Undecoded(y.Value) != nil:
		return nil, n.Wrap(load.Undecoded(y.Value))
	case isPythonObject(y):
		return nil, n.Errorf("this is a Python object (%s), as yaml.dump writes NumPy's numbers and arrays; "+
			"turn it into plain numbers first, with .tolist() or float()",
			load.Excerpt(strings.TrimPrefix(y.Tag, pythonTag)))
	case y.Kind == yaml.SequenceNode:
		return n, c.convertList(n, y)
	case y.Kind == yaml.MappingNode:
		return n, c.convertMapping(n, y)
	case y.Tag == "!!null":
		n.kind = null
	}
	n.Text = strings.TrimSpace(y.Value)
	return n, nil
}

func (c *converter) convertList(n *Node, y *yaml.Node) error {
	n.kind, n.Items = list, make([]*Node, len(y.Content))
	for i, content := range y.Content {
		item, err := c.convert(content, n.Key)
		if err != nil {
			return err
		}
		if item.IsNull() || item.IsScalar() && item.Text == "" {
			return item.Errorf("entry %d of the list is empty; fill it in or remove it", i+1)
		}
		n.Items[i] = item
	}
	return checkCommas(n, y)
}

// checkCommas refuses a list like [0,5, 0,25] or [1,000], whose commas are not
// all meant to part its entries.
func checkCommas(n *Node, y *yaml.Node) error {
	for i := 1; i < len(y.Content); i++ {
		before, item := y.Content[i-1], y.Content[i]
		afterComma := before.Column + len(before.Value) + 1
		hasNoSpace := before.Value != "" && item.Line == before.Line && item.Column == afterComma
		isUnquoted := item.Style == 0
		if hasNoSpace && isUnquoted && splitNumber.MatchString(item.Value) {
			return n.Items[i].Errorf("%s reads as two entries; "+
				"in a list, write numbers with a decimal point and no thousands separator",
				load.Excerpt(before.Value+","+item.Value))
		}
	}
	return nil
}

func (c *converter) convertMapping(n *Node, y *yaml.Node) error {
	n.kind = mapping
	var merged []*Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(y.Content, 2) {
		name, content := pair[0], pair[1]
		key, isMerge := name.Value, name.Tag == "!!merge"
		childKey := JoinKey(n.Key, key)
		if isMerge {
			childKey = n.Key
		}
		value, err := c.convert(content, childKey)
		if err != nil {
			return err
		}
		if c.numbered && !value.IsList() {
			value.Line = name.Line
		}
		switch {
		case name.Kind != yaml.ScalarNode:
			return n.Errorf("a key must be a plain word; check the brackets and colons")
		case load.Undecoded(key) != nil:
			return value.Wrap(load.Undecoded(key))
		case seen[key]:
			return value.Errorf("this key is given twice; keep one")
		case isBlank(content):
			return value.Errorf("this key has no value; give it one after a colon and a space, or remove it " +
				"(inside braces, a comma ends a number)")
		case !isMerge:
			n.add(key, value)
		default:
			merged = value.Entries()
		}
		seen[key] = true
	}
	for _, other := range merged {
		if !other.IsMap() {
			return other.Errorf("<< merges maps, not %s", other.Describe())
		}
		for i, key := range other.Keys {
			if !seen[key] {
				n.add(key, other.Items[i])
				seen[key] = true
			}
		}
	}
	return nil
}
