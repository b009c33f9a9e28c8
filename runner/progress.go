package runner

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const barTicks = 1000

// A meter shows how much of a known cost is done, and the time left at the pace so far.
type meter struct {
	out io.Writer
	bar *progressbar.ProgressBar // nil unless out is a terminal

	mutex           sync.Mutex
	total, done     float64
	start, lastLine time.Time
}

func newMeter(out io.Writer, total float64) *meter {
	m := &meter{out: out, total: max(total, 1), start: time.Now(), lastLine: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		m.bar = progressbar.NewOptions(barTicks,
			progressbar.OptionSetWriter(out), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	return m
}

func (m *meter) add(cost float64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done += cost
	elapsed := time.Since(m.start)
	interval := min(max(2*time.Second, elapsed/5), time.Minute) // a night's log stays short
	if m.bar != nil {
		interval = 100 * time.Millisecond
	}
	if time.Since(m.lastLine) < interval || m.done == 0 {
		return
	}
	m.lastLine = time.Now()
	share := min(m.done/m.total, 1)
	left := "about " + roughly(float64(elapsed)*(1-share)/share) + " left"
	if m.bar == nil {
		_, _ = fmt.Fprintf(m.out, "%3.0f%% done, %s\n", 100*share, left)
		return
	}
	m.bar.Describe(left)
	_ = m.bar.Set(int(share * (barTicks - 1)))
}

func (m *meter) stop(finished bool) {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
	if finished {
		_, _ = fmt.Fprintf(m.out, "done in %s\n", roughly(float64(time.Since(m.start))))
	}
}

// roughly writes nanoseconds as a time, to about two digits.
func roughly(nanoseconds float64) string {
	seconds := nanoseconds / 1e9
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 120:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 120*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	case seconds < 48*3600:
		return fmt.Sprintf("%.1f h", seconds/3600)
	case seconds < 730*86400:
		return fmt.Sprintf("%.0f days", seconds/86400)
	default:
		return fmt.Sprintf("%.2g years", seconds/(365*86400))
	}
}
