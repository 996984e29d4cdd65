#!/usr/bin/env bash
# Runs ruff and mypy --strict on all the project's Python. They and the types of the examples' packages are
# installed on first use.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/node_modules/.cache/python-tools
[[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check mypy==2.5.0 ruff==0.17.8 'chardet>=7.8,<8' 'duckdb>=1.5,<3' types-openpyxl

"$tools/bin/ruff" check --quiet .
"$tools/bin/ruff" format --quiet --check .

# Every skill has a main.py of its own, so each folder is checked by itself.
guest=$PWD/src/sandbox/guest/python
git ls-files --cached --others --exclude-standard '*.py' ':!*/fixtures/*' | xargs -n1 dirname | sort -u |
  while read -r folder; do
    MYPYPATH=$guest:examples/csv-cleanup/skills "$tools/bin/mypy" --strict --no-error-summary --cache-dir "$tools/mypy-cache" "$folder"/*.py
  done
