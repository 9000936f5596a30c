// What a task that runs a host command shares with the host's copies of its Call.
#pragma once

#include <fuelsh/commands.hpp>

#include "host/api/file_request.h"
#include "host/api/mailbox.h"

namespace fuelsh {

class Process;
class RunningScript;

// What the host has said of a call since its task last looked.
struct CallNews {
  static void fields(auto& io, auto& self) {
    io(self.charged, self.out, self.err, self.input_taken, self.status, self.wants_turn);
  }
  bool is_sound() const { return charged >= 0 && charged <= Meter::kUnlimited; }
  bool has_output() const { return !out.empty() || !err.empty(); }

  int64_t charged = 0;
  std::string out;
  std::string err;
  bool input_taken = false;
  std::optional<int> status;  // once it is finished
  bool wants_turn = false;    // the host is to be called, since all that it wrote has been taken
};

// How much a call has charged and written.
struct CallTotals {
  void add(const CallNews& news) {
    charged = std::min(charged + news.charged, Meter::kUnlimited);
    out += news.out.size();
    err += news.err.size();
  }

  int64_t charged = 0;
  uint64_t out = 0;
  uint64_t err = 0;
};

struct CallState {
  // These take the mailbox's lock.
  void finish(const Reply& reply);
  void fail(std::string_view message);
  // `request` is null for a use that cannot be journaled.
  void use_files(const FileRequest* request, const std::function<void(Files&)>& visit);
  // In a replay.
  void repeat(const FileRequest& request);
  // These need it held.
  bool is_open() const { return process != nullptr && !news.status; }
  void add_output(std::string_view out, std::string_view err);
  void add_charge(int64_t fuel);

  std::string name;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  std::string cwd;
  int line = 0;
  std::string input;
  uint64_t number = 0;  // in a recorded run
  bool resumed = false;
  std::shared_ptr<Mailbox> mailbox;
  RunningScript* run = nullptr;

  // The mailbox guards the rest.
  Process* process = nullptr;  // until the task stops waiting
  CallNews news;
  std::function<void()> when_drained;
  CallTotals credit;  // a resumed call begins again, and this much of what it says has been said before
};

}  // namespace fuelsh
