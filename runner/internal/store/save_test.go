package store

import (
	"testing"
	"time"
)

func TestSavingIsFrequentAtFirstAndCheapLater(t *testing.T) {
	for _, took := range []time.Duration{0, time.Millisecond, 50 * time.Millisecond, 300 * time.Millisecond} {
		if young, old := saveInterval(5*time.Second, took), saveInterval(time.Hour, took); young+took > time.Second ||
			old < 50*took {
			t.Errorf("a save of %v: every %v, then every %v", took, young, old)
		}
	}
}
