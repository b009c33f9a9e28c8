// Package progress shows how far a run has come. It holds one type, [Meter].
package progress

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tdsde/tdsde/model/cost"
)

const (
	barTicks      = 1000
	redrawEvery   = 100 * time.Millisecond
	notifyEvery   = 250 * time.Millisecond
	shortestQuiet = 2 * time.Second // between plain lines
	longestQuiet  = time.Minute     // so that a night's log stays short
)

// A Meter shows how much of an expected cost is done, and the time left at the pace
// so far: as a bar on a terminal, as plain lines elsewhere, or by calling a function.
// It is safe for concurrent use.
type Meter struct {
	out    io.Writer
	notify func(share float64, left time.Duration)
	bar    *progressbar.ProgressBar

	mutex                      sync.Mutex
	total, done                float64
	running                    map[*longTask]bool
	start, workStart, lastShow time.Time
}

// A longTask counts as partly done while it runs, so that the meter never stands still.
type longTask struct {
	cost  float64
	began time.Time
}

// New returns a meter that writes to out. If notify is not nil, it gets the progress, and out only the notes.
func New(out io.Writer, notify func(share float64, left time.Duration)) *Meter {
	m := &Meter{out: out, notify: notify, start: time.Now(), running: map[*longTask]bool{}}
	file, isFile := out.(*os.File)
	isTerminal := isFile && term.IsTerminal(int(file.Fd()))
	if isTerminal && notify == nil {
		m.bar = progressbar.NewOptions(barTicks,
			progressbar.OptionSetWriter(out), progressbar.OptionThrottle(redrawEvery),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	return m
}

// Elapsed returns the time since the meter was made.
func (m *Meter) Elapsed() time.Duration { return time.Since(m.start) }

// Expect adds to the work that is to be done.
func (m *Meter) Expect(work float64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.total == 0 {
		m.workStart = time.Now()
		m.lastShow = m.workStart
	}
	m.total += work
}

// Begin notes that some work has started, and returns the function that counts it as done.
func (m *Meter) Begin(work float64) (end func()) {
	if cost.Duration(work) < notifyEvery {
		return func() { m.Add(work) }
	}
	task := &longTask{work, time.Now()}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.running[task] = true
	m.keepShowing(task)
	return func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		delete(m.running, task)
		m.done += work
		m.show()
	}
}

// keepShowing shows the progress a few times a second, for as long as a task runs.
func (m *Meter) keepShowing(task *longTask) {
	time.AfterFunc(notifyEvery, func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if m.running[task] {
			m.show()
			m.keepShowing(task)
		}
	})
}

// Add counts work as done.
func (m *Meter) Add(work float64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done += work
	m.show()
}

func (m *Meter) show() {
	elapsed := time.Since(m.workStart)
	if m.total == 0 || time.Since(m.lastShow) < m.interval(elapsed) {
		return
	}
	done := m.done
	for task := range m.running {
		// It counts for the time that it has taken, and never for all of its cost.
		spent := cost.Of(time.Since(task.began))
		done += task.cost * math.Tanh(spent/task.cost)
	}
	if done == 0 {
		return
	}
	m.lastShow = time.Now()
	share := min(done/m.total, 0.99) // some work has no price
	left := cost.Of(elapsed) * (1 - share) / share
	switch {
	case m.notify != nil:
		m.notify(share, cost.Duration(left))
	case m.bar != nil:
		m.bar.Describe("about " + cost.Roughly(left) + " left")
		_ = m.bar.Set(int(share * (barTicks - 1)))
	default:
		fmt.Fprintf(m.out, "%3.0f%% done, about %s left\n", 100*share, cost.Roughly(left))
	}
}

func (m *Meter) interval(elapsed time.Duration) time.Duration {
	switch {
	case m.notify != nil:
		return notifyEvery
	case m.bar != nil:
		return redrawEvery
	}
	return min(max(shortestQuiet, elapsed/5), longestQuiet)
}

// Print writes a line to w, clear of the bar.
func (m *Meter) Print(w io.Writer, line string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.clear()
	fmt.Fprintln(w, line)
}

// Note writes a line about the work.
func (m *Meter) Note(format string, args ...any) { m.Print(m.out, fmt.Sprintf(format, args...)) }

// Stop removes the bar, and gives the time taken if the work is finished.
func (m *Meter) Stop(finished bool) {
	if finished {
		m.Note("done in %s", cost.Roughly(cost.Of(m.Elapsed())))
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.clear()
	m.total = 0
	clear(m.running)
}

func (m *Meter) clear() {
	if m.bar != nil && m.lastShow.After(m.workStart) {
		_ = m.bar.Clear()
	}
}
