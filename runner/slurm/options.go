package slurm

import (
	"regexp"
	"slices"
	"strings"
)

// An option is one of sbatch's, under its long name. A flag has no value.
type option struct{ name, value string }

// In a list of options, the last of a name counts.
type options []option

// The long names of sbatch's one-letter options.
var (
	shortFlags = map[byte]string{
		'h': "help", 'H': "hold", 'k': "no-kill", 'O': "overcommit", 'Q': "quiet",
		's': "oversubscribe", 'v': "verbose", 'V': "version", 'W': "wait",
	}
	shortWithValue = map[byte]string{
		'a': "array", 'A': "account", 'b': "begin", 'B': "extra-node-info", 'c': "cpus-per-task",
		'C': "constraint", 'd': "dependency", 'D': "chdir", 'e': "error", 'F': "nodefile",
		'G': "gpus", 'i': "input", 'J': "job-name", 'L': "licenses", 'm': "distribution",
		'M': "clusters", 'n': "ntasks", 'N': "nodes", 'o': "output", 'p': "partition",
		'q': "qos", 'S': "core-spec", 't': "time", 'w': "nodelist", 'x': "exclude",
	}
)

const submitsNothing = "it makes sbatch submit nothing; to see the scripts, use --dry-run"

// special lists the options that this package reads, drops or refuses. One with
// a refusal is accepted only with a value that matches allowed.
var special = []struct {
	name, refusal string
	allowed       *regexp.Regexp
}{
	{"array", "the indices follow from --shards; to run at most 10 at a time, give --array=%10",
		regexp.MustCompile(`^%[1-9]\d*$`)},
	{"nodes", "a shard runs on one node; for more nodes, raise --shards", regexp.MustCompile(`^1(-1)?$`)},
	{name: "chdir", refusal: "the jobs run in the results folder; choose it with --out"},
	{name: "wrap", refusal: "it would replace the job's script; leave it out"},
	{name: "wait", refusal: "the merge would not be queued until the shards end; follow them with tdsde status"},
	{name: "quiet", refusal: "it hides the job id, which the merge depends on; leave it out"},
	{name: "test-only", refusal: submitsNothing},
	{name: "help", refusal: submitsNothing},
	{name: "usage", refusal: submitsNothing},
	{name: "version", refusal: submitsNothing},
	{name: "clusters"}, {name: "dependency"}, {name: "hold"}, {name: "exclusive"}, {name: "output"}, {name: "error"},
}

var longOption = regexp.MustCompile(`^--([a-zA-Z][\w-]+)(=(.*))?$`)

// parseOptions reads the user's options, and refuses those that would break the jobs.
func parseOptions(words []string) (options, error) {
	parsed, err := parseWords(words)
	if err != nil {
		return nil, err
	}
	for i := range parsed {
		if err := parsed[i].resolve(); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

// parseWords brings every option into the form --name=value, in which sbatch
// cannot take a value for the name of a script.
func parseWords(words []string) (options, error) {
	var parsed options
	awaitsValue := false
	for _, word := range words {
		long := longOption.FindStringSubmatch(word)
		switch {
		case long != nil:
			parsed = append(parsed, option{name: long[1], value: long[3]})
			awaitsValue = long[2] == ""
		case len(word) > 1 && word[0] == '-':
			bundle, err := parseShort(word)
			if err != nil {
				return nil, err
			}
			parsed = append(parsed, bundle...)
			awaitsValue = bundle[len(bundle)-1].value == ""
		case awaitsValue:
			parsed[len(parsed)-1].value = word
			awaitsValue = false
		default:
			return nil, badInput("sbatch options: %q belongs to no option; write each as --name=value", word)
		}
	}
	return parsed, nil
}

// parseShort reads a word such as -Hc4: flags, then at most one option with a value.
func parseShort(word string) (options, error) {
	var bundle options
	for i := 1; i < len(word); i++ {
		name, takesValue := shortWithValue[word[i]]
		if takesValue {
			return append(bundle, option{name, word[i+1:]}), nil
		}
		name, isFlag := shortFlags[word[i]]
		if !isFlag {
			return nil, badInput("sbatch options: %q is not one of sbatch's; write each as --name=value", word)
		}
		bundle = append(bundle, option{name: name})
	}
	return bundle, nil
}

// resolve checks a special option and spells it in full, since sbatch accepts
// any prefix of a name.
func (o *option) resolve() error {
	for _, s := range special {
		if !strings.HasPrefix(s.name, o.name) {
			continue
		}
		isAllowed := s.allowed != nil && s.allowed.MatchString(o.value)
		if s.refusal != "" && !isAllowed {
			return badInput("sbatch option %s: %s", o, s.refusal)
		}
		o.name = s.name
		break
	}
	return nil
}

func (o option) String() string {
	if o.value == "" {
		return "--" + o.name
	}
	return "--" + o.name + "=" + o.value
}

// directive returns the option as an #SBATCH line holds it. Unlike the shell,
// sbatch honours a backslash inside either kind of quotes.
func (o option) directive() string {
	if strings.ContainsAny(o.value, ` #'"\`) {
		o.value = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(o.value) + `"`
	}
	return o.String()
}

func (list options) value(name string) string {
	for _, o := range slices.Backward(list) {
		if o.name == name {
			return o.value
		}
	}
	return ""
}

func (list options) without(names ...string) options {
	return slices.DeleteFunc(slices.Clone(list), func(o option) bool { return slices.Contains(names, o.name) })
}

// forMerge leaves the merge a shard's resources, which the site accepts and the
// problem fits in. After an array, the conditions for starting have been met.
func (list options) forMerge(afterArray bool) options {
	if afterArray {
		list = list.without("dependency", "hold")
	}
	return list.without("array", "exclusive", "output", "error")
}
