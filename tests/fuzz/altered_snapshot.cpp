#include "tests/fuzz/altered_snapshot.h"

#include "host/api/snapshot/records.h"

namespace fuelsh::fuzz {
namespace {

constexpr size_t kHeaderBytes = 24;
constexpr size_t kChecksumBytes = 8;
constexpr Limits kRestored{.fuel = 3'000'000, .memory = 8 << 20, .depth = 50, .tasks = 16, .files = 100};

// Most utilities go, or nearly every change would fall on one of their inodes.
constexpr const char* kState = R"sh(
n=42 long=$(printf 'some text %.0s' 1 2 3); longer=$long; longer+=' more'; declare -ir fixed=7
declare -x shared=$long; declare -n other=n element='list[1]'; declare -l quiet; declare -a none; declare -A empty
list=(a "$long" [70]=c); dense=(1 2 3); declare -A table=([one]=1 [two]="$long")
shopt -s expand_aliases extglob; set -o pipefail; alias greet='echo hello'
eval 'f() { local n=1; greet "$1" $LINENO; [[ $1 == +(w|o)* ]]; }'
eval 'g() { cat <<< "$n ${FUNCNAME[@]}"; caller 0; }'; export -f g; enable -n times
trap 'echo usr1' USR1; trap '' HUP; trap : ERR
mkdir -p d/e gone; printf 'bytes\0' > d/binary; ln d/binary hard; cp hard copy; ln -s d/binary link; mkfifo pipe
echo 'echo run' > d/script; chmod +x d/script; rmdir gone
pushd d; history -s earlier; set -- -ab 'two words'; getopts ab letter; RANDOM=5; sleep 9
find /usr/bin -type f | grep -vwE 'bash|cat|cp|date|find|host|ln|ls|mkdir|mv|rm|sleep|stat|timeout' | xargs rm
hash -r; ls; false | true
)sh";

// Each runs on a fork of its own, so that an error or a trap in one hides nothing from the next.
constexpr const char* kUses[] = {
    R"sh(echo "$_ $? ${PIPESTATUS[@]} $@ $0 $- $$ $!"; declare -p; declare -f; set; export -p; alias; hash -l; trap; shopt
         dirs -v; history; umask; getopts ab letter; shift; popd; cd -; pwd -P; bash -c 'declare -p; g'
         date; printf '%(%c)T' -2; sleep 1 & kill $!; wait; timeout 1 sleep 2; kill -0 $$)sh",
    R"sh(for _v in $(compgen -v) $_known; do (eval "
           : \"\$$_v \${$_v[@]} \${!$_v[@]} \${#$_v[@]} \${$_v[1]} \${$_v[@]:1:2} \${$_v@A} \${$_v[@]@K} \${!$_v}\"")
           (eval "(($_v++)); $_v+=x; $_v[2]=y; $_v+=(z); unset '$_v[2]'; $_v=(1 2); unset $_v"); done)sh",
    R"sh(for _f in $(compgen -A function) $(compgen -a); do type "$_f"; (eval "$_f word"); unset -f "$_f"; done)sh",
    R"sh(ls -lRi /; stat . ..; ./script; ln -s . self; cp -r ~ /tmp/copy
         for _p in $(find ~ /dev /etc -type f -o -type l -o -type d -o -type c); do
           stat -L "$_p"; read -rn 9 -t 1 < "$_p"; echo x >> "$_p"; (cd -P "$_p/.."); done < /dev/null
         mv ~/d /tmp; rm -rf /dev /etc /tmp/* ~; mkdir -p a/b)sh",
};

}  // namespace

const std::string& sample_snapshot() {
  static const std::string data = [] {
    Sandbox sandbox({.env = {{"GIVEN", "by the host"}, {"BASH_FUNC_h%%", "() { echo {1..3}; }"}}, .cwd = "/home/user"});
    sandbox.command("host", [](Call&) { return Reply{}; });
    sandbox.run(kState);
    return sandbox.snapshot();
  }();
  return data;
}

bool use_altered_snapshot(std::string data) {
  snapshot::seal(data);
  std::optional<Sandbox> sandbox;
  try {
    sandbox = Sandbox::restore(data, {.limits = kRestored});
  } catch (const Error&) {
    return false;
  }
  // `compgen -v` leaves out those that have no value.
  const std::string known =
      "_known='none empty quiet"
#define KNOWN(name, spelling) " " spelling
#include "runtime/state/known.def"
      "'\n";
  for (const char* use : kUses) {
    Sandbox fork = sandbox->fork();
    fork.run(known + use);
    Sandbox::restore(fork.snapshot());
  }
  for (const char* name : {"n", "other", "list", "table", "RANDOM", "PIPESTATUS"}) sandbox->variable(name);
  sandbox->reset_shell();
  sandbox->run("h; host");
  return true;
}

void alter_snapshot(const std::string& input) {
  std::string data = sample_snapshot();
  for (size_t at = 0; at + 4 <= input.size() && data.size() > kHeaderBytes + kChecksumBytes; at += 4) {
    const auto byte = [&](size_t index) -> size_t { return static_cast<uint8_t>(input[at + index]); };
    const size_t place = kHeaderBytes + (byte(0) | byte(1) << 8) % (data.size() - kHeaderBytes - kChecksumBytes);
    const char value = input[at + 3];
    switch (byte(2) % 8) {
      case 0: data.erase(place, 1); break;
      case 1: data.insert(place, 1, value); break;
      // A number of one byte becomes one of two bytes, or a vast one.
      case 2: data.insert(place, 1, static_cast<char>(value | 0x80)); break;
      case 3: data.insert(place, 8, '\xFF'); break;
      case 4: data[place] = static_cast<char>(value & 7); break;
      case 5: data[place] = value; break;
      default: data[place] = static_cast<char>(data[place] ^ 1 << (value & 7));
    }
  }
  use_altered_snapshot(std::move(data));
}

}  // namespace fuelsh::fuzz
