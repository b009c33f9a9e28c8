package diffusion

import (
	"slices"
	"testing"
)

func TestATakenNumberOrNameIsRefused(t *testing.T) {
	before := Names(Processes())
	for name, number := range map[string]Process{"sde": 99, "td": 99, "new": SDE, "newer": Recursion} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil || !slices.Equal(Names(Processes()), before) {
					t.Errorf("%s was registered as number %d", name, int(number))
				}
			}()
			Register(number, Model{Name: name})
		})
	}
}

func TestEveryProcessIsFoundByItsName(t *testing.T) {
	for _, p := range Processes() {
		if found, ok := Named(p.String()); !ok || found != p {
			t.Errorf("the name %s gives process %d, and not %d", p, int(found), int(p))
		}
		if m := p.Model(); m.DisplayName == "" || m.Meaning == "" {
			t.Errorf("%s lacks a display name or a meaning", p)
		}
		if p.Discrete() == slices.Contains(Models(), p) {
			t.Errorf("%s must be either the recursion or a model", p)
		}
	}
	if _, ok := Named("other"); ok {
		t.Error("an unknown name was found")
	}
}
