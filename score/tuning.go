package score

// How a term is weighed in an entry. A word of the description counts 1.
var (
	nameWeight      = 3.0
	actionWeight    = 1.0
	groupWeight     = 0.5
	parameterWeight = 0.5
	bodyWeight      = 0.6
	usualLength     = 12.0
	lengthShare     = 0.35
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
	wordShare    = 0.55
	wrongEffect  = 0.5
	wrongRead    = 0.7
	twinMeaning  = 0.45
	twinMix      = 0.15
	twinWords    = 0.45
	contextCap   = 2.0
	echoFrom     = 0.3
	echoWeight   = 0.5
	pastFrom     = 0.35
	pastWords    = 0.3
	recalled     = 12.0
	pastWeight   = 0.7
	targetWeight = 0.5
	sharpWords   = 4.0
	echoNorm     = 0.5
)
