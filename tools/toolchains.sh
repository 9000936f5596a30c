# shellcheck shell=bash
# For the builds that need more than Debian's packages: a cache that every checkout shares, and ways to fill it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/fuelsh
export JOBS=${JOBS:-$(nproc)}

# once FOLDER COMMAND...: runs the command, which fills that folder of the cache, unless it has succeeded before.
once() {
  [[ ! -f $cache/$1/.complete ]] || return 0
  echo "toolchain: preparing $cache/$1" >&2
  rm -rf "${cache:?}/$1"
  "${@:2}" "$cache/$1" >&2
  touch "$cache/$1/.complete"
}

# from_conda_forge PACKAGE... FOLDER
from_conda_forge() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "toolchain: $1 comes from conda-forge. Install micromamba (or mamba, or conda), put it on PATH, and run this again." >&2
    exit 1
  }
  "$conda" create --yes --quiet --override-channels --channel conda-forge --prefix "${!#}" "${@:1:$#-1}"
}

# An apt of our own, so that neither root nor deb-src lines are needed: it asks the system's mirrors for their sources.
private_apt() {
  apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/apt/sources" \
    -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# debian_sources NAME... FOLDER: unpacks each source package, with Debian's patches, into FOLDER/NAME.
debian_sources() (
  mkdir -p "${!#}"/apt/{lists/partial,sources}
  cd "${!#}" || exit
  # shellcheck disable=SC2016 # these are apt's own fields
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >apt/sources/debian.list
  [[ -s apt/sources/debian.list ]] || { echo "toolchain: apt knows no Debian mirror; run apt-get update" >&2; exit 1; }
  private_apt update
  for name in "${@:1:$#-1}"; do
    if ! private_apt source --download-only "$name" >/dev/null 2>&1; then
      echo "toolchain: the mirror lacks the newest source of $name, so this build has none of its security updates" >&2
      rm -f "$name"_*
      # shellcheck source=/dev/null
      private_apt source --download-only "$name/$(source /etc/os-release && echo "$VERSION_CODENAME")" >/dev/null
    fi
    dpkg-source --no-check -x "$name"_*.dsc "$name" >/dev/null 2>&1
    rm "$name"_*
  done
  rm -r apt
)
