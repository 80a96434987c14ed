package score

// How a term is weighed in an entry. A word of the description counts 1.
var (
	nameWeight      = 3.0
	actionWeight    = 1.0
	groupWeight     = 0.5
	parameterWeight = 0.5
	bodyWeight      = 0.4
	usualLength     = 12.0
	lengthShare     = 0.4
	saturation      = 1.0
)

// How a word of a need is weighed.
var (
	priorTools    = 50.0
	lightWeight   = 0.4
	detailWeight  = 0.8
	unknownDetail = 0.2
	synonymWeight = 0.6
	tagWeight     = 0.4
	verbAlone     = 0.5
	typoWeight    = 0.8
	padding       = 0.7
)

// How the evidence adds up to a fit.
var (
	wordShare    = 0.45
	wrongEffect  = 0.6
	wrongRead    = 0.75
	twinMeaning  = 0.45
	viewMode     = 0.0
	twinMix      = 0.15
	twinWords    = 0.45
	contextCap   = 2.0
	echoFrom     = 0.3
	echoWeight   = 0.5
	pastFrom     = 0.4
	pastWords    = 0.3
	recalled     = 12.0
	pastWeight   = 0.6
	targetWeight = 0.5
	sharpWords   = 4.0
	echoNorm     = 0.5
)
