#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

enum class Part : uint8_t { Whole, Short, Domain, Address, Nothing };

struct HostnameOptions {
  Part part = Part::Whole;
  OptionValue file;
};

template <Part Which>
constexpr Option<HostnameOptions>::Handler kShow = set_to<&HostnameOptions::part, Which>;

constexpr Option<HostnameOptions> kHostnameOptions[] = {
    {'a', "alias", kShow<Part::Nothing>, "its other names: there are none"},
    {'A', "all-fqdns", kShow<Part::Nothing>, "its names on the network: there are none"},
    {'d', "domain", kShow<Part::Domain>, "what follows the first dot"},
    {'f', "fqdn", kShow<Part::Whole>, "the whole name"},
    {0, "long", kShow<Part::Whole>, "the same"},
    {'F', "file", &HostnameOptions::file, "FILE", "fails, as for any ordinary user"},
    {'i', "ip-address", kShow<Part::Address>, "the loopback address"},
    {'I', "all-ip-addresses", kShow<Part::Nothing>, "its addresses on the network: there are none"},
    {'s', "short", kShow<Part::Short>, "the name up to the first dot"},
    {'b', "boot", kLacking},
    {'y', "nis", kLacking},
};

Status run_hostname(Process& process, const HostnameOptions& options, Operands names) {
  if (!names.empty() || options.file) return process.fail("you must be root to change the host name");
  const std::string_view host = process.kernel().identity.host;
  const size_t dot = host.find('.');
  Writer& out = process.out();
  switch (options.part) {
    case Part::Whole: out.line(host); break;
    case Part::Short: out.line(host.substr(0, dot)); break;
    case Part::Address: out.line("127.0.0.1"); break;
    case Part::Nothing: out.line(""); break;
    case Part::Domain:
      if (dot != kNowhere) out.line(host.substr(dot + 1));
      break;
  }
  return 0;
}

}  // namespace

extern constexpr Utility kHostname =
    utility<run_hostname, kHostnameOptions>("hostname", "", "show the sandbox's name", {.compatible = "hostname 3.23"});

}  // namespace fuelsh
