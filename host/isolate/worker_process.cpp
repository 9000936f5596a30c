#include "host/isolate/worker_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "host/batch/job.h"
#include "runtime/base/memory.h"

namespace fuelsh {
namespace {

// Each message is its size and then its bytes. The worker's first says why it could not be confined, or is empty.
using Size = uint64_t;

constexpr int kPipeBytes = 256 << 10;
constexpr int kCannotGoOn = 70;
constexpr int kOutOfMemory = 71;
constexpr std::string_view kPipe = "a worker's pipe";

Size size_at(std::string_view bytes) {
  Size size = 0;
  std::memcpy(&size, bytes.data(), sizeof size);
  return size;
}

// The worker's end of the pipes.
class Channel {
 public:
  Channel(int requests, int replies) : requests_(requests), replies_(replies) {}

  Size next_size() {
    while (buffer_.size() - at_ < sizeof(Size)) fill();
    return size_at(std::string_view(buffer_).substr(std::exchange(at_, at_ + sizeof(Size))));
  }

  // With nowhere to put them, the bytes are dropped.
  void take(Size size, std::string* into) {
    if (into != nullptr) into->reserve(size);
    for (size_t count = 0; size > 0; size -= count, at_ += count) {
      if (at_ == buffer_.size()) fill();
      count = std::min<Size>(size, buffer_.size() - at_);
      if (into != nullptr) into->append(buffer_, at_, count);
    }
  }

  void reply(FunctionRef<void(std::string& out)> append) {
    append(reply_.append(sizeof(Size), '\0'));
    const Size size = reply_.size() - sizeof(Size);
    std::memcpy(reply_.data(), &size, sizeof size);
    write_fully(replies_, reply_, kPipe);
    recycle(reply_);
  }

 private:
  void fill() {
    buffer_.erase(0, std::exchange(at_, 0));
    if (!read_more(requests_, buffer_, kPipe)) _exit(0);
  }

  int requests_;
  int replies_;
  std::string buffer_;
  size_t at_ = 0;
  std::string reply_;
};

void close_between(unsigned first, unsigned last) {
  if (first > last || syscall(SYS_close_range, first, last, 0) == 0) return;
  // Kernels before 5.9 lack the call.
  const auto end = std::min<long>(sysconf(_SC_OPEN_MAX), long{last} + 1);
  for (long fd = first; fd < end; ++fd) close(static_cast<int>(fd));
}

void close_all_but(std::vector<int> kept) {
  std::ranges::sort(kept);
  unsigned first = 0;
  for (const int fd : kept) {
    if (fd < 0) continue;
    if (fd > 0) close_between(first, static_cast<unsigned>(fd) - 1);
    first = static_cast<unsigned>(fd) + 1;
  }
  close_between(first, INT32_MAX);
}

void become_worker(pid_t parent, const WorkerOptions& options, int requests, int replies) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(kCannotGoOn);
  // Ctrl-C is for the parent, which must not first report that a job died of it.
  setpgid(0, 0);
  // When the machine is out of memory, better a worker than its parent.
  if (const OwnedFile score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)); score.fd >= 0)
    std::ignore = write(score.fd, "1000", 4);

  std::vector<int> kept = options.descriptors;
  kept.insert(kept.end(), {requests, replies});
  const Confinement* const confinement = options.confinement;
  if (confinement != nullptr) kept.push_back(confinement->descriptor());
  close_all_but(std::move(kept));
  // So that what a library prints goes nowhere, and not to the next file that is opened.
  int filler = 0;
  while ((filler = open("/dev/null", O_RDWR)) >= 0 && filler < STDERR_FILENO) {
  }
  if (filler > STDERR_FILENO) close(filler);
  if (confinement != nullptr) confinement->enter();
}

[[noreturn]] void answer_requests(pid_t parent, const WorkerOptions& options, int requests, int replies,
                                  std::atomic<uint64_t>& next_to_claim) {
  try {
    Channel channel(requests, replies);
    channel.reply([&](std::string& refusal) {
      try {
        become_worker(parent, options, requests, replies);
      } catch (const Error& error) {
        refusal += error.what();
        close(requests);  // so that it never serves unconfined
      }
    });
    for (uint64_t number = 0;; ++number) {
      const Size size = channel.next_size();
      uint64_t expected = number;
      const bool claimed = next_to_claim.compare_exchange_strong(expected, number + 1);
      std::string request;
      channel.take(size, claimed ? &request : nullptr);
      if (claimed) channel.reply([&](std::string& out) { options.answer(std::move(request), out); });
    }
  } catch (const std::bad_alloc&) {
    _exit(kOutOfMemory);
  } catch (...) {
    _exit(kCannotGoOn);
  }
}

// Gives the worker's end, and leaves the parent's in `own`.
int make_pipe(int& own, bool parent_reads) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_to("start", "a worker process");
  own = ends[parent_reads ? 0 : 1];
  fcntl(own, F_SETPIPE_SZ, kPipeBytes);
  fcntl(own, F_SETFL, O_NONBLOCK);
  return ends[parent_reads ? 1 : 0];
}

std::string describe_ending(int status) {
  if (WIFSIGNALED(status))
    return "was ended by signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) + ")";
  if (WEXITSTATUS(status) == kOutOfMemory) return "ran out of the host's memory";
  return "exited with status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

void load_allocator() {
  const Unmetered unmetered;
  const String large(64 << 10, ' ');
}

WorkerProcess::WorkerProcess(const WorkerOptions& options)
    : longest_reply_(options.confinement != nullptr ? options.confinement->memory() : kNoLimit) {
  try {
    start(options);
    await_greeting();
  } catch (...) {
    release();
    throw;
  }
}

WorkerProcess::~WorkerProcess() { release(); }

void WorkerProcess::start(const WorkerOptions& options) {
  std::signal(SIGCHLD, SIG_DFL);  // if it came ignored, there would be no status to wait for
  const OwnedFile requests(make_pipe(requests_, false));
  const OwnedFile replies(make_pipe(replies_, true));
  void* const page = mmap(nullptr, sizeof *next_to_claim_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) fail_to("start", "a worker process");
  next_to_claim_ = new (page) std::atomic<uint64_t>(0);
  const pid_t parent = getpid();
  if ((pid_ = fork()) < 0) fail_to("start", "a worker process");
  if (pid_ == 0) answer_requests(parent, options, requests.fd, replies.fd, *next_to_claim_);
  madvise(page, sizeof *next_to_claim_, MADV_DONTFORK);  // it is not for the next worker
}

void WorkerProcess::await_greeting() {
  while (inbox_.size() < sizeof(Size) || inbox_.size() - sizeof(Size) < size_at(inbox_)) {
    if (!read_more(replies_, inbox_, kPipe)) return inbox_.clear();  // it was killed, as `receive` will find
  }
  if (size_at(inbox_) > 0) throw Error("cannot confine a worker process: " + inbox_.substr(sizeof(Size)));
  inbox_.clear();
}

void WorkerProcess::send(std::initializer_list<std::string_view> parts) {
  Size size = 0;
  for (const std::string_view part : parts) size += part.size();
  if (flushed_ > outbox_.size() / 2) outbox_.erase(0, std::exchange(flushed_, 0));
  outbox_.reserve(outbox_.size() + sizeof size + size);  // so that a request is queued whole or not at all
  outbox_.append(reinterpret_cast<const char*>(&size), sizeof size);
  for (const std::string_view part : parts) outbox_ += part;
  ++sent_;
  ++unanswered_;
}

void WorkerProcess::flush() {
  if (unsent_bytes() == 0) return;
  const ssize_t count = write(requests_, outbox_.data() + flushed_, unsent_bytes());
  if (count >= 0) flushed_ += static_cast<size_t>(count);
  else if (errno != EAGAIN && errno != EINTR) flushed_ = outbox_.size();  // it is dead, as `receive` will find
  if (unsent_bytes() > 0) return;
  recycle(outbox_);
  flushed_ = 0;
}

size_t WorkerProcess::receive(FunctionRef<void(std::string_view reply)> visit) {
  char block[64 << 10];
  size_t total = 0;
  for (ssize_t count = sizeof block; count == sizeof block && total < kPipeBytes && ending_.empty();) {
    if ((count = read(replies_, block, sizeof block)) == 0) bury();
    if (count <= 0) break;
    total += static_cast<size_t>(count);
    if (deaf_) continue;
    inbox_.append(block, static_cast<size_t>(count));
    show_replies(visit);
  }
  return total;
}

void WorkerProcess::show_replies(FunctionRef<void(std::string_view reply)> visit) {
  const auto give_up = [&](std::string_view why) {
    deaf_ = true;
    recycle(inbox_);
    kill(why);
  };
  std::string_view rest = inbox_;
  Size size = 0;
  for (; rest.size() >= sizeof size; rest.remove_prefix(sizeof size + std::exchange(size, 0))) {
    size = size_at(rest);
    if (unanswered_ == 0 || size > std::min<Size>(longest_reply_, inbox_.max_size() / 2))
      return give_up("sent nonsense");
    if (rest.size() - sizeof size < size) break;
    --unanswered_;
    visit(rest.substr(sizeof size, size));
  }
  if (rest.empty()) return recycle(inbox_);
  inbox_.erase(0, inbox_.size() - rest.size());
  try {
    if (inbox_.capacity() < size + kPipeBytes / 2) inbox_.reserve(size + kPipeBytes);
  } catch (const std::bad_alloc&) {
    give_up("sent more than the host has memory for");
  }
}

size_t WorkerProcess::take_back() {
  const uint64_t unstarted = std::min(sent_ - std::min(next_to_claim_->exchange(sent_), sent_), unanswered_);
  unanswered_ -= unstarted;
  return unstarted;
}

void WorkerProcess::kill(std::string_view why) {
  if (pid_ <= 0) return;
  if (why_killed_.empty()) why_killed_ = why;
  ::kill(pid_, SIGKILL);
}

void WorkerProcess::bury() {
  int status = 0;
  kill({});  // it may only have closed its pipe
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  ending_ = why_killed_.empty() ? describe_ending(status) : why_killed_;
}

void WorkerProcess::release() {
  if (pid_ > 0) bury();
  for (const int fd : {requests_, replies_}) {
    if (fd >= 0) close(fd);
  }
  if (next_to_claim_ != nullptr) munmap(next_to_claim_, sizeof *next_to_claim_);
}

}  // namespace fuelsh
