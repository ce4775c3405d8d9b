#!/usr/bin/env bash
# Installs those packages of one group of packages.txt that are missing.
set -euo pipefail

group=${1:?usage: setup.sh GROUP}
mapfile -t wanted < <(awk -v group="$group" '$1 == group { print $2, $3 }' "$(dirname "$0")/packages.txt")

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt. Heddle needs what Debian calls: ${wanted[*]%% *}" >&2
  exit 0
fi

installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides}\n' |
  sed -n 's/^installed //p' | tr -s ', ' '\n')
missing=()
for line in "${wanted[@]}"; do
  read -r package virtual <<<"$line"
  grep -qxF -e "$package" -e "${virtual:-$package}" <<<"$installed" || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing the missing packages: ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "That needs sudo, which is missing. Run this as root, and try again: $(realpath "$0") $group" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
# One unreachable source should not stop us; if it matters, the next step says so.
"${apt[@]}" update || true
"${apt[@]}" install --no-install-recommends --no-remove "${missing[@]}"
