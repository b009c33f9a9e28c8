package runner

import "runtime/debug"

// version is set by the linker in a packed build.
var version string

// Version returns the program's version, as stored in the tables.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/tdsde/tdsde" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
