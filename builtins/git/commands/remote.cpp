// A remote is only settings here: nothing is ever fetched from one.
#include "builtins/git/commands/subcommands.h"

namespace fuelsh::git {
namespace {

struct Remote {
  Vector<View> urls;
  Vector<View> push_urls;

  const Vector<View>& for_pushing() const { return push_urls.empty() ? urls : push_urls; }
};

Map<View, Remote> remotes_of(Repository& repo) {
  Map<View, Remote> remotes;
  for (const Setting& setting : repo.config.settings) {
    charge(price::kItem + current_meter->fuel_for(setting.key.size(), price::kScan));
    View key = setting.key;
    if (key.starts_with("url.") && key.ends_with("insteadof")) refuse("showing a URL that a setting rewrites");
    if (!take_prefix(key, "remote.") || !contains(key, '.') || setting.is_header()) continue;
    Remote& remote = remotes[key.substr(0, key.rfind('.'))];
    if (key.ends_with(".url")) remote.urls.push_back(setting.value);
    if (key.ends_with(".pushurl")) remote.push_urls.push_back(setting.value);
  }
  return remotes;
}

Remote remote_named(Repository& repo, View name) {
  Map<View, Remote> remotes = remotes_of(repo);
  if (!remotes.contains(name)) fail(2, "No such remote '{}'", name);
  return remotes[name];
}

void list_remotes(Repository& repo, bool verbose) {
  for (const auto& [name, remote] : remotes_of(repo)) {
    if (!verbose) repo.out.line(name);
    else if (remote.urls.empty()) repo.print("{}\t\n", name);
    else repo.print("{}\t{} (fetch)\n", name, remote.urls[0]);
    for (const View url : verbose ? remote.for_pushing() : Vector<View>()) repo.print("{}\t{} (push)\n", name, url);
  }
}

void print_remote_url(Repository& repo, Operands words) {
  const Options options("remote get-url", words, {"push all"});
  if (options.operands.size() != 1) options.usage("[--push] [--all] NAME");
  const Remote remote = remote_named(repo, options.operands[0]);
  const Vector<View>& urls = options["push"] ? remote.for_pushing() : remote.urls;
  if (urls.empty()) repo.out.line(options.operands[0]);
  for (const View url : urls) {
    repo.out.line(url);
    if (!options["all"]) break;
  }
}

void add_remote(Repository& repo, Operands words) {
  const Options options("remote add", words, {""});
  if (options.operands.size() != 2) options.usage("NAME URL");
  const View name = options.operands[0];
  if (remotes_of(repo).contains(name)) fail(3, "remote {} already exists.", name);
  if (!is_valid_ref_name(concat(kRemotes, name, "/x"))) die("'{}' is not a valid remote name", name);
  repo.set_local(concat("remote.", name, ".url"), options.operands[1]);
  repo.set_local(concat("remote.", name, ".fetch"), formatted("+refs/heads/*:{}{}/*", kRemotes, name));
}

void set_remote_url(Repository& repo, Operands words) {
  const Options options("remote set-url", words, {"push"});
  if (options.operands.size() == 3) refuse("remote set-url with an old URL");
  if (options.operands.size() != 2) options.usage("[--push] NAME URL");
  const Remote remote = remote_named(repo, options.operands[0]);
  if ((options["push"] ? remote.push_urls : remote.urls).size() > 1) refuse("remote set-url among several URLs");
  repo.set_local(concat("remote.", options.operands[0], options["push"] ? ".pushurl" : ".url"), options.operands[1]);
}

}  // namespace

Status run_remote(Repository& repo, Operands words) {
  const Options options("remote", words, {"v|verbose"}, true);
  const Operands operands = options.operands;
  if (operands.empty()) list_remotes(repo, options["verbose"]);
  else if (operands[0] == "get-url") print_remote_url(repo, operands.subspan(1));
  else if (operands[0] == "add") add_remote(repo, operands.subspan(1));
  else if (operands[0] == "set-url") set_remote_url(repo, operands.subspan(1));
  else refuse(concat("remote ", operands[0]));
  return 0;
}

}  // namespace fuelsh::git
