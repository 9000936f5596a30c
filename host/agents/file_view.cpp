#include "host/agents/file_view.h"

#include <algorithm>

namespace fuelsh {
namespace {

class ViewedHostFile final : public Stream {
 public:
  ViewedHostFile(std::unique_ptr<HostFile> file, String path) : file_(std::move(file)), path_(std::move(path)) {}

  void unread(const Bytes& rest) override { offset_ -= rest.size(); }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds /*deadline*/) override {
    Bytes block;
    most = std::min(most, kChunk);
    const Result<size_t> count = file_->read_at(offset_, block.extend(most), most);
    require(count.error(), "read the mounted", path_);
    offset_ += *count;
    return block.slice(0, *count);
  }

  std::unique_ptr<HostFile> file_;
  String path_;
  uint64_t offset_ = 0;
};

}  // namespace

std::optional<FileView> FileView::folder_at(const Tree& tree, std::string_view path) {
  FileView folder(tree, Tree::kRoot);
  for (size_t start = 1, end = 0; start < path.size(); start = end + 1) {
    end = std::min(path.find('/', start), path.size());
    const std::string_view name = path.substr(start, end - start);
    const Vector<Entry> entries = folder.entries();
    const auto entry = std::ranges::find_if(entries, [&](const Entry& each) { return each.name == name; });
    if (entry == entries.end() || !entry->file.stat().is_directory()) return std::nullopt;
    folder = entry->file;
  }
  return folder;
}

bool FileView::same_on_host(const FileView& other) const {
  const auto is_hosts = [](const FileView& file) {
    if (file.inode_ == nullptr) return !file.stat_.is_symlink();
    return file.inode_->mount != nullptr && (file.inode_->unloaded || file.inode_->read_only());
  };
  return is_hosts(*this) && is_hosts(other) && &mount() == &other.mount() && host_path() == other.host_path();
}

Vector<FileView::Entry> FileView::entries() const {
  Vector<Entry> all;
  if (const Inode* folder = loaded()) {
    charge(price::kPathStep * std::ssize(folder->entries));
    all.reserve(folder->entries.size());
    for (const auto& [name, number] : folder->entries) all.push_back({name, FileView(*tree_, number)});
    return all;
  }
  const String path = host_path();
  const Errno error = mount().list(path, [&](std::string_view name, const Stat& stat, std::string_view target) {
    charge(price::kHostCall);
    all.push_back({String(name), FileView(mount(), join_path(path == "." ? "" : path, name), stat, target)});
  });
  require(error, "list the mounted", path);
  return all;
}

Bytes FileView::contents() const {
  if (const Inode* file = loaded()) return Bytes::borrow(file->data);
  return stat_.is_symlink() ? target_ : Reader(open()).all();
}

Ref<Stream> FileView::open() const {
  if (loaded() != nullptr) return stream_of(contents());
  const String path = host_path();
  Result<std::unique_ptr<HostFile>> file = mount().open(path, HostAccess::Read);
  require(file.error(), "read the mounted", path);
  return make<ViewedHostFile>(std::move(*file), path);
}

const Tree& idle_tree(const Sandbox& sandbox) {
  const SandboxCore& core = Internals::core(sandbox);
  core.require_idle();
  return core.guest->kernel.tree;
}

String absolute_folder(const Sandbox& sandbox, std::string_view root) {
  const std::string_view cwd = Internals::core(sandbox).guest->shell.state.directory.view();
  const String path = normalize_path(root.starts_with('/') ? String(root) : join_path(cwd, root));
  return path == "/" ? path : path + '/';
}

}  // namespace fuelsh
