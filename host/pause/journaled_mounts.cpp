// Reading the host's folders through a journal. A replay reads nothing from them, so they may have changed since.
#include <algorithm>

#include "host/agents/file_source.h"
#include "host/api/running_script.h"
#include "host/pause/journal.h"
#include "runtime/vfs/mount_survey.h"

namespace fuelsh {
namespace {

struct ListedFile {
  static void fields(auto& io, auto& self) {
    auto& about = self.stat;
    io(self.name, self.link_target, about.type, about.mode, about.size, about.modified);
  }
  // The name becomes part of a path on the host.
  bool is_sound() const {
    return !name.empty() && name.size() <= Files::kLongestName && name != "." && name != ".." && !contains(name, '/') &&
           !contains(name, '\0') && !contains(link_target, '\0') && stat.type <= FileType::Device &&
           stat.mode <= 07777 && stat.size <= INT64_MAX;
  }

  std::string name;
  Stat stat;
  std::string link_target;
};

template <class T>
struct MountAnswer {
  static void fields(auto& io, auto& self) { io(self.error, self.value); }
  void check(Journal& journal) const { journal.expect(error <= Errno::TimedOut, "it has an unknown error"); }

  Errno error = Errno::Ok;
  T value{};
};

// Only the answers are kept, in the order of the questions.
struct SurveyAnswers {
  static void fields(auto& io, auto& self) {
    for (MountSurvey::Folder& folder : self.survey.folders) {
      io(folder.answered, folder.holds_others, folder.mode);
      if (self.survey.question != MountSurvey::Question::Stats) continue;
      for (MountSurvey::Sighting& seen : folder.names) io(seen.found, seen.type, seen.mode, seen.size, seen.modified);
    }
  }

  const MountSurvey& survey;
};

// One that was opened in a replay is really opened when something new is first read from it.
class JournaledFile final : public HostFile {
 public:
  JournaledFile(SandboxCore& core, const Mount& mount, std::string_view path, std::unique_ptr<HostFile> real)
      : core_(core), mount_(mount), path_(path), real_(std::move(real)) {}

  Result<size_t> read_at(uint64_t offset, char* into, size_t count) override {
    Journal* journal = core_.current != nullptr ? core_.current->journal() : nullptr;
    if (journal == nullptr) return really_read(offset, into, count);
    MountAnswer<std::string_view> read;
    const bool live = journal->run_errand({Event::MountedRead, path_, offset}, read, [&] {
      const Result<size_t> got = really_read(offset, into, count);
      read = {got.error(), {into, *got}};
    });
    read.check(*journal);
    journal->expect(read.value.size() <= count, "a read is longer than was asked");
    if (failed(read.error)) return read.error;
    if (!live) read.value.copy(into, count);
    return read.value.size();
  }
  // The rest are for mounts that write through, which a recorded run cannot have.
  Errno write_at(uint64_t /*offset*/, std::string_view /*bytes*/) override { return Errno::ReadOnly; }
  Errno resize(uint64_t /*size*/) override { return Errno::ReadOnly; }
  Result<uint64_t> size() override { return Errno::ReadOnly; }

 private:
  Result<size_t> really_read(uint64_t offset, char* into, size_t count) {
    if (!real_) {
      Result<std::unique_ptr<HostFile>> opened = mount_.open(path_, HostAccess::Read);
      if (!opened) return opened.error();
      real_ = std::move(*opened);
    }
    return real_->read_at(offset, into, count);
  }

  SandboxCore& core_;
  const Mount& mount_;
  std::string path_;
  std::unique_ptr<HostFile> real_;
};

}  // namespace

bool Journal::is_outside(const Mount& mount) const {
  return std::ranges::any_of(core_.options.mounts, [&](const SandboxOptions::MountPoint& point) {
    return &Internals::mount(point.folder) == &mount;
  });
}

Errno Journal::list(const Mount& mount, std::string_view path, Mount::Visitor visit) {
  if (!is_outside(mount)) return mount.list(path, visit);
  MountAnswer<std::vector<ListedFile>> listing;
  run_errand({Event::MountedFolder, path, digest_of(path)}, listing, [&] {
    listing.error = mount.list(path, [&](std::string_view name, const Stat& stat, std::string_view target) {
      listing.value.push_back({std::string(name), stat, std::string(target)});
    });
  });
  listing.check(*this);
  for (const ListedFile& file : listing.value) {
    expect(file.is_sound(), "a mounted folder has an impossible entry");
    visit(file.name, file.stat, file.link_target);
  }
  return listing.error;
}

void Journal::survey(const Mount& mount, const MountSurvey& survey) {
  if (!is_outside(mount)) return mount.survey(survey);
  std::string asked = packed(survey.question);
  for (const MountSurvey::Folder& folder : survey.folders) {
    Packer{asked}(folder.path, folder.names.size());
    for (const MountSurvey::Sighting& expected : folder.names) Packer{asked}(expected.name);
  }
  SurveyAnswers answers{survey};
  run_errand({Event::MountedFolder, survey.folders.front().path, digest_of(asked)}, answers,
             [&] { mount.survey(survey); });
  for (const MountSurvey::Folder& folder : survey.folders) {
    for (const MountSurvey::Sighting& seen : folder.names)
      expect(seen.type <= FileType::Device, "a mounted folder has an impossible entry");
  }
}

Result<std::unique_ptr<HostFile>> Journal::open(const Mount& mount, std::string_view path, HostAccess access) {
  if (!is_outside(mount)) return mount.open(path, access);
  const std::pair<const Mount*, std::string> key(&mount, path);
  if (const auto lent = lent_files_.find(key); lent != lent_files_.end()) return lent_file(lent->second);
  MountAnswer<std::optional<std::string_view>> opening;  // with the contents, if the mount lends them
  std::unique_ptr<HostFile> real;
  const bool live = run_errand({Event::MountedFile, path, digest_of(path)}, opening, [&] {
    Result<std::unique_ptr<HostFile>> opened = mount.open(path, access);
    opening.error = opened.error();
    real = std::move(*opened);
    if (real) opening.value = real->lend();
  });
  opening.check(*this);
  if (failed(opening.error)) return opening.error;
  if (opening.value) {
    if (!core_.replayed_files) core_.replayed_files = std::make_shared<std::deque<std::string>>();
    const std::string_view contents = live ? *opening.value : core_.replayed_files->emplace_back(*opening.value);
    return lent_file(lent_files_[key] = contents);
  }
  return std::unique_ptr<HostFile>(std::make_unique<JournaledFile>(core_, mount, path, std::move(real)));
}

}  // namespace fuelsh
