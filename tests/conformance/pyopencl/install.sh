#!/usr/bin/env bash
# Makes a Python environment with PyOpenCL, and puts its tests in test/ there, unless it is up to date.
set -euo pipefail

python=${1:?usage: install.sh PYTHON FOLDER}
folder=${2:?usage: install.sh PYTHON FOLDER}
requirements=$(dirname "$0")/requirements.txt
stamp=$(cat "$0" "$requirements" | sha256sum)

[[ -f $folder/stamp && $(<"$folder/stamp") == "$stamp" ]] && exit 0

"$python" -m venv --clear "$folder"
pip=("$folder/bin/pip" --quiet --disable-pip-version-check)
"${pip[@]}" install --no-deps --requirement "$requirements"
# Only the source package has the tests.
"${pip[@]}" download --no-deps --no-binary pyopencl --dest "$folder" --constraint "$requirements" pyopencl
tar --extract --file "$folder"/pyopencl-*.tar.gz --directory "$folder" --strip-components=1 \
  --wildcards '*/test' '*/examples' '*/pyproject.toml'
echo "$stamp" >"$folder/stamp"
