#include "host/serve/mcp.h"

#include <algorithm>
#include <future>

#include "runtime/base/unicode.h"

namespace fuelsh::serve {
namespace {

// Newest first. All that this server does is the same in each.
constexpr std::string_view kProtocolVersions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr std::string_view kOpenTheSession = R"({"op": "open", "name": "mcp"})";

enum RpcCode : int16_t { kParseError = -32700, kInvalidRequest = -32600, kNoSuchMethod = -32601, kBadParams = -32602 };

class RpcError : public Error {
 public:
  RpcError(RpcCode kind, const std::string& message) : Error(message), code(kind) {}
  RpcCode code;
};

std::string rpc_response(std::string_view id, std::string_view member, std::string_view value) {
  return std::string(R"({"jsonrpc": "2.0", "id": )")
             .append(id)
             .append(", \"")
             .append(member)
             .append("\": ")
             .append(value) += '}';
}

std::string rpc_error(std::string_view id, RpcCode code, std::string_view message) {
  std::string error = "{\"code\": " + std::to_string(code) + ", \"message\": ";
  append_json_string(error, message);
  return rpc_response(id, "error", error + '}');
}

std::string greeting(const JsonMembers& parameters) {
  const auto* known = std::ranges::find(kProtocolVersions, text_member(parameters, "protocolVersion"));
  return std::string(R"({"protocolVersion": ")")
      .append(known != std::end(kProtocolVersions) ? *known : kProtocolVersions[0])
      .append(R"(", "capabilities": {"tools": {}}, "serverInfo": {"name": "fuelsh", "version": ")" + version() +
              "\"}}");
}

std::string tool_result_json(const ToolResult& result) {
  std::string json = R"({"content": [{"type": "text", "text": )";
  append_json_string(json, result.text);
  return json.append("}], \"isError\": ").append(result.is_error ? "true}" : "false}");
}

std::string_view object_member(const JsonMembers& members, std::string_view name) {
  const auto found = members.find(name);
  return found != members.end() ? found->second : "{}";
}

// The responses to a batch, which go out together once nothing holds this any more.
class BatchResponses {
 public:
  explicit BatchResponses(ReplyLines& output) : output_(output) {}
  ~BatchResponses() {
    if (!list_.empty()) output_.write(list_ + ']');
  }
  BatchResponses(const BatchResponses&) = delete;
  BatchResponses& operator=(const BatchResponses&) = delete;

  void add(std::string_view response) {
    const std::lock_guard lock(mutex_);
    list_.append(list_.empty() ? "[" : ", ").append(response);
  }

 private:
  ReplyLines& output_;
  std::mutex mutex_;
  std::string list_;
};

}  // namespace

McpServer::McpServer(const ServerOptions& options, ReplyLines& output)
    : output_(output), most_text_(options.sandbox.limits.output), server_(options) {
  ask(std::string(kOpenTheSession));
  tools_ = list_tools(text_member(members_of(ask(R"({"op": "describe", "session": "mcp"})")), "description"));
}

std::string McpServer::ask(std::string request) {
  const auto answered = std::make_shared<std::promise<std::string>>();
  server_.submit(std::move(request), [answered](std::string_view reply) { answered->set_value(std::string(reply)); });
  std::string reply = answered->get_future().get();
  if (const std::string error = text_member(members_of(reply), "error"); !error.empty()) throw Error(error);
  return reply;
}

void McpServer::receive(std::string_view line) {
  JsonReader json(line);
  try {
    if (line.size() > kLongestJob) throw Error("the message is longer than 256 MiB");
    if (!is_valid_utf8(line)) throw Error("the message is not UTF-8");
    json.skip();
    json.expect_end();
  } catch (const Error& error) {
    // With the id if it can be found, since otherwise the client would wait for ever.
    const std::string_view id = find_id(line.substr(0, 4096));
    return output_.write(rpc_error(id, kParseError, error.what()));
  }
  if (JsonReader(line).peek() == '[') return receive_batch(line);
  receive_message(line, [this](std::string_view response) { output_.write(response); });
}

void McpServer::receive_batch(std::string_view line) {
  const auto responses = std::make_shared<BatchResponses>(output_);
  JsonReader json(line);
  bool empty = true;
  json.array([&] {
    empty = false;
    receive_message(json.skip(), [responses](std::string_view response) { responses->add(response); });
  });
  if (empty) output_.write(rpc_error("null", kInvalidRequest, "the batch is empty"));
}

void McpServer::receive_message(std::string_view message, const Respond& respond) {
  std::string id = "null";
  RpcCode fault = kInvalidRequest;
  bool wants_response = true;
  try {
    const JsonMembers members = members_of(message);
    if (members.contains("id")) id = members.at("id");
    if (members.contains("result") || members.contains("error")) return;  // this server asks nothing
    if (text_member(members, "jsonrpc") != "2.0" || !members.contains("method"))
      throw Error(R"(a message needs "jsonrpc": "2.0" and a "method")");
    const std::string method = text_member(members, "method");
    fault = kBadParams;
    wants_response = members.contains("id");
    const JsonMembers parameters = members_of(object_member(members, "params"));
    if (!wants_response && method == "notifications/cancelled") cancel(object_member(parameters, "requestId"));
    if (!wants_response) return;
    if (const std::optional<std::string> result = dispatch(method, id, parameters, respond))
      respond(rpc_response(id, "result", *result));
  } catch (const RpcError& error) {
    respond(rpc_error(id, error.code, error.what()));
  } catch (const Error& error) {
    if (wants_response) respond(rpc_error(id, fault, error.what()));
  }
}

std::optional<std::string> McpServer::dispatch(const std::string& method, const std::string& id,
                                               const JsonMembers& parameters, const Respond& respond) {
  if (method == "initialize") return greeting(parameters);
  if (method == "ping") return "{}";
  if (method == "tools/list") return "{\"tools\": " + tools_ + '}';
  if (method != "tools/call") throw RpcError(kNoSuchMethod, "there is no method " + method.substr(0, 100));
  const std::string tool = text_member(parameters, "name");
  if (!is_tool(tool)) throw Error("there is no tool named '" + tool.substr(0, 100) + "'");
  try {
    start_call(id, prepare_call(tool, object_member(parameters, "arguments"), most_text_), respond);
    return std::nullopt;
  } catch (const Error& error) {  // as a result, so that the model sees it and can try again
    return tool_result_json({error.what(), true});
  }
}

void McpServer::start_call(const std::string& id, ToolCall call, const Respond& respond) {
  {
    const std::lock_guard lock(mutex_);
    awaited_.insert(id);
  }
  const auto answer = [this, id, respond, result_of = std::move(call.result)](std::string_view text) {
    ToolResult result;
    try {
      const JsonMembers reply = members_of(text);
      result = reply.contains("error") ? ToolResult{text_member(reply, "error"), true} : result_of(reply);
      if (reply.contains("lost")) {
        result.text += ". The next call gets a new sandbox, without the files and variables of this one.";
        server_.submit(std::string(kOpenTheSession), [](std::string_view /*reply*/) {});
      }
    } catch (const Error& error) {  // only a worker that has been taken over could cause it
      result = {error.what(), true};
    }
    if (stop_awaiting(id)) respond(rpc_response(id, "result", tool_result_json(result)));
  };
  server_.submit("{\"id\": " + id + R"(, "session": "mcp", )" + call.members + '}', answer);
}

void McpServer::cancel(std::string_view id) {
  if (!stop_awaiting(id)) return;
  server_.submit(R"({"op": "cancel", "session": "mcp", "request": )" + std::string(id) + '}',
                 [](std::string_view /*reply*/) {});
}

bool McpServer::stop_awaiting(std::string_view id) {
  const std::lock_guard lock(mutex_);
  const auto found = awaited_.find(id);
  if (found == awaited_.end()) return false;
  awaited_.erase(found);
  return true;
}

}  // namespace fuelsh::serve
