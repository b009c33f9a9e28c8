package progress

import (
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tdsde/tdsde/model/cost"
)

func TestTheProgressMovesWhileOneLongTaskRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shares []float64
		m := New(io.Discard, func(share float64, _ time.Duration) { shares = append(shares, share) })
		m.Expect(20 * cost.Second)
		end := m.Begin(10 * cost.Second)
		time.Sleep(30 * time.Second) // three times its price
		synctest.Wait()
		end()
		m.Stop(false)
		time.Sleep(time.Second)
		if len(shares) < 100 || !slices.IsSorted(shares) || shares[0] <= 0 || slices.Max(shares) > 0.5 {
			t.Errorf("the task is half of the work, and the shares were %.3f", shares)
		}
	})
}
