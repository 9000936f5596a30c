// What all the processes of one sandbox share: its "kernel".
#pragma once

#include "runtime/io/file_stream.h"
#include "runtime/io/pipe.h"
#include "runtime/process/proc_files.h"
#include "runtime/process/registry.h"

namespace fuelsh {

class Host;
class Network;
struct ShellInvocation;

// How `bash` and scripts reach the VM, which lies above the runtime.
class ShellLauncher {
 public:
  virtual Status launch(Process& process, const ShellInvocation& invocation) = 0;

 protected:
  ~ShellLauncher() = default;
};

// Something real that a script asked for and fuelsh lacks.
struct Unsupported {
  int line = 0;
  String command;
  String what;
};

struct Identity {
  String user = "user";
  String host = "sandbox";
};

enum class ShellKind : uint8_t { Bash, Dash };

// What the `history` builtin keeps.
struct History {
  Vector<Value> lines;
  size_t saved = 0;
  int64_t first_number = 1;
  bool ends_with_current = false;  // the last line is the command that is running
};

class Kernel {
 public:
  Kernel(Meter& meter, const Registry& commands, const Tree& image, HostClock clock, Nanoseconds epoch, uint64_t seed)
      : registry(commands),
        scheduler(meter, clock, epoch),
        tree(image),
        random(seed),
        last_pid(1000 + static_cast<int>(random.next() % 20000)) {}

  int next_pid() { return last_pid = last_pid < kLargestPid ? last_pid + 1 : 1000; }
  void note_unsupported(std::string_view command, std::string_view what);
  // A search of PATH has failed. That is the script's own doing if the sandbox has such a command.
  void note_not_found(std::string_view command);
  // The pipe behind a FIFO's name.
  Ref<Pipe> fifo(const Inode& inode);

  // State that one part of the system keeps for the sandbox's life, such as a cache or the table of file locks.
  template <class T>
  T& service() {
    static constexpr char kKey = 0;
    for (const Service& entry : services_) {
      if (entry.key == &kKey) return static_cast<T&>(*entry.object);
    }
    services_.push_back({&kKey, make<T>()});
    return static_cast<T&>(*services_.back().object);
  }

  const Registry& registry;
  Scheduler scheduler;
  Tree tree;
  ProcFiles proc{*this};
  Random random;
  int last_pid;
  Identity identity;
  Cow<History> history;
  ShellLauncher* shells = nullptr;
  Host* host = nullptr;
  bool has_hooks = false;              // the host wants to hear of every command
  bool as_linux = false;               // behave as a Debian container does (docs/linux.md)
  ShellKind sh = ShellKind::Bash;      // which shell `sh` is
  bool optimising = true;              // tests turn off every shortcut and cache, which must change only the time
  Network* network = nullptr;          // null when nothing is allowed
  StringMap<Unsupported> unsupported;  // keyed by all three fields, so that a loop lists each once

 private:
  static constexpr int kLargestPid = 4194303;
  struct Service {
    const void* key;
    Ref<Container> object;
  };

  Vector<Service> services_;
  Map<uint64_t, Ref<Pipe>> fifos_;
};

}  // namespace fuelsh
