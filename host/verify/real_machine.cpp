#include "host/verify/real_machine.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "host/cli/host_io.h"

namespace fuelsh::cli {
namespace {

constexpr std::string_view kBubblewrap = "bwrap";

struct PipeEnds {
  PipeEnds() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail_to("make", "a pipe");
    reading.emplace(ends[0]);
    writing.emplace(ends[1]);
  }

  std::optional<OwnedFile> reading;
  std::optional<OwnedFile> writing;
};

// bubblewrap, for as long as this lives.
class Confined {
 public:
  Confined(std::vector<std::string> command, std::initializer_list<int> streams) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int next = 0;
    for (const int fd : streams) posix_spawn_file_actions_adddup2(&actions, fd, next++);
    // musl, and glibc before 2.34, have no action that closes all the rest.
    for (const auto& open_file : std::filesystem::directory_iterator("/proc/self/fd")) {
      if (const int fd = std::stoi(open_file.path().filename()); fd >= next)
        posix_spawn_file_actions_addclose(&actions, fd);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t every;
    sigfillset(&every);
    posix_spawnattr_setsigdefault(&attributes, &every);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    // The namespace's first process then becomes our child when bubblewrap ends, and it ends only after all the rest.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    char* no_variables[] = {nullptr};
    const mode_t own_mask = umask(022);
    const int error = posix_spawnp(&pid_, words[0], &actions, &attributes, words.data(), no_variables);
    umask(own_mask);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT) throw Error("bubblewrap (bwrap) is not on PATH; install it, as with `apt install bubblewrap`");
    if (error != 0) throw Error(std::string("cannot start bubblewrap: ") + std::strerror(error));
  }
  ~Confined() { end(); }
  Confined(const Confined&) = delete;
  Confined& operator=(const Confined&) = delete;

  // Its status, which is 128 + N if signal N ended the script.
  int wait() {
    int status = 0;
    for (int ended = 0, child = 0; (child = waitpid(-1, &ended, 0)) > 0 || errno == EINTR;) {
      if (child == pid_) status = WIFEXITED(ended) ? WEXITSTATUS(ended) : 128 + WTERMSIG(ended);
    }
    pid_ = 0;
    return status;
  }
  void end() {
    if (pid_ != 0 && kill(pid_, SIGKILL) == 0) wait();
  }

 private:
  pid_t pid_ = 0;
};

// Feeds the script and reads it, until its output ends. Gives the kind of the limit that it passed, if it did.
std::string exchange(const RealScript& script, PipeEnds& in, const PipeEnds& out, const PipeEnds& err,
                     Outcome& outcome) {
  using Clock = std::chrono::steady_clock;
  constexpr int kGlance = 20;  // milliseconds
  const Clock::time_point start = Clock::now();
  std::string_view input = script.input;
  fcntl(in.writing->fd, F_SETFL, O_NONBLOCK);
  pollfd streams[] = {{out.reading->fd, POLLIN, 0}, {err.reading->fd, POLLIN, 0}, {in.writing->fd, POLLOUT, 0}};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (static_cast<uint64_t>(std::chrono::nanoseconds(Clock::now() - start).count()) > script.limits.timeout_ns)
      return "timeout";
    if (outcome.out.size() + outcome.err.size() > script.limits.output) return "output";
    if (poll(streams, std::size(streams), kGlance) <= 0) continue;
    for (const auto& [stream, text] : {std::pair(&streams[0], &outcome.out), std::pair(&streams[1], &outcome.err)}) {
      if (stream->revents != 0 && !read_more(stream->fd, *text, "bash's output")) stream->fd = -1;
    }
    if (streams[2].revents == 0) continue;
    const ssize_t taken = write(streams[2].fd, input.data(), input.size());
    input.remove_prefix(taken >= 0 ? static_cast<size_t>(taken) : errno == EPIPE ? input.size() : 0);
    if (!input.empty()) continue;
    streams[2].fd = -1;
    in.writing.reset();
  }
  return "";
}

}  // namespace

void RealMachine::check() {
  std::signal(SIGPIPE, SIG_IGN);
  const FileListing files{{"/", {FileType::Directory, 0755}}, {"/etc", {FileType::Directory, 0755}}};
  const Outcome outcome = RealMachine(files, {}, "/", {}).run({"echo confined"});
  if (outcome.status != 0 || outcome.out != "confined\n")
    throw Error("bubblewrap cannot confine bash here: " + outcome.err.substr(0, outcome.err.find('\n')));
}

RealMachine::RealMachine(const FileListing& files, std::vector<std::string> read_only, std::string cwd, Variables env)
    : read_only_(std::move(read_only)), cwd_(std::move(cwd)), env_(std::move(env)) {
  std::string name = std::filesystem::canonical(std::filesystem::temp_directory_path()) / "fuelsh-verify-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to("make", name);
  folder_ = name;
  root_ = folder_ / "root";
  try {
    show_machine();
    lay_out(files, root_);
  } catch (const std::exception&) {
    remove_folder();
    throw;
  }
}

void RealMachine::show_machine() {
  namespace fs = std::filesystem;
  for (const char* made : {"dev", "proc", "etc"}) fs::create_directories(root_ / made);
  for (const std::string path : {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives"}) {
    if (fs::is_symlink(path)) {
      fs::copy_symlink(path, root_.native() + path);
    } else if (fs::is_directory(path)) {
      fs::create_directory(root_.native() + path);
      shown_.push_back(path);
    }
  }
}

RealMachine::~RealMachine() { remove_folder(); }

void RealMachine::remove_folder() const {
  try {
    list_folder(root_, {});
    std::filesystem::remove_all(folder_);
  } catch (const std::exception& error) {
    cli::note("cannot remove " + folder_.native() + ": " + error.what());
  }
}

std::vector<std::string> RealMachine::command_for(const RealScript& script) const {
  constexpr uint64_t kLeastMemory = uint64_t{2} << 30;  // for each process, of which much is never touched
  std::vector<std::string> words{std::string(kBubblewrap),
                                 "--unshare-all",
                                 "--unshare-user",
                                 "--die-with-parent",
                                 "--new-session",
                                 "--cap-drop",
                                 "ALL",
                                 "--uid",
                                 "1000",
                                 "--gid",
                                 "1000",
                                 "--hostname",
                                 "sandbox",
                                 "--bind",
                                 root_,
                                 "/",
                                 "--chdir",
                                 cwd_};
  if (!belongs_to_machine(cwd_) && !std::filesystem::is_directory(root_.native() + cwd_))
    throw Error("a step removes " + cwd_ + ", where the next would start");
  // bubblewrap would follow a link that an earlier step left in a mount point's place.
  const auto mount = [&](const char* how, const std::string& source, const std::string& path) {
    if (std::filesystem::canonical(root_.native() + path) != root_.native() + path) throw Error("it replaced " + path);
    words.emplace_back(how);
    if (!source.empty()) words.push_back(source);
    words.push_back(path);
  };
  mount("--proc", "", "/proc");
  mount("--dev", "", "/dev");
  for (const std::string& path : shown_) mount("--ro-bind", path, path);
  for (const std::string& path : read_only_) mount("--ro-bind", root_.native() + path, path);
  for (const auto& [name, value] : env_) words.insert(words.end(), {"--setenv", name, value});
  words.insert(
      words.end(),
      {"/usr/bin/prlimit", "--core=0", "--nproc=" + std::to_string(std::max<uint64_t>(script.limits.tasks, 64)),
       "--as=" + std::to_string(std::max(script.limits.memory, kLeastMemory)),
       "--fsize=" + std::to_string(script.limits.memory), "/bin/bash", "-c", "--", std::string(script.text), "bash"});
  words.insert(words.end(), script.args.begin(), script.args.end());
  if (std::ranges::any_of(words, [](const std::string& word) { return word.find('\0') != std::string::npos; }))
    throw Error("bash cannot be given a NUL");
  return words;
}

Outcome RealMachine::run(const RealScript& script) {
  PipeEnds in;
  PipeEnds out;
  PipeEnds err;
  Confined confined(command_for(script),
                    {in.reading->fd, out.writing->fd, (script.merge_output ? out : err).writing->fd});
  in.reading.reset();
  out.writing.reset();
  err.writing.reset();
  Outcome outcome;
  if (std::string passed = exchange(script, in, out, err, outcome); !passed.empty())
    outcome.trap = Trap{std::move(passed)};
  else outcome.status = confined.wait();
  return outcome;
}

}  // namespace fuelsh::cli
