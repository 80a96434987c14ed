function __plugins_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -e words[1]
    plugins __complete -- $words "$typed" 2>/dev/null
end
complete -c plugins -a '(__plugins_complete)'
