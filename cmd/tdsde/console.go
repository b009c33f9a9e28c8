package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/tdsde/tdsde/model/cost"
)

// A console takes results on out, and progress, warnings and errors on log.
type console struct {
	in       *bufio.Reader
	out, log io.Writer
	events   *events // nil unless the log is for a program
	stops    *stopper
}

// warnings returns where to write warnings, as lines that begin with "warning: ".
func (c console) warnings() io.Writer { return c.lines("warning") }

// notes returns where to write lines about the work.
func (c console) notes() io.Writer { return c.lines("note") }

func (c console) lines(kind string) io.Writer {
	if c.events == nil {
		return c.log
	}
	return eventWriter{c.events, kind}
}

func (c console) fail(err error) {
	if c.events == nil {
		fmt.Fprintf(c.log, "tdsde: %v\n", err)
	} else {
		c.events.send(event{Event: "error", Text: err.Error()})
	}
}

// An event is one line of the log under --events.
type event struct {
	Event    string   `json:"event"` // progress, note, warning or error
	Text     string   `json:"text"`
	Fraction *float64 `json:"fraction,omitempty"`
}

type events struct {
	mutex   sync.Mutex
	encoder *json.Encoder
}

func (e *events) send(one event) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	_ = e.encoder.Encode(one) // the reader may have gone
}

func (e *events) progress(share float64, left time.Duration) {
	e.send(event{"progress", "about " + cost.Roughly(cost.Of(left)) + " left", &share})
}

// An eventWriter makes an event of each Write, which must be a whole message.
type eventWriter struct {
	events *events
	kind   string
}

func (w eventWriter) Write(message []byte) (int, error) {
	w.events.send(event{Event: w.kind, Text: strings.TrimPrefix(strings.TrimSpace(string(message)), w.kind+": ")})
	return len(message), nil
}
