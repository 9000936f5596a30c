// `fuelsh serve` and `fuelsh mcp`: a server, between the command's input and its output.
#include <unistd.h>

#include <csignal>

#include "host/batch/cores.h"
#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "host/serve/mcp.h"

namespace fuelsh::cli {
namespace {

serve::ServerOptions server_options(const CommandLine& command) {
  if (!command.operands.empty()) throw Error(command.operands[0] + ": a server reads its requests from standard input");
  std::signal(SIGPIPE, SIG_IGN);  // so that it is a write error, with a message
  const auto machine = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(getpagesize());
  return {.sandbox = command.sandbox,
          .threads = command.threads != 0 ? command.threads : usable_cores(),
          .sessions = command.max_sessions,
          .memory = command.total_memory.value_or(machine / 2),
          .isolate = command.isolate,
          .ca_file = command.ca_file};
}

void note_if_half_confined(const serve::Server& server) {
  if (server.confinement() != nullptr && !server.confinement()->limits_reading()) note(kNoLandlock);
}

}  // namespace

int run_serve(const CommandLine& command) {
  serve::ReplyLines output;
  serve::Server server(server_options(command));
  note_if_half_confined(server);
  serve::RequestLines input;
  using Caller = serve::Server::Caller;
  for (std::string line; input.next(line); server.wait_for_room()) {
    server.submit(
        std::exchange(line, {}), [&output](std::string_view reply) { output.write(reply); },
        input.has_more() ? Caller::Busy : Caller::Idle);
  }
  return 0;
}

int run_mcp(const CommandLine& command) {
  serve::ServerOptions options = server_options(command);
  options.use = serve::SessionTable::Use::One;
  options.threads = 1;
  options.memory = kNoLimit;
  serve::ReplyLines output;
  serve::McpServer mcp(options, output);
  note_if_half_confined(mcp.server());
  serve::RequestLines input;
  for (std::string line; input.next(line); mcp.server().wait_for_room()) mcp.receive(line);
  return 0;
}

}  // namespace fuelsh::cli
