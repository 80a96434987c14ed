#compdef plugins
_plugins() {
    local -a candidates
    candidates=(${(f)"$("${words[1]}" __complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    compadd -a candidates || _files
}
if [[ $funcstack[1] == _plugins ]]; then _plugins "$@"; else compdef _plugins plugins; fi
