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
