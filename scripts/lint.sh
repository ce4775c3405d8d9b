#!/usr/bin/env bash
# Runs every linter, and fails if any does. The build tree must be up to date.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${1:?usage: lint.sh BUILD-FOLDER}
tools=$build/lint/venv

if ! cmp -s scripts/lint-requirements.txt "$tools/requirements.txt"; then
  python3 -m venv --clear "$tools"
  "$tools/bin/pip" install --quiet --disable-pip-version-check -r scripts/lint-requirements.txt
  cp scripts/lint-requirements.txt "$tools/requirements.txt"
fi

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

status=0
files '*.c' '*.cpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format-22 --dry-run --Werror || status=1
files '*.sh' .ci/run | xargs -0 shellcheck || status=1
"$tools/bin/ruff" check --quiet || status=1
"$tools/bin/ruff" format --quiet --check || status=1
files '*.py' ':!*.cfg.py' | xargs -0 "$tools/bin/mypy" || status=1
files '*.md' | xargs -0 python3 scripts/check_links.py || status=1
python3 scripts/check_layers.py src || status=1
python3 scripts/tidy.py "$build" || status=1
exit $status
