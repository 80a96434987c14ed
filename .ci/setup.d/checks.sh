# The linters, the release builder, and what the end-to-end tests run on.
conda_install golangci-lint 2.12.2
conda_install goreleaser 2.11.2

mypy_version=1.18.2
if [ ! -x "$CI_CACHE/mypy-$mypy_version/bin/mypy" ]; then
    python3 -m venv "$CI_CACHE/mypy-$mypy_version"
    "$CI_CACHE/mypy-$mypy_version/bin/pip" install -q "mypy==$mypy_version"
fi
ln -sf "$CI_CACHE/mypy-$mypy_version/bin/mypy" "$CI_CACHE/bin/mypy"

apt_install python3 python3.11-examples sqlite3 make time
