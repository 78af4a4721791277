#!/bin/sh
# Installs what the demo and the tests need from the system, on Debian. Elsewhere it says what to run.
set -eu

packages="chromium-headless-shell firefox-esr fontconfig fonts-inter fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji fonts-dejavu-core fonts-liberation"

if [ "$(. /etc/os-release 2>/dev/null && echo "$ID")" != debian ]; then
  echo "cardgate needs Chromium, Chrome or Edge. Its tests also need npm, Firefox, and the Inter, Noto, DejaVu and Liberation fonts."
  if [ "$(uname)" = Darwin ]; then
    echo "If any is missing, run: brew install --cask google-chrome firefox font-inter font-noto-sans-arabic font-noto-sans-cjk font-dejavu font-liberation"
  else
    echo "If any is missing, install it with your package manager, as in: sudo apt install chromium ${packages#* }"
  fi
  exit 0
fi

"${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || packages="$packages python3-venv"
command -v npm >/dev/null || packages="$packages npm" # for ESLint
# Only root runs the browser without its sandbox.
[ "$(id -u)" = 0 ] && sudo="" || { sudo=sudo; packages="$packages chromium-sandbox"; }

missing=""
for package in $packages; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing with apt:$missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
