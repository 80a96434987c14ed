package route

var (
	rivalShare    = 0.96
	twinShare     = 0.3
	twinCloseness = 0.999
	oddsAgainst   = 2.9
	oddsByFit     = 7.2
	oddsByRival   = 2.8
	confident     = 0.8
	sameTask      = 0.85
	pageContext   = 0.6
	partFloor     = 1.15
	coverShare    = 0.7
	contextShare  = 0.25
	wordsFloor    = 0.245
	meaningFloor  = 0.31
	promoteFloor  = 1.5
	promoteShare  = 0.9
	strayShare    = 0.3
	pageWords     = 70.0
	pageLinks     = 4.0
	pageShare     = 0.6
	rankContext   = 0.55
	rankEven      = 0.5
)
