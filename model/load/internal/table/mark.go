package table

import (
	"math"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// decimalMark settles a number like 1,234 by the other texts of its table, which are visited only if there is one.
// Where none shows the mark, 1.234 has a decimal point if pointIsUsual.
func decimalMark(pointIsUsual bool, eachText func(visit func(string))) cell.Mark {
	// Does some number make sense only with a decimal point, and some only with a comma?
	evidence := sync.OnceValues(func() (points, commas bool) {
		eachText(func(text string) {
			mayTell := strings.Contains(text, ",") || !points && strings.Contains(text, ".")
			if mayTell {
				byPoint, byComma := cell.ByEitherMark(text)
				points = points || !math.IsNaN(byPoint) && math.IsNaN(byComma)
				commas = commas || math.IsNaN(byPoint) && !math.IsNaN(byComma)
			}
		})
		return points, commas
	})
	return func(number string) byte {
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
}

// withDecimalMark returns the rows of a source of typed cells, of which some may be numbers that were saved as text.
func withDecimalMark(rows func(cell.Mark, Visit) error) func(Visit) error {
	mark := decimalMark(true, func(visit func(string)) {
		_ = rows(cell.Point, func(_ int, cells []cell.Cell) error { // a fault is reported where the rows are read
			for _, c := range cells {
				visit(c.Text)
			}
			return nil
		})
	})
	return func(visit Visit) error { return rows(mark, visit) }
}
