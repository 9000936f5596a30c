// A sandbox's files as a pax archive.
#include "builtins/archive/tar_format.h"
#include "host/agents/file_view.h"
#include "host/api/within_limits.h"

namespace fuelsh {
namespace {

constexpr uint64_t kMemoryToExport = 1 << 30;

class ExportSink final : public Stream {
 public:
  explicit ExportSink(const std::function<void(std::string_view)>& write) : write_(write) {}

 private:
  Errno write_all(std::string_view text) override {
    write_(text);
    return Errno::Ok;
  }

  const std::function<void(std::string_view)>& write_;
};

// A container has its own devices, and could not run our commands' files: unpacked over it, they would hide its own.
bool is_exported(std::string_view path, const FileView& file) {
  if (file.stat().type == FileType::Device) return false;
  if (path.starts_with("/dev/") && file.stat().owner == 0) return false;
  const Inode* inode = file.loaded();
  return inode == nullptr || !inode->data.view().starts_with(kUtilityMark);
}

class TarExport {
 public:
  explicit TarExport(const std::function<void(std::string_view)>& write) : out_(make<ExportSink>(write)) {}

  void write(const FileView& top, const String& root) {
    enter(top, root);
    while (!waiting_.empty()) {
      const FileView::Entry next = std::move(waiting_.back());
      waiting_.pop_back();
      if (!is_exported(next.name, next.file)) continue;
      const String path = next.file.stat().is_directory() ? next.name + '/' : next.name;
      add(path.substr(root.size()), next.file);
      if (next.file.stat().is_directory()) enter(next.file, path);
    }
    tar_.finish(1);
    out_.flush();
  }

 private:
  void enter(const FileView& folder, const String& path) {
    const Vector<FileView::Entry> entries = folder.entries();
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry)
      waiting_.push_back({path + entry->name, entry->file});
  }

  void add(const String& name, const FileView& file) {
    const Stat& stat = file.stat();
    TarMember member{.name = name, .mode = stat.mode, .owner = stat.owner, .group = stat.group};
    member.modified.seconds = Moment::at(stat.modified).seconds;
    if (stat.is_directory()) {
      member.type = TarMember::kDirectory;
    } else if (stat.links > 1 && !first_names_.try_emplace(stat.inode, name).second) {
      member.type = TarMember::kHardLink;
      member.link = first_names_[stat.inode];
    } else if (stat.is_symlink()) {
      member.type = TarMember::kSymlink;
      member.link = file.contents().view();
    } else if (stat.is_regular()) {
      member.size = static_cast<int64_t>(stat.size);
    } else {
      member.type = TarMember::kFifo;
    }
    Reader contents(member.size > 0 ? file.open() : stream_of({}));
    if (!tar_.add(member, &contents)) throw Error("cannot export " + std::string(name) + ": it shrank as it was read");
  }

  Writer out_;
  TarWriter tar_{out_, TarFormat::Pax, 0};
  Vector<FileView::Entry> waiting_;  // each named by its whole path
  Map<InodeNumber, String> first_names_;
};

}  // namespace

void Sandbox::export_tar(const std::function<void(std::string_view piece)>& write, std::string_view root) const {
  const Tree& tree = idle_tree(*this);
  const TrapKind trapped = on_own_meter(kNoLimit, kMemoryToExport, [&] {
    const String path = absolute_folder(*this, root);
    const std::optional<FileView> top = FileView::folder_at(tree, path);
    if (top) TarExport(write).write(*top, path);
    else require(Errno::NotDirectory, "export", root);
  });
  if (trapped != TrapKind::None) throw Error("the folders are too many or too deep to export");
}

std::string Sandbox::export_tar(std::string_view root) const {
  std::string tar;
  const auto keep = [&](std::string_view piece) {
    if (tar.size() + piece.size() > kMemoryToExport)
      throw Error("the tar would pass 1 GiB; export it in pieces, or choose a smaller folder");
    tar += piece;
  };
  export_tar(keep, root);
  return tar;
}

}  // namespace fuelsh
