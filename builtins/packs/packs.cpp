// The commands of the packs that come with fuelsh. They exist whether or not their packs do, so that a sandbox's files
// are the same on every host.
#include "runtime/process/spawn.h"
#include "wasi/run.h"

namespace fuelsh {
namespace {

Status run_installed(const Utility& self, Process& process, Operands arguments) {
  wasi::Pack::Loaded loaded;
  process.scheduler().call_on_host([&] { loaded = wasi::Pack::load_installed(wasi::installed_pack_of(self.name)); });
  if (loaded.pack != nullptr) return wasi::run_pack(process, *loaded.pack, arguments);
  process.kernel().note_unsupported(process.name, loaded.error);
  process.warn("{}", loaded.error);
  return kNotFound;
}

constexpr Utility python_named(std::string_view name) {
  return {
      name, "[OPTION]... [-c CODE | -m MODULE | FILE | -] [ARG]...", "run Python, from the python pack", run_installed,
      {},   {.compatible = "CPython 3.11", .usage_status = 2}};
}

}  // namespace

extern constexpr Utility kPython = python_named("python");
extern constexpr Utility kPython3 = python_named("python3");
extern constexpr Utility kPython311 = python_named("python3.11");
extern constexpr Utility kSqlite3 = {
    "sqlite3", "[OPTION]... [FILE [SQL]...]", "run SQLite's shell, from the sqlite pack", run_installed,
    {},        {.compatible = "SQLite 3.40"}};

}  // namespace fuelsh
