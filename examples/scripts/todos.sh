#!/bin/sh
# List the TODO and FIXME comments in a folder, with file and line.
case "${1-}" in
-h | --help)
    echo "usage: todos.sh [FOLDER]"
    exit 0
    ;;
esac
grep -rnIE 'TODO|FIXME' -- "${1:-.}"
[ $? -le 1 ] # finding none is no failure
