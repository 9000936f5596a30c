// A FileSource, as a mount. Each answer is kept in the host's memory for as long as the mount lives, and lent.
//
// The file system's operations are atomic, so a script that wants an answer stalls its whole run. That costs no fuel
// and lets no other task go first: a result is the same whether the answer was there, came at once, or took a minute.
#include "host/agents/file_source.h"

#include <algorithm>
#include <unordered_map>

#include "host/api/running_script.h"
#include "runtime/process/image.h"

namespace fuelsh {
namespace {

// One question, shared by all who want its answer. Only the waiting changes once it is settled.
class SourceAnswer {
 public:
  SourceAnswer(std::string_view asked, bool lists, std::optional<uint64_t> size)
      : path(asked), is_listing(lists), listed_size(size) {}

  template <class F>
  void settle(F&& fill) {
    std::unique_lock lock(mutex_);
    if (settled_) return;
    fill();
    settled_ = true;
    const std::vector<std::shared_ptr<Mailbox>> runs = std::move(waiting_);
    lock.unlock();
    arrived_.notify_all();
    for (const std::shared_ptr<Mailbox>& run : runs) run->post([] {});
  }
  void fail(std::string_view message) {
    settle([&] { failure = message; });
  }
  bool is_settled() {
    const std::lock_guard lock(mutex_);
    return settled_;
  }

  void await(RunningScript* run) {
    std::unique_lock lock(mutex_);
    if (settled_) return;
    if (run != nullptr) waiting_.push_back(run->mailbox());
    while (!settled_ && run != nullptr) {
      lock.unlock();
      run->scheduler().stall();
      lock.lock();
    }
#ifdef __EMSCRIPTEN__
    if (!settled_) throw Error("the file source has not answered yet for '" + path + "'");
#else
    arrived_.wait(lock, [&] { return settled_; });
#endif
  }

  const std::string path;
  const bool is_listing;
  const std::optional<uint64_t> listed_size;
  std::vector<SourceEntry> entries;  // in name order
  std::string contents;
  std::optional<std::string> failure;

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::shared_ptr<Mailbox>> waiting_;
  bool settled_ = false;
};

// Empty if it is sound. `previous` comes just before it in name order.
std::string_view fault_of_entry(const SourceEntry& entry, const SourceEntry* previous) {
  using Type = FileInfo::Type;
  const std::string& name = entry.name;
  if (name.empty() || name == "." || name == ".." || name.size() > Files::kLongestName || contains(name, '/') ||
      contains(name, '\0'))
    return "is not a file's name";
  if (previous != nullptr && previous->name == name) return "is listed twice";
  if (entry.type != Type::File && entry.type != Type::Directory && entry.type != Type::Symlink)
    return "is not a file, a folder or a link";
  if (entry.attributes.mode.value_or(0) > 07777) return "has more than permission bits in its mode";
  if (entry.size > static_cast<uint64_t>(Meter::kUnlimited)) return "is too large";
  const std::string& target = entry.target;
  if (entry.type == Type::Symlink && (target.empty() || target.size() > Files::kLongestPath || contains(target, '\0')))
    return "is a link without a usable target";
  return "";
}

Stat stat_of_entry(const SourceEntry& entry) {
  const auto type = static_cast<FileType>(entry.type);
  const uint32_t usual_mode = type == FileType::Regular ? 0644 : type == FileType::Directory ? 0755 : 0777;
  return {.type = type,
          .mode = entry.attributes.mode.value_or(usual_mode),
          .size = type == FileType::Symlink ? entry.target.size() : entry.size,
          .modified = entry.attributes.modified_ns.value_or(kDefaultEpoch)};
}

class SourceFile final : public HostFile {
 public:
  explicit SourceFile(std::string_view contents) : contents_(contents) {}

  Result<size_t> read_at(uint64_t offset, char* into, size_t count) override {
    return offset < contents_.size() ? contents_.copy(into, count, static_cast<size_t>(offset)) : 0;
  }
  Errno write_at(uint64_t /*offset*/, std::string_view /*bytes*/) override { return Errno::ReadOnly; }
  Errno resize(uint64_t /*size*/) override { return Errno::ReadOnly; }
  Result<uint64_t> size() override { return uint64_t{contents_.size()}; }
  std::optional<std::string_view> lend() const override { return contents_; }

 private:
  std::string_view contents_;
};

}  // namespace

std::unique_ptr<HostFile> lent_file(std::string_view contents) { return std::make_unique<SourceFile>(contents); }

class FetchHandle {
 public:
  explicit FetchHandle(std::shared_ptr<SourceAnswer> wanted) : answer(std::move(wanted)) {}
  ~FetchHandle() { answer->fail("the host dropped the fetch without an answer"); }
  FetchHandle(const FetchHandle&) = delete;
  FetchHandle& operator=(const FetchHandle&) = delete;

  const std::shared_ptr<SourceAnswer> answer;
};

class SourceMount final : public Mount {
 public:
  SourceMount(std::shared_ptr<FileSource> source, MountMode how) : Mount(how), source_(std::move(source)) {}

  Errno list(std::string_view path, Visitor visit) const override {
    for (const SourceEntry& entry : fetch(path, true).entries) visit(entry.name, stat_of_entry(entry), entry.target);
    return Errno::Ok;
  }
  Result<std::unique_ptr<HostFile>> open(std::string_view path, HostAccess /*access*/) const override {
    return lent_file(fetch(path, false).contents);
  }

  Errno create(std::string_view, FileType, uint32_t, std::string_view) const override { return Errno::ReadOnly; }
  Errno remove(std::string_view, FileType) const override { return Errno::ReadOnly; }
  Errno rename(std::string_view, std::string_view) const override { return Errno::ReadOnly; }
  Errno set_mode(std::string_view, uint32_t) const override { return Errno::ReadOnly; }
  Errno set_times(std::string_view, std::optional<Nanoseconds>, std::optional<Nanoseconds>) const override {
    return Errno::ReadOnly;
  }

 private:
  using Answers = std::unordered_map<std::string, std::shared_ptr<SourceAnswer>>;

  // A failure ends the run: a glob or `test -f` has no way to report one, and would only find nothing.
  const SourceAnswer& fetch(std::string_view path, bool lists) const {
    RunningScript* const run = RunningScript::of_caller();
    const auto on_host = [&](FunctionRef<void()> work) { return run != nullptr ? run->call_host(work) : work(); };
    bool is_new = false;
    const std::shared_ptr<SourceAnswer> answer = claim(path == "." ? "" : path, lists, is_new);
    if (is_new) on_host([&] { ask(answer); });
    answer->await(run);
    if (answer->failure) {
      on_host([&] {
        throw Error(std::string("the file source could not ") + (lists ? "list '" : "read '") + answer->path +
                    "': " + *answer->failure);
      });
    }
    return *answer;
  }

  std::shared_ptr<SourceAnswer> claim(std::string_view path, bool lists, bool& is_new) const {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<SourceAnswer>& answer = (lists ? listings_ : files_)[std::string(path)];
    is_new = !answer || (answer->is_settled() && answer->failure);
    if (is_new) answer = std::make_shared<SourceAnswer>(path, lists, lists ? std::nullopt : listed_size(path));
    return answer;
  }

  // A sandbox from a snapshot may read a file whose folder this process has not listed.
  std::optional<uint64_t> listed_size(std::string_view path) const {
    const size_t slash = path.rfind('/');
    const auto folder = listings_.find(std::string(path.substr(0, slash == kNowhere ? 0 : slash)));
    if (folder == listings_.end() || !folder->second || !folder->second->is_settled()) return std::nullopt;
    const std::vector<SourceEntry>& entries = folder->second->entries;
    const std::string name(path.substr(slash + 1));
    const auto entry = std::ranges::lower_bound(entries, name, {}, &SourceEntry::name);
    return entry != entries.end() && entry->name == name ? std::optional(entry->size) : std::nullopt;
  }

  void ask(const std::shared_ptr<SourceAnswer>& answer) const {
    const Fetch question(std::make_shared<FetchHandle>(answer));
    try {
      if (answer->is_listing) source_->list(question);
      else source_->read(question);
    } catch (const std::exception& error) {
      answer->fail(error.what());
    }
  }

  std::shared_ptr<FileSource> source_;
  mutable std::mutex mutex_;
  mutable Answers listings_;
  mutable Answers files_;
};

bool is_file_source(const Mount& mount) { return dynamic_cast<const SourceMount*>(&mount) != nullptr; }

HostFolder::HostFolder(std::shared_ptr<FileSource> source, Access access) {
  if (!source) throw Error("the file source is null");
  if (access == Access::ReadWrite) throw Error("a file source cannot be written to; mount it as an overlay");
  mount_ = std::make_shared<SourceMount>(std::move(source),
                                         access == Access::Overlay ? MountMode::Overlay : MountMode::ReadOnly);
}

const std::string& Fetch::path() const { return handle_->answer->path; }
void Fetch::fail(std::string_view message) { handle_->answer->fail(message); }

void Fetch::give_entries(std::vector<SourceEntry> entries) {
  SourceAnswer& answer = *handle_->answer;
  if (!answer.is_listing) return fail("it gave entries for a file");
  std::ranges::sort(entries, {}, &SourceEntry::name);
  const SourceEntry* previous = nullptr;
  for (const SourceEntry& entry : entries) {
    if (const std::string_view fault = fault_of_entry(entry, std::exchange(previous, &entry)); !fault.empty())
      return fail("'" + entry.name.substr(0, std::min(entry.name.find('\0'), Files::kLongestName)) + "' " +
                  std::string(fault));
  }
  answer.settle([&] { answer.entries = std::move(entries); });
}

void Fetch::give_contents(std::string contents) {
  SourceAnswer& answer = *handle_->answer;
  if (answer.is_listing) return fail("it gave contents for a folder");
  if (const uint64_t listed = answer.listed_size.value_or(contents.size()); listed != contents.size())
    return fail("it gave " + std::to_string(contents.size()) + " bytes, and had listed " + std::to_string(listed));
  answer.settle([&] { answer.contents = std::move(contents); });
}

}  // namespace fuelsh
