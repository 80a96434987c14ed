package route

import (
	"math"
	"slices"

	"github.com/plugins/plugins/score"
)

// confidence estimates the chance that a tool is the right one for a need: it
// grows with the tool's fit, and falls with that of the best tool for another job.
func (n need) confidence(key int64) float64 {
	if key == n.named {
		return 1
	}
	fit, rival := n.fits.Of(key), 0.0
	isTwin := slices.Contains(n.twins, key)
	if isTwin {
		fit = n.fits.Best().Fit
	}
	for _, m := range n.fits.Top(len(n.twins)+2, 0) {
		if m.Key != key && (!isTwin || !slices.Contains(n.twins, m.Key)) {
			rival = max(rival, m.Fit)
		}
	}
	// Only a name is certain.
	return min(0.99, score.Round(1/(1+math.Exp(oddsAgainst-oddsByFit*fit+oddsByRival*rival))))
}
