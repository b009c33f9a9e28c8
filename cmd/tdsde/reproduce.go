package main

import "github.com/tdsde/tdsde/runner/claims"

type reproduceCommand struct {
	experimentFlags
	folderFlags
	poolFlags
}

func (r *reproduceCommand) Run(c console) error {
	e, err := r.load()
	if err != nil {
		return err
	}
	ctx, stop := watchSignals()
	defer stop()
	dir := r.dir("reproduce")
	if r.File != "" {
		dir = r.dir(e.Name + "-reproduce")
	}
	set, err := claims.Reproduce(ctx, e, r.options(c, dir, r.Force))
	if err != nil {
		return err
	}
	return c.show(set, dir)
}
