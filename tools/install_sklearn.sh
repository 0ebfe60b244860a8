#!/usr/bin/env bash
# Make an environment FOLDER/VERSION for each minor version of scikit-learn: FOLDER VERSION...
set -euo pipefail
folder=$1
shift
for version in "$@"; do
  python -m venv "$folder/$version"
  "$folder/$version/bin/pip" install -q "scikit-learn==$version.*" pandas
done
