package route

import (
	"slices"

	"github.com/plugins/plugins/internal/words"
	"github.com/plugins/plugins/score"
)

// divide returns a step as one need, or as several if its clauses call for
// different tools. So "salt and pepper" stays whole unless each has a tool that
// fits it about as well as any fits both.
func (r *reading) divide(request string, s step) []need {
	whole := r.need(s.text(request))
	d := division{step: s, best: whole.fits.Best(), floor: r.floor}
	allNamed := true
	for _, c := range s {
		d.alone = append(d.alone, r.fits[c.text(request)])
		allNamed = allNamed && r.named[c.text(request)] != 0
	}
	// Past the limit on parts, a clause was not weighed.
	if len(s) == 1 || whole.named != 0 || slices.Contains(d.alone, nil) {
		return []need{whole}
	}
	heads := d.heads(allNamed)
	if len(heads) == 1 {
		return []need{whole}
	}
	needs, from := make([]need, len(heads)), 0
	for i, head := range heads {
		to := len(s)
		if i+1 < len(heads) {
			to = heads[i+1]
		}
		needs[i] = r.need(s[head].text(request))
		needs[i].text, from = s[from:to].text(request), to
	}
	return needs
}

// division weighs the clauses of a step against the tool that fits it best as a whole.
type division struct {
	step  step
	alone []*score.Fits
	best  score.Match
	floor float64
}

// main returns the clause that the best tool is for. It is a remark only if all are.
func (d *division) main() (main int) {
	for i, c := range d.step {
		asks, mainAsks := c.mood > remark, d.step[main].mood > remark
		if asks && !mainAsks || asks == mainAsks && d.alone[i].Of(d.best.Key) > d.alone[main].Of(d.best.Key) {
			main = i
		}
	}
	return main
}

// heads returns the clauses that are needs of their own.
func (d *division) heads(all bool) (heads []int) {
	main, tools := d.main(), []int64{d.best.Key}
	for i, c := range d.step {
		own := d.alone[i].Best()
		served := slices.ContainsFunc(tools, func(key int64) bool { return d.alone[i].Of(key) >= coverShare*own.Fit })
		// A clause with a verb and an object of its own need not rival the whole.
		rivals := own.Fit >= promoteShare*d.best.Fit || len(c.tokens) > 2 && isVerb(c.tokens[0]) && words.IsDeterminer(c.tokens[1].Word)
		strong := c.mood > remark && !served && rivals && own.Fit >= promoteFloor*d.floor
		if all || i == main || strong || d.strays(i, main) {
			heads, tools = append(heads, i), append(tools, own.Key)
		}
	}
	return heads
}

// strays reports whether a clause asks for something that the best tool has
// nothing to do with, which may be a gap.
func (d *division) strays(i, main int) bool {
	switch c, fit := d.step[i], d.alone[i].Of(d.best.Key); c.mood {
	case perhaps:
		return len(c.tokens) > 1 && d.best.Fit >= d.floor && fit < strayShare*d.floor
	case order:
		return i < main && !words.IsStop(d.step[main].tokens[0].Word) && fit < d.floor/2
	}
	return false
}
