package route

// These settings were chosen by measuring, as docs/quality.md describes.

// The least fit that covers a need.
const (
	wordsFloor   = 0.242
	meaningFloor = 0.33
	// partFloor raises it for each of several needs.
	partFloor = 1.15
)

// The share of the best tool's fit that another must have.
const (
	rivalShare = 0.97 // to compete
	sameTask   = 0.85 // to be the same task in the caller's package
	coverShare = 0.7  // to be a fallback
	twinShare  = 0.2  // to be checked for being its twin
	// twinCloseness is what a twin is given: as good as the best, but for a tie.
	twinCloseness = 0.999
)

// The share of the whole request in a fit.
const (
	needContext = 0.25
	bareContext = 0.6 // for a need of one word, such as "delete them"
	pageContext = 0.6
	rankContext = 0.7
)

// When a clause of a step is a need of its own.
const (
	// Its fit for another tool, as a multiple of the floor and of the step's best fit.
	promoteFloor = 1.5
	promoteShare = 0.9
	// Its fit for the step's tool, as a share of the floor, if it may be an order.
	strayShare = 0.3
)

// A request of over pageWords gets up to pageLinks, for the steps that fit at
// least pageShare as well as the best.
const (
	pageWords = 70
	pageLinks = 4
	pageShare = 0.55
)

// The log odds that a tool is the right one.
const (
	oddsAgainst = 2.9
	oddsByFit   = 7.2
	oddsByRival = 2.8
	// confident is the confidence from which a tool is worth suggesting unasked.
	confident = 0.7
)
