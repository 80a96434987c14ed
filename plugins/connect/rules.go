package connect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/config"
)

// rule is one of a client's deny or ask rules.
type rule struct {
	permission config.Permission
	// glob is over tool names as the client spells them.
	glob string
}

func rulesOf(permission config.Permission, globs ...string) (rules []rule) {
	for _, glob := range globs {
		rules = append(rules, rule{permission, glob})
	}
	return rules
}

// patterns returns what the rule says of a server's tools, in our names.
func (r rule) patterns(server string, tools []string, toolName func(server, tool string) string) (patterns []string) {
	prefix := toolName(server, "")
	if r.glob == strings.TrimRight(prefix, "_:/") || strings.HasSuffix(r.glob, "*") && config.Matches(r.glob, prefix) {
		return []string{server + ".*"}
	}
	matched := slices.DeleteFunc(slices.Clone(tools), func(tool string) bool { return !config.Matches(r.glob, toolName(server, tool)) })
	// A wildcard or an unknown name also guards tools that the server gains later.
	rest, own := strings.CutPrefix(r.glob, prefix)
	if own && (strings.Contains(rest, "*") || len(matched) == 0) {
		patterns = append(patterns, server+"."+rest)
		matched = slices.DeleteFunc(matched, func(tool string) bool { return config.Matches(rest, tool) })
	}
	for _, tool := range matched {
		patterns = append(patterns, server+"."+tool)
	}
	return patterns
}

// spell replaces the characters that a client does not allow in a name.
func spell(name, allowed string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || strings.ContainsRune(allowed, r) {
			return r
		}
		return '_'
	}, name)
}

// nameHooks notes the user's hooks that match a moved tool, and will not match
// the tool that calls it.
func (p *Plan) nameHooks(d *draft, m move) {
	if p.client.hookFiles == nil {
		return
	}
	name := p.client.toolName
	if p.client.hookName != nil {
		name = p.client.hookName
	}
	for _, path := range p.client.hookFiles(d, m) {
		events := tableAt(d.peek(path), "hooks")
		for _, event := range slices.Sorted(maps.Keys(events)) {
			for _, item := range listAt(events, event) {
				matcher := stringAt(item, "matcher")
				matches := func(tool string) bool { return hookMatches(matcher, name(m.Name, tool)) }
				if slices.ContainsFunc(m.tools, matches) && !hookMatches(matcher, name(serverName, "call")) {
					d.note("The %s hook for %q in %s will stop matching: %s is now called through %s.",
						event, matcher, path, m.Name, name(serverName, "call"))
				}
			}
		}
	}
}

// hookMatches reads a matcher as a regular expression. One that Go cannot read
// counts if it names the tool's server, since a hook too many is the lesser harm.
func hookMatches(matcher, tool string) bool {
	matched, err := regexp.MatchString(matcher, tool)
	if err != nil {
		return matcher == "*" || strings.Contains(matcher, tool[:max(0, strings.LastIndex(tool, "__"))])
	}
	return matched
}
