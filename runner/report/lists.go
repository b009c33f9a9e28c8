package report

// collect maps items through f.
func collect[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// where returns the rows that pass keep. It copies only those.
func where[T any](rows []T, keep func(*T) bool) []T {
	var out []T
	for i := range rows {
		if keep(&rows[i]) {
			out = append(out, rows[i])
		}
	}
	return out
}

// distinct returns each item once, in the order in which they first come.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return where(items, func(item *T) bool {
		first := !seen[*item]
		seen[*item] = true
		return first
	})
}

// spread returns at most n ≥ 2 of the items, evenly spaced, the first and last among them.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	out := make([]T, n)
	for i := range out {
		out[i] = items[(i*(len(items)-1)+(n-1)/2)/(n-1)]
	}
	return out
}

// valueOr reads a cell that may be null.
func valueOr[T any](cell *T, null T) T {
	if cell == nil {
		return null
	}
	return *cell
}

// groups collects items under texts, so that a reason is given once for all it applies to.
type groups struct {
	texts []string
	items map[string][]string
	seen  map[[2]string]bool
}

func (g *groups) add(text, item string) {
	if text == "" || g.seen[[2]string{text, item}] {
		return
	}
	if g.items == nil {
		g.items, g.seen = map[string][]string{}, map[[2]string]bool{}
	}
	if g.items[text] == nil {
		g.texts = append(g.texts, text)
	}
	g.items[text], g.seen[[2]string{text, item}] = append(g.items[text], item), true
}

// lines writes "a and b: text." for each text.
func (g *groups) lines() []string {
	return collect(g.texts, func(text string) string { return list(g.items[text]) + ": " + sentence(text) })
}
