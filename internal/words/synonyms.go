package words

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// synonyms has a line for each group of stems that often mean the same.
//
//go:embed synonyms.txt
var synonyms string

var synonymGroups = sync.OnceValue(func() map[string][]string {
	groups := make(map[string][]string, len(synonyms)/6)
	for line := range strings.Lines(synonyms) {
		group := slices.Clip(strings.Fields(line))
		for _, stem := range group {
			if known, ok := groups[stem]; ok {
				groups[stem] = append(known, group...)
			} else {
				groups[stem] = group
			}
		}
	}
	return groups
})

// Synonyms returns the stems that often mean the same as the given one.
func Synonyms(stem string) []string {
	return slices.DeleteFunc(slices.Clone(synonymGroups()[stem]), func(other string) bool { return other == stem })
}
