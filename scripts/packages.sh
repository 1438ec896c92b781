# What building the library, the tool and the tests needs on Debian or Ubuntu, besides GCC 16 and
# CMake 4.4, which are newer than their packages.
build_packages="make git ca-certificates libeigen3-dev liblbfgspp-dev catch2 libcli11-dev
  nlohmann-json3-dev libfast-float-dev zlib1g-dev"

# Installs those of the named packages that are missing.
# One that the distribution lacks is left for CMake to fetch.
install_packages() {
  command -v apt-get >/dev/null || return 0
  missing=
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  as_root=env
  [ "$(id -u)" = 0 ] || as_root="sudo env"
  echo "Installing$missing"
  $as_root apt-get update -qq
  available=
  for package in $missing; do
    if apt-cache show "$package" >/dev/null 2>&1; then available="$available $package"; fi
  done
  $as_root DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $available \
    >/dev/null
}
