package places

import (
	"os"
	"slices"
	"strings"
)

// Lookup returns a function that reads KEY=value pairs, of which the last one
// wins. Nil selects the process's environment.
func Lookup(env []string) func(string) string {
	if env == nil {
		return os.Getenv
	}
	return func(key string) string {
		for _, pair := range slices.Backward(env) {
			if name, value, _ := strings.Cut(pair, "="); name == key {
				return value
			}
		}
		return ""
	}
}
