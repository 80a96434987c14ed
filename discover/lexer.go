package discover

import "strings"

type tokenKind byte

const (
	nameToken   tokenKind = iota + 1 // also a number or a keyword
	stringToken                      // its text is what stands between the quotes
	signToken                        // one character
)

// token is a word of Python or JavaScript. Comments are not tokens.
type token struct {
	text string
	kind tokenKind
	// literal is false for a string that is filled in at run time.
	literal bool
	// raw is true for a string whose backslashes stand for themselves.
	raw bool
	// span is, for an opening bracket, how many tokens further its partner is.
	span int32
}

func (t token) is(text string) bool { return t.kind != stringToken && t.text == text }

// value returns a string's text with its escapes resolved.
func (t token) value() string {
	if t.raw || !strings.Contains(t.text, `\`) {
		return t.text
	}
	var text strings.Builder
	for rest := strings.ReplaceAll(t.text, "\\\n", ""); rest != ""; {
		if rest[0] == '\\' {
			rest = unescape(&text, rest)
		} else {
			text.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return text.String()
}

type tokens []token

// at returns a token, or the zero one outside the list.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// end returns the index of the bracket that closes the one at i, or i.
func (ts tokens) end(i int) int { return min(i+int(ts.at(i).span), len(ts)-1) }

// inside returns what the bracket at i encloses.
func (ts tokens) inside(i int) tokens {
	if i >= len(ts) {
		return nil
	}
	return ts[i+1 : max(i+1, ts.end(i))]
}

// index returns the first place of a name or sign outside all brackets, or -1.
func (ts tokens) index(text string) int {
	for i := 0; i < len(ts); i = ts.end(i) + 1 {
		if ts[i].is(text) {
			return i
		}
	}
	return -1
}

// split cuts the list at a sign outside all brackets.
func (ts tokens) split(sign string) []tokens {
	var parts []tokens
	for len(ts) > 0 {
		i := ts.index(sign)
		if i < 0 {
			return append(parts, ts)
		}
		parts, ts = append(parts, ts[:i]), ts[i+1:]
	}
	return parts
}

// hasName reports whether any of the names or signs occurs, at any depth.
func (ts tokens) hasName(names ...string) bool {
	for _, t := range ts {
		for _, name := range names {
			if t.is(name) {
				return true
			}
		}
	}
	return false
}

func (ts tokens) hasString(text string) bool {
	for _, t := range ts {
		if t.kind == stringToken && t.text == text {
			return true
		}
	}
	return false
}

// prose returns the text of the leading string literals, which may stand in
// brackets or in a call such as dedent. It is "" for any other expression.
func (ts tokens) prose() string {
	i := 0
	for i < len(ts) && i < 6 && (ts[i].kind == nameToken || ts[i].is(".") || ts[i].is("(")) {
		i++
	}
	var text strings.Builder
	for ; i < len(ts) && (ts[i].kind == stringToken || ts[i].is("+")); i++ {
		if ts[i].kind == stringToken {
			text.WriteString(ts[i].value())
		}
	}
	return text.String()
}

// callee returns the dotted name before the bracket at i. It starts with a dot if
// it is a method of some expression, and is "" if the bracket opens no call.
func (ts tokens) callee(i int) string {
	if !ts[i].is("(") || ts.at(i-1).kind != nameToken || ts.at(i-2).is("def") || ts.at(i-2).is("class") || ts.at(i-2).is("function") {
		return ""
	}
	name := ts[i-1].text
	for j := i - 2; ts.at(j).is(".") && len(name) < maxName; j -= 2 {
		if ts.at(j-1).kind != nameToken {
			return "." + name
		}
		name = ts[j-1].text + "." + name
	}
	return name
}

// lastPart returns what follows the last dot of a name.
func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func firstPart(name string) string {
	first, _, _ := strings.Cut(name, ".")
	return first
}

// lexer holds what the two languages share.
type lexer struct {
	rest   string
	tokens tokens
	open   []int
}

func (l *lexer) skipTo(end string) {
	if i := strings.Index(l.rest, end); i >= 0 {
		l.rest = l.rest[i:]
	} else {
		l.rest = ""
	}
}

func (l *lexer) word() string {
	n := 0
	for n < len(l.rest) && (isWordByte(l.rest[n]) || l.rest[n] == '$') {
		n++
	}
	word := l.rest[:n]
	l.rest = l.rest[n:]
	return word
}

// quoted takes a string. One that may not span lines ends with its line.
func (l *lexer) quoted(quote string, multiline bool) (text string, closed bool) {
	body := l.rest[len(quote):]
	for i := 0; i < len(body); i++ {
		switch {
		case body[i] == '\\':
			i++
		case body[i] == quote[0] && strings.HasPrefix(body[i:], quote):
			l.rest = body[i+len(quote):]
			return body[:i], true
		case body[i] == '\n' && !multiline:
			l.rest = body[i:]
			return body[:i], false
		}
	}
	l.rest = ""
	return body, false
}

// sign takes one character, and pairs it up if it is a bracket.
func (l *lexer) sign() {
	switch n := len(l.open); l.rest[0] {
	case '(', '[', '{':
		l.open = append(l.open, len(l.tokens))
	case ')', ']', '}':
		if n > 0 {
			l.tokens[l.open[n-1]].span = int32(len(l.tokens) - l.open[n-1])
			l.open = l.open[:n-1]
		}
	}
	l.tokens = append(l.tokens, token{text: l.rest[:1], kind: signToken})
	l.rest = l.rest[1:]
}

// verdict is what a stretch of code does first when it is given --help.
type verdict int

const (
	harmless verdict = iota
	helps
	works
)
