package table

import (
	"math"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// A parser makes the cell of a text, which may be a number.
type parser func(text string) cell.Cell

// withDecimalMark returns the rows of a source, in which a number like 1,234 is settled by the other texts. Those are
// read an extra time only if there is such a number. Where none shows the mark, 1.234 has a point if pointIsUsual.
func withDecimalMark(pointIsUsual bool, rows func(parser, Visit) error) func(Visit) error {
	// Does some number make sense only with a decimal point, and some only with a comma?
	evidence := sync.OnceValues(func() (points, commas bool) {
		examine := func(text string) cell.Cell {
			mayTell := strings.Contains(text, ",") || !points && strings.Contains(text, ".")
			if mayTell {
				byPoint, byComma := cell.ByEitherMark(text)
				points = points || !math.IsNaN(byPoint) && math.IsNaN(byComma)
				commas = commas || math.IsNaN(byPoint) && !math.IsNaN(byComma)
			}
			return cell.Cell{}
		}
		_ = rows(examine, func(int, []cell.Cell) error { return nil }) // a fault is reported where the rows are read
		return points, commas
	})
	mark := func(number string) byte {
		switch points, commas := evidence(); {
		case commas && points:
			return 0
		case commas:
			return ','
		case points, pointIsUsual && strings.Contains(number, "."):
			return '.'
		}
		return 0
	}
	parse := func(text string) cell.Cell { return cell.Parse(text, mark) }
	return func(visit Visit) error { return rows(parse, visit) }
}
