_plugins() {
    local line=${COMP_LINE:0:COMP_POINT} words typed candidate
    # Bash splits words at colons, which tool names hold, so split the line afresh.
    read -ra words <<<"$line"
    [[ $line == *' ' ]] && words+=('')
    typed=${words[${#words[@]} - 1]}
    COMPREPLY=()
    # Not compgen -W, which would expand a name from a cloned repository.
    while IFS= read -r candidate; do
        [[ $COMP_WORDBREAKS == *:* && $typed == *:* ]] && candidate=${candidate#"${typed%:*}:"}
        printf -v candidate %q "$candidate"
        COMPREPLY+=("${candidate//\\,/,}")
    done < <("${words[0]}" __complete -- "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _plugins plugins
