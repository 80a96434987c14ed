package route

import (
	"math"

	"github.com/plugins/plugins/score"
)

// confident is the confidence from which a tool is worth suggesting unasked.
const confident = 0.7

// confidence estimates the chance that a tool is the right one for a need.
func (p *plan) confidence(n need, key int64) float64 {
	if key == n.named {
		return 1
	}
	return score.Round(1 / (1 + math.Exp(-3*(n.fits.Of(key)/p.floor-1.2))))
}
