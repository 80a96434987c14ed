package score

// These settings were chosen by measuring, as docs/quality.md describes. A change
// to the first group calls for a new [Indexer.Version].

// What a term counts in each field of an entry. In the description it counts 1.
const (
	nameWeight      = 3
	actionWeight    = 1
	groupWeight     = 0.5
	parameterWeight = 0.5
	bodyWeight      = 0.6
	// bodyLimit is the most that a body adds to a term: an example that it dwells on
	// is not what the tool is for.
	bodyLimit = 0.25
	// lengthShare and saturation are BM25's b and k1.
	lengthShare = 0.35
	saturation  = 1
)

// What a word of a need counts, beside its rarity.
const (
	lightWeight   = 0.5
	detailWeight  = 0.9
	targetWeight  = 0.5
	ignoredWeight = 0.2
	// What may stand in for the word.
	synonymWeight = 0.6
	tagWeight     = 0.4
	typoWeight    = 0.8
	// verbAlone is what is left of a verb that matches without its object.
	verbAlone = 0.5
	// priorTools is how many tools without the word are imagined beside the real ones.
	priorTools = 50
	// padding is the squared weight of a word that every need is taken to have.
	padding = 0.55
	// nameBonus is for saying all of a name, which is taken to have namePadding more words.
	nameBonus   = 0.35
	namePadding = 0.5
)

// How the evidence adds up to a fit.
const (
	// wordShare is the share of words, beside meaning.
	wordShare = 0.42
	// Past sharpWords, a need's single words count too, by their likeness over echoFrom.
	sharpWords = 4
	echoFrom   = 0.25
	echoWeight = 0.5
	// What is left of the fit of a tool with the wrong effect.
	wrongForOrder    = 0.4
	wrongForQuestion = 0.7
	// What is left for a tool without the verb of an order to change a thing, or to make one.
	otherChange = 0.62
	otherMaking = 0.85
)

// What the requests that a tool has served add to its fit.
const (
	// recalled is how many of them, over all tools, are weighed for a route.
	recalled = 16
	// pastWords is the share of words in their likeness, which counts over pastFrom.
	pastWords  = 0.3
	pastFrom   = 0.42
	pastWeight = 1.2
	// pastMore is the weight of each further one.
	pastMore = 0.2
	// Nearly the same words again settle the matter.
	repeatFrom   = 0.8
	repeatWeight = 4
	// newcomerCredit is the most that a tool is credited for having no past, and
	// newcomerShare the most beside the square of its fit.
	newcomerCredit = 0.5
	newcomerShare  = 1.3
)

// How alike twins are.
const (
	twinWords   = 0.45
	twinMeaning = 0.45
	// twinSlack is how much nearer a third tool may be.
	twinSlack = 0.15
)
