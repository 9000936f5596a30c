// The host's own commands, and its hooks around the script's.
#pragma once

#include <fuelsh/files.hpp>
#include <fuelsh/http.hpp>
#include <fuelsh/outcome.hpp>

namespace fuelsh {

struct Reply {
  std::string out;
  std::string err;
  int status = 0;
};

// One call of a host command. Copies refer to the same call.
//
// Any thread may use it. Its files can be used until it is finished, and another thread's use of them waits for the
// step in progress.
class FUELSH_EXPORT Call final : public FileAccess {
 public:
  const std::string& name() const;
  const std::vector<std::string>& args() const;  // after the name
  const std::vector<std::pair<std::string, std::string>>& env() const;
  const std::string& cwd() const;
  int line() const;
  // All of standard input. If this is never called, the input stays for the next command.
  const std::string& input();

  // Adds to the run's bill. It is paid before the reply is written, so a run that cannot pay traps without it.
  void charge(uint64_t fuel);
  // What the run can still pay, after all that its unfinished calls have charged. It waits for a step as the files do.
  uint64_t fuel_left() const;
  // Charges only if that is enough, so ask before doing the work.
  bool try_charge(uint64_t fuel);
  // Output ahead of the reply, for descriptor 1 or 2. False once the script has stopped waiting.
  bool write(std::string_view bytes, int fd = 1);
  // Calls this once, in a step, when the script has taken all that has been written. It may write more, and ask again.
  void when_drained(std::function<void(Call)> callback);
  // Only the first of these counts. Dropping every copy of an unfinished call fails it.
  void finish(Reply reply);
  // Status 1, and "NAME: message" on stderr.
  void fail(std::string_view message);
  // The script has stopped waiting: its run is over, or the command was killed.
  bool abandoned() const;
  // It was unfinished when its run was saved, and is being made again. What it charged and wrote then counts towards
  // what it charges and writes now.
  bool resumed() const;

 private:
  friend class Embedding;
  explicit Call(std::shared_ptr<class CallHandle> handle) : handle_(std::move(handle)) {}
  void use_files(const FileRequest* request, const std::function<void(Files&)>& visit);
  void visit_files(const std::function<void(Files&)>& visit) override { use_files(nullptr, visit); }
  void serve(const FileRequest& request, const std::function<void(Files&)>& visit) override {
    use_files(&request, visit);
  }
  bool is_path_in_use() const override;

  std::shared_ptr<CallHandle> handle_;
};

// An exception in either is the command's failure.
using Command = std::function<Reply(Call& call)>;
// Returns at once, and finishes the call later. Meanwhile the run's other tasks go on, and then it is Waiting.
using AsyncCommand = std::function<void(Call call)>;

struct CommandOptions {
  // Standard input is read to its end before the call. Turn this off for a command that takes none.
  bool reads_input = true;
};

struct CommandEvent {
  enum class Kind : uint8_t { Function, Builtin, Utility, Script, HostCommand };

  Kind kind = Kind::Builtin;
  std::string name;  // what it resolved to: a copy of rm under any name is "rm", and a script is its path
  std::vector<std::string> args;
  int line = 0;
  uint64_t fuel = 0;  // that the run has used so far
  int status = 0;     // afterwards
};

// A reason to deny, or nothing to allow.
using Denial = std::optional<std::string>;

// A hook or an output callback that will finish later, from any thread. Run::defer gives it, and copies refer to the
// same one. Only the first finish or fail counts, and dropping every copy before then is a failure.
class FUELSH_EXPORT Deferral {
 public:
  // In place of what the callback returned. A denial of output is a write error, and `headers` replace a request's.
  void finish(Denial denial = {}, std::optional<HttpHeaders> headers = {});
  // Cancels the run, and comes out of its step as an Error.
  void fail(std::string_view message);

 private:
  friend class Run;
  explicit Deferral(std::shared_ptr<class DeferralHandle> handle) : handle_(std::move(handle)) {}

  std::shared_ptr<DeferralHandle> handle_;
};

// An exception in a hook cancels the run, and comes out of `step` or `run`.
struct Hooks {
  std::function<Denial(const CommandEvent&)> before_command;  // a denied command has status 126
  std::function<void(const CommandEvent&)> after_command;
  std::function<Denial(HttpRequest&)> before_request;  // may change the headers, to add credentials
  std::function<void(const HttpRequest&, const HttpResponse&)> after_request;
  std::function<void(const Outcome&)> at_exit;
};

}  // namespace fuelsh
