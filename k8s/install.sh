#!/bin/sh
# Installs Redraft, with every package pinned, into a new virtual environment:  install.sh FOLDER
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
python3 -m venv "$1"
"$1/bin/pip" install --quiet --no-cache-dir --constraint "$source/k8s/constraints.txt" "$source[pretrained]"
"$1/bin/pip" check
