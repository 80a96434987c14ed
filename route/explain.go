package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plugins/plugins/score"
)

// weighed is how many of a need's best tools are shown: the nearest miss, or
// those of an explanation.
func (p *plan) weighed() int {
	if p.Explain {
		return 4
	}
	return 1
}

func (p *plan) explain(i int) Explanation {
	n, chosen := p.needs[i], p.taker(i)
	var tools []*scored
	if chosen != nil {
		tools = append(tools, chosen)
	}
	for _, m := range n.fits.Top(p.weighed(), 0) {
		if t := p.byKey[m.Key]; !slices.Contains(tools, t) {
			tools = append(tools, t)
		}
	}
	e := Explanation{Need: n.text, Floor: score.Round(n.floor), Candidates: make([]Candidate, len(tools))}
	for k, t := range tools {
		e.Candidates[k] = Candidate{Name: t.name, Chosen: t == chosen, Fit: score.Round(n.fits.Of(t.key)),
			Evidence: n.fits.Evidence(t.key), Score: t.score, Parts: t.parts, Reason: p.reason(i, t, chosen)}
	}
	return e
}

// reason says why a tool was chosen for a need, or the first test that it failed.
func (p *plan) reason(i int, t, chosen *scored) string {
	n, bit := p.needs[i], int64(1)<<i
	fit, best := n.fits.Of(t.key), n.fits.Best().Fit
	rivals := slices.ContainsFunc(p.tools, func(other *scored) bool { return other != t && other.competes&bit != 0 })
	switch {
	case t.key == n.named:
		return "the need is its name"
	case n.named != 0:
		return "the need is the name of " + chosen.name
	case t == chosen && t.benched:
		return "it is benched, but no working tool covers the need"
	case t == chosen && fit < rivalShare*best && slices.Contains(n.twins, t.key):
		return "it does the same job as the tool that fits best, and has a higher score"
	case t == chosen && rivals:
		return "it has the highest score of the working tools that fit about as well"
	case t == chosen:
		return "no other tool fits nearly as well"
	case t.covers&bit == 0 && fit < n.floor:
		return fmt.Sprintf("its fit is below the floor of %.2f", n.floor)
	case t.competes&bit == 0:
		return fmt.Sprintf("its fit is only %.0f%% of the best", 100*fit/best)
	case t.benched && !chosen.benched:
		return "it is benched"
	case t.score == chosen.score:
		return "it has the same score as " + chosen.name + ", which is nearer, fits better or comes first by name"
	}
	return fmt.Sprintf("it scores %.2f less than %s: %s", chosen.score-t.score, chosen.name, losses(t.parts, chosen.parts))
}

// losses lists the parts in which a tool is behind another.
func losses(a, b score.Parts) string {
	var list []string
	for _, part := range []struct {
		name string
		lead float64
	}{
		{"coverage", a.Coverage - b.Coverage}, {"reliability", a.Reliability - b.Reliability},
		{"deterministic", a.Deterministic - b.Deterministic}, {"local", a.Local - b.Local},
		{"latency", a.Latency - b.Latency}, {"tokens", a.Tokens - b.Tokens},
	} {
		if part.lead < 0 {
			list = append(list, fmt.Sprintf("%s %.2f", part.name, part.lead))
		}
	}
	return strings.Join(list, ", ")
}
