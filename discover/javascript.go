package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/textfile"
)

const nodeBuiltins = "assert async_hooks buffer bun child_process cluster console constants crypto dgram diagnostics_channel dns " +
	"domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream " +
	"string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib"

func lexJavaScript(text string) tokens {
	l := lexer{rest: text}
	for l.rest != "" {
		switch c := l.rest[0]; {
		case c <= ' ':
			l.rest = l.rest[1:]
		case hasAnyPrefix(l.rest, "//", "#!"):
			l.skipTo("\n")
		case strings.HasPrefix(l.rest, "/*"):
			l.skipTo("*/")
			l.rest = strings.TrimPrefix(l.rest, "*/")
		case c == '"' || c == '\'' || c == '`':
			content, _ := l.quoted(l.rest[:1], c == '`')
			l.tokens = append(l.tokens, token{text: content, kind: stringToken, literal: c != '`' || !strings.Contains(content, "${")})
		case c == '/' && startsExpression(l.tokens.at(len(l.tokens)-1)):
			l.quoted("/", false) // a regular expression, whose quotes open no string
			l.tokens = append(l.tokens, token{text: "/", kind: nameToken})
		case isWordByte(c) || c == '$':
			l.tokens = append(l.tokens, token{text: l.word(), kind: nameToken})
		default:
			l.sign()
		}
	}
	return l.tokens
}

func startsExpression(previous token) bool {
	return previous.is("return") || previous.kind == signToken && !strings.ContainsAny(previous.text, ")]}<")
}

// javaScriptFile is a script's tokens with what was learned of its functions.
type javaScriptFile struct {
	facts
	modules   []string
	functions map[string]tokens
	verdicts  map[string]verdict
	// foreign holds the names that are bound to other code than Node's own.
	foreign map[string]bool
}

func analyzeJavaScript(text string) facts {
	ts := lexJavaScript(text)
	js := &javaScriptFile{functions: map[string]tokens{}, verdicts: map[string]verdict{}, foreign: map[string]bool{}}
	js.docs = headerComments(text, "//")
	for i, t := range ts {
		before := ts.at(i - 1)
		loads := before.is("from") || before.is("import") || before.is("(") && (ts.at(i-2).is("require") || ts.at(i-2).is("import"))
		if t.kind == stringToken && t.literal && loads {
			js.load(t.text, ts[max(0, i-24):i])
		}
		if name, body, _ := functionAt(ts, i); name != "" {
			js.functions[name] = body
		}
	}
	for i := range ts {
		if name := ts.callee(i); name != "" {
			if permission := js.effect(name); permission != "" {
				js.permissions = append(js.permissions, permission)
			}
			js.readParserCall(name, ts.inside(i))
		}
	}
	js.help = !ts.hasName("helpOption") && js.run(ts, 0) == helps
	js.passive = ts.hasName("export", "exports") && !ts.hasName("argv", "main")
	return js.facts
}

// load notes an import. The tokens before it hold the names that it binds.
func (js *javaScriptFile) load(specifier string, before tokens) {
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(specifier, "node:"), "npm:"), "/")
	module := parts[0]
	if strings.HasPrefix(module, "@") && len(parts) > 1 {
		module += "/" + parts[1]
	}
	js.modules = append(js.modules, module)
	if isOneOf(module, "http http2 https net tls dgram axios got ky node-fetch undici ws openai playwright puppeteer") ||
		hasAnyPrefix(module, "@aws-sdk/", "@octokit/", "@anthropic-ai/", "@google-cloud/") {
		js.permissions = append(js.permissions, permissionNetwork)
	}
	switch {
	case hasAnyPrefix(specifier, "node:", "bun:") || isOneOf(module, nodeBuiltins):
		return
	case module == "" || hasAnyPrefix(module, ".", "#", "~", "@/"):
		js.imports = append(js.imports, stem(path.Base(specifier)))
	case !strings.Contains(module, ":"):
		js.requires = append(js.requires, oneLine(module, maxName))
	}
	if isOneOf(module, "commander yargs minimist chalk picocolors dotenv") {
		return
	}
	for _, t := range slices.Backward(before) {
		if t.is("import") || t.is("const") || t.is("let") || t.is("var") || t.is(";") {
			break
		} else if t.kind == nameToken && !isOneOf(t.text, "require from as") {
			js.foreign[t.text] = true
		}
	}
}

func (js *javaScriptFile) uses(modules ...string) bool {
	return slices.ContainsFunc(modules, func(module string) bool { return slices.Contains(js.modules, module) })
}

// effect returns the permission that a call needs, or "".
func (js *javaScriptFile) effect(name string) string {
	method := strings.TrimSuffix(lastPart(name), "Sync")
	switch {
	case name == "fetch" || hasAnyPrefix(name, "http.", "https.", "net.", "axios"):
		return permissionNetwork
	case isOneOf(method, "spawn execFile execa fork") || lastPart(name) == "execSync" || isOneOf(name, "exec cp.exec child_process.exec"):
		return permissionExec
	case isOneOf(method, "writeFile appendFile createWriteStream mkdir rm rmdir unlink rename copyFile cp chmod symlink truncate"):
		return permissionWrite
	case isOneOf(method, "readFile createReadStream readdir stat lstat glob"):
		return permissionRead
	}
	return ""
}

// readParserCall reads the commands and options of commander and yargs.
func (js *javaScriptFile) readParserCall(name string, inside tokens) {
	method := lastPart(name)
	if !isOneOf(method, "command option requiredOption argument description") || inside.at(0).kind != stringToken || !js.uses("commander", "yargs") {
		return
	}
	first, help := inside[0].value(), ""
	if inside.at(2).kind == stringToken {
		help = inside[2].value()
	}
	switch action, _, _ := strings.Cut(first, " "); {
	case method == "command" && isPlainWord(strings.ReplaceAll(action, ":", "")):
		js.addAction(action, help)
	case method != "description":
		js.addUsage(first, help)
	case js.actions == nil:
		js.docs = append(js.docs, first)
	default:
		js.addAction(js.actions[len(js.actions)-1], first)
	}
}

// functionAt reads a function that starts at i, or whose arrow does. The name is
// "" for one that has none, and end is 0 if there is no function.
func functionAt(ts tokens, i int) (name string, body tokens, end int) {
	start := i
	var open int
	switch {
	case ts[i].is("function"):
		if open = i + 1; ts.at(open).kind == nameToken {
			name, open = ts[open].text, open+1
		}
		// A return type may stand before the body.
		open = max(open, ts.end(open)) + 1
		for limit := open + 16; open < limit && !ts.at(open).is("{"); {
			open++
		}
	case ts[i].is("(") && ts.at(ts.end(i)+1).is("=") && ts.at(ts.end(i)+2).is(">"):
		open = ts.end(i) + 3
	case ts[i].kind == nameToken && ts.at(i+1).is("=") && ts.at(i+2).is(">"):
		open = i + 3
	default:
		return "", nil, 0
	}
	if !ts.at(open).is("{") {
		return "", nil, 0
	}
	if ts.at(start - 1).is("async") {
		start--
	}
	if ts.at(start - 1).is("=") {
		name = cmp.Or(name, ts.at(start-2).text)
	}
	return name, ts.inside(open), ts.end(open)
}

// run follows code as Node would when given --help, up to the first thing that
// answers it or does real work.
func (js *javaScriptFile) run(ts tokens, depth int) verdict {
	if depth > textfile.MaxNesting {
		return works
	}
	for i := 0; i < len(ts); i++ {
		// A parser's callbacks run only after parsing; other nameless ones may run at once.
		if name, _, end := functionAt(ts, i); end > 0 && (name != "" || js.uses("commander", "yargs") && ts.at(end+1).is(")") && !ts.at(end+2).is("(")) {
			i = end
			continue
		}
		if branch, ok := helpTest(ts, i); ok {
			if js.run(branch, depth+1) != works && js.exits(branch) {
				return helps
			}
			return works
		}
		if v := js.runCall(ts, i, depth); v != harmless {
			return v
		}
	}
	return harmless
}

// helpTest returns what an if or a case at i runs for --help.
func helpTest(ts tokens, i int) (tokens, bool) {
	if ts[i].is("case") && ts[i+1:min(i+2, len(ts))].hasString("--help") {
		branch := ts[i:min(i+64, len(ts))]
		if end := branch.index("break"); end > 0 {
			branch = branch[:end]
		}
		return branch[1:], true
	}
	if !ts[i].is("if") || !ts.at(i+1).is("(") {
		return nil, false
	}
	test, next := ts.inside(i+1), ts.end(i+1)+1
	if len(test) > 64 || !slices.ContainsFunc(test.split("|"), func(part tokens) bool {
		return !part.hasName("!") && (part.hasString("--help") || len(part) == 3 && part[2].is("help") && isOneOf(part[0].text, "values argv args flags"))
	}) {
		return nil, false
	}
	if ts.at(next).is("{") {
		return ts.inside(next), true
	}
	branch := ts[next:min(next+16, len(ts))]
	if end := branch.index(";"); end >= 0 {
		branch = branch[:end]
	}
	return branch, true
}

func (js *javaScriptFile) exits(branch tokens) bool {
	return branch.hasName("exit", "return") || slices.ContainsFunc(branch[:min(len(branch), 64)], func(t token) bool {
		return t.kind == nameToken && js.functions[t.text].hasName("exit")
	})
}

func (js *javaScriptFile) runCall(ts tokens, i, depth int) verdict {
	name := ts.callee(i)
	if ts[i].is("argv") && ts.at(i-1).is(".") && ts.at(i-2).is(")") && js.uses("yargs") {
		return helps
	}
	if name == "" {
		return harmless
	}
	if body, ok := js.functions[name]; ok {
		if _, known := js.verdicts[name]; !known {
			js.verdicts[name] = harmless // while it calls itself
			js.verdicts[name] = js.run(body, depth+1)
		}
		return js.verdicts[name]
	}
	parses := isOneOf(lastPart(name), "parse parseAsync parseSync") && (len(ts.inside(i)) == 0 || ts.inside(i).at(0).is("process"))
	if parses && firstPart(name) != "JSON" && js.uses("commander", "yargs") {
		return helps
	}
	if effect := js.effect(name); effect != "" && effect != permissionRead || js.foreign[firstPart(name)] || lastPart(name) == "help" && ts.inside(i).hasName("false") {
		return works
	}
	return harmless
}
