// Package tables stores the results of a run as tidy Parquet files and reads
// them back. docs/reference/tables.md describes them, and docs/internals/formats.md their format.
//
// A Set is the tables of one run, or of some of its variants. A variant is one
// point of a sweep. It is the first column of every table but the ranking, and the first key of
// its order, so a Writer takes a sweep one variant at a time, and a Reader can
// pick some out, without holding the rest. The files of one run carry the same
// stamp, by which a Reader knows that they belong together.
package tables

import (
	"cmp"
	"reflect"
	"strings"
)

// FormatVersion is the version of the files that a Writer makes. A Reader opens
// every version up to it.
const FormatVersion = 4

// The keys of a file's metadata.
const (
	keyFormat     = "tdsde.format_version"
	keyProgram    = "tdsde.program_version"
	keyExperiment = "tdsde.experiment"
	keyPartial    = "tdsde.partial"
	keyFiles      = "tdsde.files"    // the files that were written together
	keyDigest     = "tdsde.digest"   // a hash of their rows, the same in each
	keyChecksum   = "tdsde.checksum" // where each of this file's row groups ends, and its hash
	keySwept      = "tdsde.swept"    // in problems: each row's Swept, as JSON
)

const (
	fileExtension = ".parquet"
	// A row group is what one core encodes or decodes at a time. Each adds about a kilobyte to the footer.
	rowsPerGroup = 1 << 14
	// Rows pass to and from parquet-go in batches of this size.
	rowsPerBatch = 1 << 10
)

// table is one field of a Set, whatever its row type.
type table interface {
	fileName() string
	present() bool
	// prepare cleans the rows and sorts them. It returns their first and last variants, if there are rows.
	prepare() (ends []string, err error)
	newEncoder(out *output) encoder
	// decode sets the rows to the chosen ones in the file.
	decode(in *input, chosen filter) error
	// take adds the chosen rows of the same table of another Set.
	take(other table, chosen filter)
	// slice returns the rows, as a []T.
	slice() any
}

// rowsOf is the table with rows of type T, sorted by compare.
type rowsOf[T any] struct {
	name    string
	rows    *[]T
	compare func(a, b *T) int
}

func (t rowsOf[T]) fileName() string { return t.name + fileExtension }
func (t rowsOf[T]) present() bool    { return *t.rows != nil }
func (t rowsOf[T]) slice() any       { return *t.rows }

// acrossVariants is a table whose rows compare the variants. It comes whole with any choice of them.
type acrossVariants[T any] struct{ rowsOf[T] }

func (t acrossVariants[T]) decode(in *input, _ filter) error { return t.rowsOf.decode(in, filter{}) }
func (t acrossVariants[T]) take(other table, _ filter)       { t.rowsOf.take(other, filter{}) }

func (t acrossVariants[T]) prepare() (ends []string, err error) {
	_, err = t.rowsOf.prepare()
	return nil, err
}

func variantOf[T any](row *T) string { return reflect.ValueOf(row).Elem().Field(0).String() }

func columnOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
	return name
}

// tables lists the fields of s, each with its name and its keys.
func (s *Set) tables() []table {
	text := strings.Compare
	number, count := cmp.Compare[float64], cmp.Compare[int64]
	return []table{
		problemTable{rowsOf[Problem]{"problems", &s.Problems, func(a, b *Problem) int {
			return text(a.Variant, b.Variant)
		}}},
		rowsOf[Moment]{"moments", &s.Moments, func(a, b *Moment) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Process, b.Process),
				text(a.Test, b.Test), count(a.Step, b.Step))
		}},
		rowsOf[Gap]{"gaps", &s.Gaps, func(a, b *Gap) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Model, b.Model),
				text(a.Test, b.Test), count(a.Step, b.Step))
		}},
		rowsOf[WeakError]{"weak_error", &s.WeakErrors, func(a, b *WeakError) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Model, b.Model),
				text(a.Test, b.Test))
		}},
		rowsOf[Rate]{"rates", &s.Rates, func(a, b *Rate) int {
			return cmp.Or(text(a.Variant, b.Variant), text(a.Model, b.Model), text(a.Test, b.Test),
				text(a.Source, b.Source))
		}},
		rowsOf[Floor]{"floor", &s.Floors, func(a, b *Floor) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Process, b.Process))
		}},
		rowsOf[Stationary]{"stationary", &s.Stationary, func(a, b *Stationary) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Process, b.Process),
				text(a.Test, b.Test))
		}},
		rowsOf[Covariance]{"covariance", &s.Covariances, func(a, b *Covariance) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Process, b.Process),
				count(a.Step, b.Step), count(a.I, b.I), count(a.J, b.J))
		}},
		rowsOf[Trajectory]{"trajectories", &s.Trajectories, func(a, b *Trajectory) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Process, b.Process),
				count(a.Path, b.Path), count(a.Step, b.Step), count(a.I, b.I))
		}},
		rowsOf[Distribution]{"distribution", &s.Distributions, func(a, b *Distribution) int {
			return cmp.Or(text(a.Variant, b.Variant), number(a.Alpha, b.Alpha), text(a.Process, b.Process),
				text(a.Test, b.Test), count(a.Step, b.Step), number(a.X, b.X))
		}},
		rowsOf[Outcome]{"outcomes", &s.Outcomes, func(a, b *Outcome) int {
			return cmp.Or(text(a.Variant, b.Variant), count(a.From, b.From), count(a.To, b.To))
		}},
		rowsOf[Feature]{"features", &s.Features, func(a, b *Feature) int {
			return cmp.Or(text(a.Variant, b.Variant), count(a.State, b.State), count(a.I, b.I))
		}},
		rowsOf[Claim]{"claims", &s.Claims, func(a, b *Claim) int {
			return cmp.Or(text(a.Variant, b.Variant), text(a.Claim, b.Claim))
		}},
		rowsOf[ClaimPoint]{"claim_points", &s.ClaimPoints, func(a, b *ClaimPoint) int {
			return cmp.Or(text(a.Variant, b.Variant), text(a.Claim, b.Claim), text(a.Series, b.Series),
				number(a.X, b.X))
		}},
		acrossVariants[Rank]{rowsOf[Rank]{"ranking", &s.Ranking, func(a, b *Rank) int {
			return cmp.Or(text(a.Group, b.Group), count(a.Rank, b.Rank))
		}}},
	}
}

// FileNames returns the name of every file that a Set can have.
func FileNames() []string {
	var names []string
	for _, t := range new(Set).tables() {
		names = append(names, t.fileName())
	}
	return names
}
