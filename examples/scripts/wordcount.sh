#!/bin/sh
# Count the words, lines and characters in text files.
case "${1-}" in
-h | --help)
    echo "usage: wordcount.sh [FILE...]   (without a file it reads stdin)"
    exit 0
    ;;
esac
exec wc -- "$@"
