# The linters, the release builder, and what the end-to-end tests run on.
go_install golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

goreleaser_version=2.11.2
if [ ! -x "$CI_CACHE/goreleaser-$goreleaser_version/bin/goreleaser" ]; then
    micromamba create -q -y -p "$CI_CACHE/goreleaser-$goreleaser_version" -c conda-forge --no-deps "goreleaser=$goreleaser_version"
fi
ln -sf "$CI_CACHE/goreleaser-$goreleaser_version/bin/goreleaser" "$CI_CACHE/bin/goreleaser"

mypy_version=1.18.2
if [ ! -x "$CI_CACHE/mypy-$mypy_version/bin/mypy" ]; then
    python3 -m venv "$CI_CACHE/mypy-$mypy_version"
    "$CI_CACHE/mypy-$mypy_version/bin/pip" install -q "mypy==$mypy_version"
fi
ln -sf "$CI_CACHE/mypy-$mypy_version/bin/mypy" "$CI_CACHE/bin/mypy"

apt_install python3 python3.11-examples sqlite3 make time
