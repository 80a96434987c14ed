package words

import (
	"strings"
	"sync"
)

// set returns a test for membership in a list of words, built on first use.
func set(list string) func(word string) bool {
	members := sync.OnceValue(func() map[string]bool {
		m := make(map[string]bool, len(list)/5)
		for word := range strings.FieldsSeq(list) {
			m[word] = true
		}
		return m
	})
	return func(word string) bool { return members()[word] }
}

// Prepare starts to build the longest lists on another core, once. They are
// otherwise built on first use.
var Prepare = sync.OnceFunc(func() {
	go func() {
		IsStop("the")
		IsLight("get")
		IsVerb("get")
		synonymGroups()
		builtin()
	}()
})

// IsStop reports whether a word is grammar or politeness, and so says nothing
// about the job.
func IsStop(word string) bool {
	return len(word) == 1 && word != "c" && word != "r" || isStop(word)
}

var isStop = set(`
	able about above across actually after afterwards again against all almost along already also although always am among an and
	another any anybody anyone anything anyway are aren around as asap at be because been before being below beside besides
	between both but by can cannot cheers could couldn did didn do does doesn doing don done down during each eg either else etc
	even ever every everything few finally for from further had hadn has hasn have haven having he hello her here hers herself hey
	hi him himself his how however ie if in inside into is isn it its itself just kindly let lets like ll may maybe me might mine
	more most much must my myself need needed needs neither no nor not now of off oh ok okay on once one ones only onto or
	other others our ours ourselves out outside over own per perhaps please pls plz quite rather re really same shall she should
	shouldn since so some somebody someone something sorry still such sure than thank thanks that the their theirs them themselves
	then there therefore these they thing things this those though through thus thx to too toward towards under until up upon us
	ve very via want wanted wants was wasn we were weren what whatever when whenever where whether which while who whom whose why
	will with within without won would wouldn yeah yes yet you your yours yourself`)

// IsLight reports whether a word is so common in requests that it says little
// about the job, however few tools use it.
func IsLight(word string) bool { return isLight(word) }

var isLight = set(`
	get gets getting got give make makes making use using used help helping guide advise assist assistance provide provides tell know see
	look looking take put go going goes come keep try trying run show find want wanting ensure possible able available
	new good best great nice quick quickly right well way ways lot bit kind stuff today tonight tomorrow yesterday
	first last next latest current currently specific specifically particular certain various different several many
	information info details detail related relevant regarding based including include following given additionally
	lastly interested appreciate appreciated wondering think back two three four five ready tool tools work works
	result results happen happens happened`)

// IsVerb reports whether a word commonly starts an order.
func IsVerb(word string) bool {
	return isVerb(word) || len(word) > 5 && (word[:2] == "re" || word[:2] == "un") && isVerb(strings.TrimPrefix(word[2:], "-"))
}

// IsInflected reports whether a word is a verb with a regular ending, such as "ing".
func IsInflected(word, ending string) bool {
	root, ok := strings.CutSuffix(word, ending)
	if !ok || len(root) < 2 {
		return false
	}
	short := root[:len(root)-1]
	return IsVerb(root) || IsVerb(root+"e") || IsVerb(short) && root[len(short)] == root[len(short)-1] || IsVerb(short+"y")
}

var isVerb = set(`
	abort accept acknowledge acquire activate adapt add adjust aggregate alert align allocate allow alter amend analyse analyze
	animate annotate announce anonymise anonymize answer append apply approve archive arrange ask assemble assess assign attach
	audit authenticate authorise authorize automate back backfill ban benchmark bind block blur book boost borrow brainstorm bring
	browse build bump bundle buy cache calculate calibrate call cancel capture cast categorize censor change charge chart check
	choose cite clarify classify clean clear click clone close collect combine comment commit compact compare compile complete
	compose compress compute concatenate condense configure confirm connect consolidate convert cook copy correct count crawl
	create critique crop customise customize cut deactivate debug declare decline decode decompress decrease decrypt dedupe
	deduplicate define delegate delete deliver demote deny deploy deprecate derive describe design destroy detach detect determine
	diagnose diff disable discard disconnect discover dismiss dispatch display distribute divide document donate download draft
	drain draw drop dump duplicate edit elevate eliminate email embed emit empty enable encode encrypt enforce enhance enlarge
	enrich enroll enter erase escalate establish estimate evaluate evict examine exclude execute expand explain explore export
	extend extract fetch figure file fill filter find finish fix flag flatten flip flush follow forecast fork format forward
	freeze fuzz gather generate get give grab grant graph grep group guess halt hand harden hash help hide highlight hire identify
	illustrate implement import improve increase index infer inform ingest initialize inject insert inspect install integrate
	interpret introduce invalidate investigate invite isolate issue join keep kick kill label launch leave lend limit link lint
	list load localise localize locate lock log look lower mail make mark mask maximize measure merge message migrate minify
	minimize mirror modify monitor mount move multiply mute navigate negotiate normalize note notify obfuscate obtain offer omit
	open optimise optimize order organize outline overwrite pack package page paint parse paste patch pause pay perform persist
	pick pin ping place plan play plot populate post postpone predict prepare present prevent preview print prioritise prioritize
	process produce profile promote proofread propose prove provide provision prune publish pull purchase purge push put
	quarantine query raise rank rate read rearrange rebase reboot rebuild reclaim recommend reconcile record recover redact
	redirect redo reduce refactor refine refresh refund regenerate register reindex reinstate reject release reload relocate
	remind remove rename render renew renumber reopen repair repeat rephrase replace reply report reproduce request rerun research
	reserve reset resize resolve restart restore restrict resume retire retrieve retry return reverse revert review revise revoke
	rewrite roll rotate run sample sanitise sanitize save scaffold scale scan schedule scrape scrub search see seed select sell
	send serve set share sharpen ship shorten show shrink shut sign silence simplify simulate skip snapshot snooze solve sort spin
	split squash stage standardize start stash stop store stream strip submit subscribe substitute subtract suggest summarise
	summarize suppress suspend swap switch sync synthesize tag tail take teach tell terminate test text throttle tidy tighten
	toggle tokenize trace track train transcribe transfer transform translate triage trigger trim troubleshoot truncate try tune
	turn tweet undo unify uninstall unlock unpack unzip update upgrade upload use validate verify view visit visualize wait walk
	warn wash watch water wipe withdraw wrap write zip`)

// IsAlsoNoun reports whether a verb is about as often a noun.
func IsAlsoNoun(verb string) bool { return isAlsoNoun(verb) }

var isAlsoNoun = set(`
	alert answer archive audit back benchmark block blur book boost build bundle cache call cast change charge chart check click
	comment commit compact copy count design diff display document draft dump duplicate email empty estimate export figure file
	filter flag forecast fork format graph group hand hash help hire import index issue label limit link list load lock log mail
	mark mask measure message mirror monitor note offer order outline pack package page paint patch pin place plan plot post
	preview process profile purchase quarantine query rank rate record redirect refund release repeat reply report request
	research return review roll sample scale schedule search seed set share ship sign silence snapshot stage start stop store
	stream substitute switch tag tail test text trace track train transfer trigger tweet update use view watch water zip`)

// IsGeneric reports whether a verb is done to so many things that it names no job alone.
func IsGeneric(verb string) bool { return isGeneric(verb) }

var isGeneric = set(`
	add apply cancel change check close convert create delete edit export fetch find fix generate get import list make open
	print read remove reset run search send set show start stop update write`)
