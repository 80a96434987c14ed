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

// IsStop reports whether a word is grammar or politeness, and so says nothing
// about the job.
func IsStop(word string) bool {
	return len(word) == 1 && word != "c" && word != "r" || isStop(word)
}

var isStop = set(`
	about above across actually after afterwards again against all almost along already also although always am among an and
	another any anybody anyone anything anyway are aren around as asap at be because been before being below beside besides
	between both but by can cannot cheers could couldn did didn do does doesn doing don done during each eg either else etc
	even ever every everything few finally for from further had hadn has hasn have haven having he hello her here hers herself hey
	hi him himself his how however ie if in into is isn it its itself just kindly let lets ll may maybe me might mine more most much
	must my myself need needed needs neither no nor not now of oh ok okay on once one ones only onto or other others our ours
	ourselves over own per perhaps please pls plz quite rather re really same shall she should shouldn since so some somebody someone
	something sorry still such sure than thank thanks that the their theirs them themselves then there therefore these they
	thing things this those though through thus thx to too toward towards under until upon us ve very via want wanted wants was
	wasn we were weren what whatever when whenever where whether which while who whom whose why will with within without won
	would wouldn yeah yes yet you your yours yourself up out off down like able`)

// IsLight reports whether a word is so common in requests that it says little
// about the job, however few tools use it.
func IsLight(word string) bool { return isLight(word) }

var isLight = set(`
	get gets getting got give make makes making use using used help helping assist assistance provide provides tell know see
	look looking take put go going goes come keep try trying run show find want wanting ensure possible able available
	new good best great nice quick quickly right well way ways lot bit kind sort stuff today tonight tomorrow yesterday
	first last next latest current currently specific specifically particular certain various different several many
	information info details detail related relevant regarding based including include following given additionally
	lastly interested appreciate appreciated wondering think back two three four five ready tool tools work works
	result results happen happens happened`)

// IsVerb reports whether a word commonly starts an order.
func IsVerb(word string) bool { return isVerb(word) }

var isVerb = set(`
	abort accept activate add adjust alert align allow amend analyse analyze annotate announce answer append apply approve archive
	arrange ask assemble assess assign attach audit authenticate automate back ban benchmark block book bring browse build bump
	bundle buy calculate call cancel capture categorize change charge chart check choose classify clean clear click clone close
	collect combine comment commit compare compile complete compose compress compute configure confirm connect convert cook copy
	correct count crawl create crop cut deactivate debug decode decompress decrypt dedupe deduplicate define delete deliver
	deploy describe design destroy detect determine diagnose diff disable discard disconnect discover display document download
	draft draw drop dump edit email empty enable encode encrypt enter erase estimate evaluate examine execute expand explain explore
	export extend extract fetch figure file fill filter find finish fix flag flush follow forecast format forward gather
	generate get give grab grant graph grep group guess hash help hide highlight identify implement import improve increase index
	inform initialize insert inspect install investigate invite issue join keep kick kill label launch leave limit link lint list
	load locate lock log look lower mail make mark measure merge message migrate minify modify monitor mount move mute navigate
	normalize note notify obtain offer open optimise optimize order organize outline pack package page paint parse paste patch pause
	pay perform pick ping place plan play plot post predict prepare present print process produce profile promote proofread propose
	provide provision prune publish pull purchase purge push put query raise rank rate read reboot rebase rebuild recommend record
	redact redo reduce refactor refresh refund regenerate register reindex reject release reload remind remove rename render renew
	reopen repair replace reply report request rerun research reserve reset resize resolve restart restore resume retrieve retry
	return reverse revert review revise revoke rewrite roll rotate run save scale scan schedule scrape search see select sell send
	serve set share ship show shrink shut sign simplify simulate solve sort spin split squash start stash stop store strip submit
	subscribe suggest summarise summarize swap switch sync tag take teach tell test text tidy toggle trace track train transcribe
	transfer transform translate trigger trim truncate try tune turn tweet undo uninstall unlock unpack unzip update upgrade upload use
	validate verify view visit visualize wait walk warn wash watch water wipe wrap write zip`)

// IsAlsoNoun reports whether a verb is about as often a noun.
func IsAlsoNoun(verb string) bool { return isAlsoNoun(verb) }

var isAlsoNoun = set(`
	alert answer archive audit back benchmark block book bundle call change charge chart check click comment commit copy count
	design diff display document draft dump email empty estimate export figure file filter flag forecast format graph group hash help
	import index issue label limit link list load lock log mail mark measure message monitor note offer order outline pack package
	page paint patch place plan plot post process profile purchase query rank rate record refund release reply report request
	research return review roll scale schedule search set share ship sign start stop store switch tag test text trace track
	train transfer trigger tweet update use view water watch zip`)

// IsGeneric reports whether a verb is done to so many things that it names no job alone.
func IsGeneric(verb string) bool { return isGeneric(verb) }

var isGeneric = set(`
	add apply cancel change check close convert create delete edit export fetch find fix generate get import list make open
	print read remove reset run search send set show start stop update write`)
