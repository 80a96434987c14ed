package route

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/words"
	"github.com/plugins/plugins/score"
)

// MaxNeeds is how many needs a route can have: one for each bit of a mask.
const MaxNeeds = 60

// need is one thing that a request asks for.
type need struct {
	text string
	fits *score.Fits
	// floor is the least fit that covers the need.
	floor float64
	// twins holds the best tool and those that do the same job.
	twins []int64
	// named is the key of the tool whose name the text is, or 0.
	named int64
}

// reading is a request as it is being understood.
type reading struct {
	*Request
	search *score.Search
	// floor is the least fit that is good in itself.
	floor float64
	// whole is the fit of the whole request, and fits that of each text weighed.
	whole *score.Fits
	fits  map[string]*score.Fits
	named map[string]int64
	// isPage marks a request too long for each of its steps to be a need.
	isPage bool
}

// weigh searches for the whole request and the given parts, all at once.
func (r *reading) weigh(ctx context.Context, whole string, parts []string) error {
	texts := []string{whole}
	for _, part := range parts {
		if !slices.Contains(texts, part) {
			texts = append(texts, part)
		}
	}
	all, err := r.search.Fits(ctx, texts)
	if err != nil {
		return err
	}
	r.whole, r.fits = all[0], make(map[string]*score.Fits, len(texts))
	names := []string{r.Text}
	for i, text := range texts {
		r.fits[text] = all[i]
		names = append(names, text, invoked(text))
	}
	r.named, err = r.search.Named(names)
	return err
}

// invoked returns the name in "run NAME".
func invoked(text string) string {
	if verb, name, _ := strings.Cut(text, " "); among(strings.ToLower(verb), " run use call execute invoke ") {
		text = name
	}
	return strings.Trim(text, "`'\" ")
}

// need returns a weighed text as a need, read in the light of the whole request.
func (r *reading) need(text string) need {
	share := needContext
	if r.fits[text].Bare() {
		share = bareContext
	}
	return need{text: text, floor: r.floor, fits: r.fits[text].Within(r.whole, share), named: cmp.Or(r.named[text], r.named[invoked(text)])}
}

func (r *reading) covered(n need) bool { return n.named != 0 || n.fits.Best().Fit >= n.floor }

// given returns the needs that the caller spelled out.
func (r *reading) given(ctx context.Context) ([]need, error) {
	if err := r.weigh(ctx, cmp.Or(r.Text, strings.Join(r.Needs, ", ")), r.Needs); err != nil {
		return nil, err
	}
	needs := make([]need, len(r.Needs))
	for i, text := range r.Needs {
		needs[i] = r.need(text)
		if tagged, err := r.search.Tagged(text, r.whole); err != nil {
			return nil, err
		} else if tagged != nil {
			needs[i].fits = tagged
		}
	}
	return needs, nil
}

// found returns the needs in the request's text.
func (r *reading) found(ctx context.Context) ([]need, error) {
	text := unquote(r.Text)
	tokens := words.Tokens(text)
	all := steps(clauses(text, tokens))
	r.isPage = len(tokens) > pageWords
	whole := text
	if len(all) > 0 {
		whole = slices.Concat(all...).text(text)
	}
	var parts []string
	for _, s := range all {
		parts = append(parts, s.text(text))
		for i := 0; i < len(s) && !r.isPage && len(parts) < MaxNeeds; i++ {
			parts = append(parts, s[i].text(text))
		}
	}
	if err := r.weigh(ctx, whole, parts); err != nil {
		return nil, err
	}
	single := r.need(whole)
	if key := r.named[r.Text]; key != 0 {
		single.text, single.named = r.Text, key
	}
	if single.named != 0 || len(all) == 0 {
		return []need{single}, nil
	}
	if r.isPage {
		return r.gist(text, all), nil
	}
	var needs []need
	for _, s := range inTime(all) {
		needs = append(needs, r.divide(text, s)...)
	}
	// Each further need is one more chance for a tool to fit by accident.
	for i := 0; i < len(needs) && len(needs) > 1; i++ {
		needs[i].floor *= partFloor
	}
	// Steps that say too little alone may still describe one job together.
	if !slices.ContainsFunc(needs, r.covered) && r.covered(single) {
		return []need{single}, nil
	}
	return needs, nil
}

// unquote removes quotation marks around a whole request.
func unquote(text string) string {
	if tokens := words.Tokens(text); len(tokens) == 1 && strings.Contains(text, " ") {
		return strings.Trim(text, "\"'“”‘’`")
	}
	return text
}

// needBytes is how much of a page's step is shown as its need.
const needBytes = 200

// gist returns the few steps of a page-long task that its best tools are for.
// The other steps are the task's detail, not gaps.
func (r *reading) gist(request string, all []step) []need {
	needs := make([]need, len(all))
	for i, s := range all {
		text := s.text(request)
		needs[i] = need{text: words.Clip(text, needBytes), floor: r.floor, fits: r.fits[text].Within(r.whole, pageContext)}
	}
	byFit := slices.Clone(needs)
	slices.SortStableFunc(byFit, func(a, b need) int { return cmp.Compare(b.fits.Best().Fit, a.fits.Best().Fit) })
	kept := map[int64]*score.Fits{byFit[0].fits.Best().Key: byFit[0].fits}
	for _, n := range byFit {
		best := n.fits.Best()
		if kept[best.Key] == nil && len(kept) < pageLinks && best.Fit >= max(r.floor, pageShare*byFit[0].fits.Best().Fit) {
			kept[best.Key] = n.fits
		}
	}
	return slices.DeleteFunc(needs, func(n need) bool { return kept[n.fits.Best().Key] != n.fits })
}
