#include "builtins/git/store/trees.h"

#include "runtime/base/recursion.h"

namespace fuelsh::git {

TreeReader::TreeReader(Objects& objects, const Id& id)
    : data_(id ? objects.read(id, Type::Tree) : Bytes()), rest_(data_) {}

bool TreeReader::next() {
  version = {};
  if (rest_.empty()) return false;
  const std::optional<uint32_t> mode = parse_octal(take_until(rest_, ' '));
  name = take_until(rest_, '\0');
  if (rest_.size() < Id::kSize) die("too-short tree object");
  if (!mode) die("malformed mode in tree entry");
  if (name.empty()) die("empty filename in tree entry");
  version = {canonical_mode(*mode), Id::from_raw(rest_)};
  rest_.remove_prefix(Id::kSize);
  return true;
}

int TreeReader::compare(const TreeReader& other) const {
  if (!version || !other.version) return version ? -1 : 1;
  const size_t common = std::min(name.size(), other.name.size());
  if (const int order = name.substr(0, common).compare(other.name.substr(0, common)); order != 0) return order;
  const auto after = [common](const TreeReader& entry) {
    return common < entry.name.size()  ? static_cast<unsigned char>(entry.name[common])
           : entry.version.is_folder() ? '/'
                                       : 0;
  };
  return after(*this) - after(other);
}

Version find_in_tree(Objects& objects, const Id& tree, View path) {
  Version found{kFolderMode, tree};
  while (!path.empty()) {
    if (!found.is_folder()) return {};
    const View name = take_until(path, '/');
    TreeReader entry(objects, found.id);
    while (entry.next() && entry.name != name) continue;
    found = entry.version;
  }
  return found;
}

void walk_tree(Objects& objects, const Id& tree, View folder, FunctionRef<bool(View path, const Version&)> visit) {
  for (TreeReader entry(objects, tree); entry.next();) {
    const String path = join_path(folder, entry.name);
    if (visit(path, entry.version) && entry.version.is_folder())
      descend([&] { walk_tree(objects, entry.version.id, path, visit); });
  }
}

}  // namespace fuelsh::git
