package vec

// The steps of a run are long, so the processor waits for only a few of their misses of the
// cache at once. The short loops here bring the same memory in sooner. They change no result.

const (
	cachedLinks = 1 << 14 // what may be counted on to stay in the second-level cache
	lineNumbers = 8       // in a line of the cache
	widePath    = 128     // from this width on, a tile leaves the cache between its turns
)

// fetchLinks reads the links that are picked, if there are many to pick from.
func (r *RankOneArgs) fetchLinks() {
	if len(r.Links) <= cachedLinks {
		return
	}
	links, sum := r.Links, uint32(0)
	for step := range r.Picks {
		for _, pick := range &r.Picks[step] {
			sum += links[pick].U
		}
	}
	r.fetched = float64(sum)
}

// fetchPaths reads a wide tile's vectors in order, if the run has a step for each of their lines.
func (r *RankOneArgs) fetchPaths() {
	width := len(r.X) / Lanes
	if width < widePath || width > lineNumbers*len(r.Picks) {
		return
	}
	sum := 0.0
	for _, x := range r.written() {
		for i := 0; i < len(x); i += lineNumbers {
			sum += x[i]
		}
	}
	r.fetched = sum
}
