package route

var (
	rivalShare   = 0.96
	twinShare    = 0.3
	coverShare   = 0.7
	contextShare = 0.25
	wordsFloor   = 0.25
	meaningFloor = 0.38
	promoteFloor = 1.3
	promoteShare = 0.85
	strayShare   = 0.3
	pageWords    = 120.0
	pageLinks    = 3.0
	pageShare    = 0.75
	rankContext  = 0.5
	nearShare    = 0.93
)
