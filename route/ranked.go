package route

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plugins/plugins/score"
)

// likelihood is a tool's fit for the need that it suits best, read as a part of the whole.
func (p *plan) likelihood(key int64) (best float64) {
	for _, n := range p.needs {
		best = max(best, n.fits.Of(key))
	}
	return (1-rankContext)*best + rankContext*p.whole.Of(key)
}

// likeliest returns the tools that are likeliest for the request, best first.
func (p *plan) likeliest() []score.Match {
	found := make(map[int64]score.Match)
	for _, n := range append([]need{{fits: p.whole}}, p.needs...) {
		for _, m := range n.fits.Top(maxRanked, 0) {
			found[m.Key] = score.Match{Key: m.Key, Fit: p.likelihood(m.Key)}
		}
	}
	list := slices.SortedFunc(maps.Values(found), func(a, b score.Match) int {
		return cmp.Or(cmp.Compare(b.Fit, a.Fit), cmp.Compare(a.Key, b.Key))
	})
	return list[:min(maxRanked, len(list))]
}

// ranked lists the chain's tools and then the likeliest others. A benched one
// comes behind all that work. A page's few links say too little about it to lead.
func (p *plan) ranked() []Ranked {
	tools := slices.DeleteFunc(slices.Clone(p.tools), func(t *scored) bool {
		return t.takes == 0 && !slices.ContainsFunc(p.likely, func(m score.Match) bool { return m.Key == t.key })
	})
	class := func(t *scored) int {
		switch {
		case t.takes != 0 && !p.isPage:
			return 0
		case t.benched:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(tools, func(a, b *scored) int {
		return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(p.likelihood(b.key), p.likelihood(a.key)))
	})
	list := make([]Ranked, min(maxRanked, len(tools)))
	for i := range list {
		list[i] = Ranked{tools[i].id, tools[i].name, tools[i].score}
	}
	return list
}
