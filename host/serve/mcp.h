// The Model Context Protocol: JSON-RPC 2.0, a message a line, over one session of a server.
#pragma once

#include <set>

#include "host/serve/line_channel.h"
#include "host/serve/mcp_tools.h"
#include "host/serve/server.h"

namespace fuelsh::serve {

class McpServer {
 public:
  // Throws Error if the session cannot be opened.
  McpServer(const ServerOptions& options, ReplyLines& output);

  void receive(std::string_view line);
  Server& server() { return server_; }

 private:
  // Takes a whole response. What needs none just drops it.
  using Respond = std::function<void(std::string_view response)>;

  void receive_batch(std::string_view line);
  void receive_message(std::string_view message, const Respond& respond);
  // The result; or nothing, if it will come later.
  std::optional<std::string> dispatch(const std::string& method, const std::string& id, const JsonMembers& parameters,
                                      const Respond& respond);
  void start_call(const std::string& id, ToolCall call, const Respond& respond);
  void cancel(std::string_view id);
  // False if the call has been cancelled, or answered.
  bool stop_awaiting(std::string_view id);
  std::string ask(std::string request);

  ReplyLines& output_;
  uint64_t most_text_;
  std::string tools_;
  std::mutex mutex_;
  std::multiset<std::string, std::less<>> awaited_;  // ids
  Server server_;                                    // last, since it waits for answers that use the rest
};

}  // namespace fuelsh::serve
