# shellcheck shell=bash disable=SC2034
# For the development scripts: the Debian packages of a native build, and `need`, which installs what is missing.

build_packages=(
  meson ninja-build g++ ccache lld cmake pkg-config tzdata
  libmimalloc2.0 libxxhash-dev libfmt-dev libboost-context-dev libutf8proc-dev libpcre2-dev
  zlib1g-dev libbz2-dev liblzma-dev libzstd-dev libmd-dev libyaml-dev libedit-dev libcurl4-openssl-dev libseccomp-dev
)
[[ $(uname -m) != x86_64 ]] || build_packages+=(libhyperscan-dev)
installed_something=false
# Otherwise ccache preprocesses each file that it misses, which can take as long as compiling it.
export CCACHE_DEPEND=1

need() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local present
  present=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $'\n'$present == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "dev: as root, run: apt-get install ${missing[*]}" >&2; exit 1; }
    as_root=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  installed_something=true
}
