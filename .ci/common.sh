# shellcheck shell=bash
# What the scripts in this folder share.

TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/grandstand-ci"
export CARGO_INCREMENTAL=0

step() {
  printf '\n== %s (%d:%02d)\n' "$1" $((SECONDS / 60)) $((SECONDS % 60))
}

install_packages() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update --quiet=2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --no-install-recommends "$@" >/dev/null
}

# install_tools NAME PACKAGE…: conda-forge's packages, in $TOOLS/NAME.
install_tools() {
  local prefix="$TOOLS/$1"
  shift
  [ "$(cat "$prefix/.wanted" 2>/dev/null)" = "$*" ] && return
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >/dev/null
  echo "$*" >"$prefix/.wanted"
}
