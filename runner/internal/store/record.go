package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

// A record is a folder's evidence of what its experiment meant when it ran.
type record struct {
	source string // the file that holds it
	text   string // the experiment
	// mayBeEdited says that the text is experiment.yaml, for want of a copy that no user would change.
	mayBeEdited bool
	variants    map[string]comparison
}

// A comparison returns the keys of a variant's identity in which it differs from what was recorded.
type comparison func(*experiment.Variant) []string

// readRecord returns the best record in dir, or nil if dir is no results folder.
func readRecord(dir string) *record {
	if archive, err := OpenArchive(dir); err == nil {
		return checkpointRecord(archive)
	}
	return tablesRecord(dir)
}

func checkpointRecord(a *Archive) *record {
	r := &record{source: CheckpointFile, text: a.ExperimentText(), variants: map[string]comparison{}}
	if a.Request.Format1() {
		metadata, err := tables.ReadMetadata(a.Dir)
		r.text, r.mayBeEdited = cmp.Or(metadata.Experiment, r.text), err != nil
	}
	for _, saved := range a.Request.Variants {
		r.variants[saved.Name] = func(v *experiment.Variant) []string {
			return differingKeys(saved.Identity, v.Identity())
		}
	}
	return r
}

// differingKeys returns, in order, the keys that do not have the same value in both maps.
func differingKeys(a, b map[string]string) []string {
	return slices.DeleteFunc(keysOfEither(a, b), func(key string) bool { return a[key] == b[key] })
}

// keysOfEither returns them in order.
func keysOfEither[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// tablesRecord compares with the problem that the tables outcomes and features hold.
func tablesRecord(dir string) *record {
	index, err := Read(dir, func(source tables.Source) (*tables.Set, error) {
		return source.Select(tables.Selection{Tables: []string{"problems"}})
	})
	if err != nil || len(index.Problems) == 0 {
		return nil
	}
	r := &record{source: "tables", text: index.Metadata.Experiment, variants: map[string]comparison{}}
	for _, problem := range index.Problems {
		r.variants[problem.Variant] = func(v *experiment.Variant) []string {
			recorded, err := ReadVariant(dir, problem.Variant, "outcomes", "features")
			if err != nil || len(recorded.Outcomes) == 0 {
				return nil
			}
			return differingParts(partsOfRows(recorded), partsOfVariant(v))
		}
	}
	return r
}

// problemParts holds a problem's numbers by the key of the identity that they belong to.
// Each number comes after its place: two states, or a state and a feature.
type problemParts map[string][][3]float64

func (parts problemParts) addOutcome(o tables.Outcome) {
	for key, value := range map[string]float64{
		transitionsKey: o.Probability, "problem.rewards": o.Reward, "problem.reward_noise": o.RewardStd,
		"problem.terminal": o.Discount, "problem.behavior": o.Ratio - 1,
	} {
		parts.add(key, o.From, o.To, value)
	}
}

func (parts problemParts) add(key string, row, column int64, value float64) {
	if value != 0 {
		parts[key] = append(parts[key], [3]float64{float64(row), float64(column), value})
	}
}

func partsOfRows(set *tables.Set) problemParts {
	parts := problemParts{}
	for _, o := range set.Outcomes {
		parts.addOutcome(o)
	}
	for _, f := range set.Features {
		parts.add("problem.features", f.State, f.I, f.Value)
	}
	return parts
}

func partsOfVariant(v *experiment.Variant) problemParts {
	parts, source := problemParts{}, v.System.Source
	for _, o := range source.Problem.Outcomes {
		if !source.Problem.OffPolicy {
			o.Ratio = 1
		}
		parts.addOutcome(tables.Outcome{
			From: int64(o.From), To: int64(o.To),
			Probability: o.Probability, Reward: o.Reward, RewardStd: o.RewardStd, Discount: o.Discount, Ratio: o.Ratio,
		})
	}
	for state := 0; source.UserFeatures != nil && state < source.Problem.States; state++ {
		for i, value := range source.UserFeatures.RawRowView(state) {
			parts.add("problem.features", int64(state), int64(i+1), value)
		}
	}
	return parts
}

func differingParts(a, b problemParts) []string {
	inOrder := func(x, y [3]float64) int { return slices.Compare(x[:], y[:]) }
	return slices.DeleteFunc(keysOfEither(a, b), func(key string) bool {
		slices.SortFunc(a[key], inOrder)
		slices.SortFunc(b[key], inOrder)
		return slices.Equal(a[key], b[key])
	})
}
