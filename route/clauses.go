package route

import (
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/words"
)

// mood is what a clause does in a request.
type mood int

const (
	// filler is politeness, a list's marker or a prohibition.
	filler mood = iota
	// detail names things and no job: "b.txt", "Alice".
	detail
	// remark is a statement or a circumstance: "my notes are in a.md", "with a title".
	remark
	// phrase may be a second object. It is a need only if the catalog says so.
	phrase
	// perhaps starts with a word that may be a verb: "log files".
	perhaps
	// order is an order, a question or a wish.
	order
)

// clause is a run of tokens without what leads in to them.
type clause struct {
	tokens []words.Token
	mood   mood
	timing timing
}

func (c clause) text(request string) string { return step{c}.text(request) }

// among reports whether a word is in a list that has a space on each side of every word.
func among(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

const (
	// A sequencer starts a new step; a conjunction may only join two nouns.
	sequencers   = " then afterwards afterward finally lastly additionally "
	conjunctions = " and plus but so because before after once "
	courtesies   = " also first firstly second secondly third next now please pls plz kindly hey hi hello ok okay just thanks "
	particles    = " up out off down over back for "
	questions    = " what which who whom whose how why where "
	auxiliaries  = " can could would will should do does did is are has have "
	wishes       = " need want like wish looking require please pls plz help "
	subjects     = " i we you it they he she there if when while since unless "
)

// parse reads tokens[start:end] as one clause.
func parse(all []words.Token, start, end int) clause {
	tokens := all[start:end]
	fresh := start == 0 || all[start-1].Pause == words.FullStop
	unmarked := !fresh && all[start-1].Pause == words.NoPause && !isJoint(tokens[0])
	when := timingOf(tokens, fresh)
	dependent, follows := among(tokens[0].Word, " before after once "), strings.EqualFold(tokens[0].Text, "followed") && isJoint(tokens[0])
	for len(tokens) > 0 && (isJoint(tokens[0]) || among(tokens[0].Word, courtesies)) {
		fresh = fresh || !among(tokens[0].Word, conjunctions)
		tokens = tokens[1:]
	}
	for n := len(tokens); n > 0 && among(tokens[n-1].Word, " please pls plz thanks thx too "); n-- {
		tokens = tokens[:n-1]
	}
	if dependent {
		if verb := doneFrom(tokens); verb >= 0 {
			return clause{tokens: tokens[verb:], mood: order, timing: when}
		}
	}
	lead := leadIn(tokens)
	c := clause{tokens: tokens[lead:], timing: when}
	switch {
	case len(tokens) == 0 || lead > 0 && among(tokens[lead-1].Word, " don not never "):
		c.mood = filler
	case !slices.ContainsFunc(c.tokens, saysJob):
		// A number alone before a full stop marks an item of a list.
		if slices.ContainsFunc(c.tokens, words.Token.Detail) && (!fresh || len(tokens) > 1 || len(tokens[0].Text) > 2) {
			c.mood = detail
		}
	case follows:
		c.mood = order
	case unmarked:
		c.mood = phrase
	case !fresh && !isJoint(all[start]) && lead == 0 && among(tokens[0].Word, " which who whose where "):
		c.mood = remark
	default:
		c.mood = moodOf(c.tokens, fresh || lead > 0)
	}
	return c
}

// timingOf reads the words that open a clause. A fresh one starts a sentence.
func timingOf(tokens []words.Token, fresh bool) timing {
	switch {
	case fresh && tokens[0].Word == "before":
		return later
	case !fresh && among(tokens[0].Word, " after once "), spells(tokens, "but first") > 0:
		return sooner
	}
	return inTurn
}

// doneFrom returns the place of the verb in "checking it" or "you have checked it", or -1.
func doneFrom(tokens []words.Token) int {
	verb, ending := 0, "ing"
	if spells(tokens, "you") > 0 {
		verb, ending = max(1, spells(tokens, "you have")), "ed"
	}
	if verb+1 < len(tokens) && words.IsInflected(tokens[verb].Word, ending) {
		return verb
	}
	return -1
}

// leadIn counts the tokens such as "could you" or "I'd like to" before a verb.
func leadIn(tokens []words.Token) int {
	for i, t := range tokens {
		switch {
		case isVerb(t) && t.Word != "help":
			// After a bare subject the verb tells of something: "we use Postgres".
			if i == 0 || among(tokens[i-1].Word, " you to me us please pls plz kindly also just let help that don not never can could should must ") ||
				i > 1 && among(tokens[i-2].Word, auxiliaries) && among(tokens[i-1].Word, " i we ") {
				return i
			}
			return 0
		case among(t.Word, questions), !words.IsStop(t.Word) && !among(t.Word, " help never possible mind "):
			return 0
		}
	}
	return 0
}

// saysJob reports whether a token can say what is to be done.
func saysJob(t words.Token) bool {
	if t.Literal || t.Proper && !isVerb(t) {
		return false
	}
	for word := range words.Split(t.Word) {
		if !words.IsStop(word) && !words.IsLight(word) {
			return true
		}
	}
	return false
}

// moodOf judges a clause. A fresh one cannot be the rest of a list of nouns.
func moodOf(tokens []words.Token, fresh bool) mood {
	first := tokens[0]
	var second words.Token
	if len(tokens) > 1 {
		second = tokens[1]
	}
	hasObject := words.IsDeterminer(second.Word)
	switch {
	case among(first.Word, questions), among(first.Word, auxiliaries):
		return order
	case among(first.Word, " call name title ") && among(second.Word, " it them ") && len(tokens) > 2:
		return remark
	case early(tokens, wishes):
		return order
	case among(second.Word, auxiliaries), among(first.Word, subjects), words.IsStop(first.Word) && !words.IsDeterminer(first.Word):
		return remark
	case !fresh && !hasObject && early(tokens, " is are was were has have "):
		return remark
	case words.IsStop(first.Word), first.Literal:
		if fresh {
			return remark
		}
		return phrase
	case second.Word == "of":
		return phrase
	case !isVerb(first):
		return moodOfUnlisted(tokens, hasObject, fresh)
	case fresh, hasObject, second.Literal, among(second.Word, particles), !words.IsAlsoNoun(first.Word):
		return order
	}
	return perhaps
}

// early reports whether one of a clause's first words is in a list.
func early(tokens []words.Token, list string) bool {
	return slices.ContainsFunc(tokens[:min(4, len(tokens))], func(t words.Token) bool { return among(t.Word, list) })
}

// moodOfUnlisted judges a clause whose first word is no known verb.
func moodOfUnlisted(tokens []words.Token, hasObject, fresh bool) mood {
	first := tokens[0].Word
	inflected := slices.ContainsFunc([]string{"ing", "ly", "ed", "s"}, func(end string) bool { return strings.HasSuffix(first, end) })
	switch {
	case hasObject && !inflected, fresh && !inflected && len(tokens) > 2 && tokens[1].Literal, fresh && strings.ContainsFunc(first, words.Unspaced):
		return order
	case fresh && !inflected && !slices.ContainsFunc(tokens, func(t words.Token) bool { return among(t.Word, auxiliaries) }):
		return perhaps
	case strings.HasSuffix(first, "ly"), words.IsLight(first):
		return remark
	}
	return phrase
}
