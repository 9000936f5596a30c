#include "runtime/process/proc_files.h"

#include <algorithm>

#include "runtime/process/proc_nodes.h"

namespace fuelsh {
namespace {

// 0 unless the name is a number as /proc writes one.
int number_named(std::string_view name) {
  int64_t number = 0;
  return parse_canonical_integer(name, number) && number > 0 && number <= INT32_MAX ? static_cast<int>(number) : 0;
}

void remove_generated(Tree& tree, InodeNumber directory, const String& name) {
  const InodeNumber number = tree[directory].entries.find(name)->second;
  while (!tree[number].entries.empty()) remove_generated(tree, number, String(tree[number].entries.begin()->first));
  owe(price::kFileOperation);
  tree.detach(directory, name, tree[directory].stat.modified);
  tree.allow_entries(tree.entries_allowed() - 1);
  tree.collect(number);
}

// Files do not know their names.
std::optional<String> search_for_name(const Tree& tree, InodeNumber wanted) {
  for (Vector<InodeNumber> pending{Tree::kRoot}; !pending.empty();) {
    InodeNumber folder = pending.back();
    pending.pop_back();
    for (const auto& [name, number] : tree[folder].entries) {
      charge(price::kItem);
      if (tree[number].stat.is_directory()) pending.push_back(number);
      if (number != wanted) continue;
      String path = '/' + name;
      for (; folder != Tree::kRoot && path.size() <= Files::kLongestPath; folder = tree[folder].parent) {
        charge_bytes(path.size(), price::kCopy);
        path.insert(0, '/' + tree[folder].name);
      }
      return path;
    }
  }
  return std::nullopt;
}

// One look at one inode. Each keeps its path within /proc as its `host_path`.
class ProcVisit {
 public:
  ProcVisit(Kernel& kernel, InodeNumber number, std::string_view name)
      : subject_{kernel}, tree_(kernel.tree), number_(number), name_(name), whole_path_(tree_[number].host_path) {}

  Errno run() {
    if (const int pid = number_named(path_.substr(0, path_.find('/')))) {
      facts_ = find_process_facts(subject_.kernel, pid);
      if (!facts_) return Errno::NotFound;
      SignalTarget* target = subject_.kernel.scheduler.find_process(pid);
      subject_.facts = &*facts_;
      subject_.process = target != nullptr ? &target->process : nullptr;
      path_.remove_prefix(std::min(path_.find('/'), path_.size() - 1) + 1);
      nodes_ = process_nodes();
      // The modes say so too, but only as of the last lookup, and a pid may since have come round to another user.
      if ((path_.starts_with("fd") || path_ == "environ") && !may_look_inside()) return Errno::AccessDenied;
    }
    if (!tree_[number_].stat.is_directory()) return fill_in();
    if (whole_path_.empty() && (name_.empty() || all_digits(name_))) show_processes();
    if (path_ == "fd") show_descriptors();
    else if (!all_digits(name_)) show_nodes();
    return Errno::Ok;
  }

 private:
  Errno fill_in() {
    const auto node = std::ranges::find(nodes_, path_, &ProcNode::path);
    if (node != nodes_.end()) {
      if (node->type == FileType::Symlink && !may_look_inside()) return Errno::AccessDenied;
      set_text(number_, *node);
      return Errno::Ok;
    }
    const Stream* stream =
        subject_.process != nullptr ? subject_.process->descriptors[number_named(base_name(path_))] : nullptr;
    if (stream == nullptr) return Errno::NotFound;
    const Stat stat = stream->stat();
    const std::optional<String> name = stat.inode != 0 ? search_for_name(tree_, stat.inode) : std::nullopt;
    tree_.edit(number_).data =
        Bytes(name.value_or(stat.type == FileType::Fifo ? formatted("pipe:[{}]", stat.inode) : " (deleted)"));
    return Errno::Ok;
  }

  // Where a process is, and what it runs, is for its own user to see.
  bool may_look_inside() const {
    const Credentials& who = subject_.kernel.scheduler.running_process()->process.files.who;
    return !facts_ || who.is_root() || who.user == facts_->user_id;
  }

  void set_text(InodeNumber number, const ProcNode& node) {
    const String text = node.text(subject_);
    charge(price::kFileOperation + current_meter->fuel_for(text.size(), price::kHeavy));
    tree_.edit(number).data = Bytes(text);
  }

  Inode& ensure(std::string_view name, FileType type, uint32_t mode, uint32_t owner, uint32_t group) {
    charge(price::kPathStep);
    const auto found = tree_[number_].entries.find(name);
    const bool is_new = found == tree_[number_].entries.end();
    if (is_new) tree_.allow_entries(tree_.entries_allowed() + 1);  // it is not the script's doing
    Inode& inode =
        tree_.edit(is_new ? tree_.create(number_, name, type, mode, tree_[number_].stat.modified) : found->second);
    inode.unloaded = true;
    if (is_new) inode.host_path = join_path(whole_path_, name);
    inode.stat.size = 0;
    inode.stat.owner = owner;
    inode.stat.group = group;
    return inode;
  }
  Inode& ensure(std::string_view name, FileType type, uint32_t mode) {
    return ensure(name, type, mode, facts_ ? facts_->user_id : 0, facts_ ? facts_->group_id : 0);
  }

  void show_nodes() {
    bool known = name_.empty();
    for (const ProcNode& node : nodes_) {
      charge(price::kItem);
      const size_t slash = node.path.rfind('/');
      const std::string_view name = node.path.substr(slash + 1);
      if (node.path.substr(0, slash == kNowhere ? 0 : slash) != path_ || (!name_.empty() && name != name_)) continue;
      known = true;
      const InodeNumber number = ensure(name, node.type, node.mode).stat.inode;
      if (node.type != FileType::Symlink) continue;
      if (may_look_inside()) set_text(number, node);
      else tree_.edit(number).data = {};
    }
    if (!known) subject_.kernel.note_unsupported("/proc", formatted("{} (L-FS-012)", join_path(path_, name_)));
  }

  // Takes away the numbered entries that are wanted no more: the one that is looked up, or else all.
  void prune(bool all, FunctionRef<bool(int)> is_wanted) {
    Vector<String> names;
    if (!all && tree_[number_].entries.contains(name_)) names.emplace_back(name_);
    for (auto entry = tree_[number_].entries.begin(); all && entry != tree_[number_].entries.end(); ++entry) {
      if (all_digits(entry->first)) names.push_back(entry->first);
    }
    for (const String& name : names) {
      charge(2 * price::kItem);
      if (!is_wanted(number_named(name))) remove_generated(tree_, number_, name);
    }
  }

  void show_processes() {
    constexpr size_t kSpareEntries = 64;
    const int asked = number_named(name_);
    if (name_.empty() || asked == kInitPid) ensure(Decimal(kInitPid), FileType::Directory, 0555);
    Vector<int> pids{kInitPid};
    subject_.kernel.scheduler.for_each_process([&](const SignalTarget& each) {
      pids.push_back(each.pid());
      const Credentials& who = each.process.files.who;
      if (!name_.empty() && each.pid() != asked) return;
      Stat& stat = ensure(Decimal(each.pid()), FileType::Directory, 0555, who.user, who.group).stat;
      stat.modified = std::max(each.started, subject_.kernel.scheduler.timeline.boot);
    });
    if (!std::ranges::is_sorted(pids)) {
      charge(2 * price::kItem * std::ssize(pids));
      std::ranges::sort(pids);
    }
    prune(name_.empty() || tree_[number_].entries.size() > 2 * pids.size() + kSpareEntries,
          [&](int pid) { return std::ranges::binary_search(pids, pid); });
  }

  void show_descriptors() {
    if (subject_.process == nullptr) return;
    const Descriptors& descriptors = subject_.process->descriptors;
    prune(name_.empty(), [&](int fd) { return descriptors[fd] != nullptr; });
    const int first = number_named(name_);
    const int end = name_.empty() ? Descriptors::kLimit : std::min(first, Descriptors::kLimit) + 1;
    for (int fd = first; fd < end; ++fd) {
      charge(price::kStep);
      if (descriptors[fd] != nullptr) ensure(Decimal(fd), FileType::Symlink, 0700).stat.device = Device::Descriptor;
    }
  }

  ProcSubject subject_;
  Tree& tree_;
  const InodeNumber number_;
  const std::string_view name_;
  const String whole_path_;
  std::string_view path_ = whole_path_;  // without a process's folder
  std::span<const ProcNode> nodes_ = machine_nodes();
  std::optional<ProcessFacts> facts_;
};

}  // namespace

void ProcFiles::begin_run() {
  Tree& tree = kernel_.tree;
  tree.generator = nullptr;
  const auto found = tree[Tree::kRoot].entries.find("proc");
  if (found == tree[Tree::kRoot].entries.end()) return;
  const Inode& folder = tree[found->second];
  if (!folder.stat.is_directory() || folder.mount != nullptr || (!folder.unloaded && !folder.entries.empty())) return;
  root_ = found->second;
  if (!folder.unloaded) tree.edit(root_).unloaded = true;
  tree.generator = this;
}

void ProcFiles::end_run() {
  Tree& tree = kernel_.tree;
  if (std::exchange(tree.generator, nullptr) == nullptr) return;
  while (!tree[root_].entries.empty()) remove_generated(tree, root_, String(tree[root_].entries.begin()->first));
}

Errno ProcFiles::generate(const Tree& tree, InodeNumber number, std::string_view name) {
  // The host's look at a paused run must change nothing.
  if (&tree != &kernel_.tree || kernel_.scheduler.running_process() == nullptr) return Errno::Ok;
  const Prepaid keeps_turn(0);
  return ProcVisit(kernel_, number, name).run();
}

HeldDescriptor ProcFiles::descriptor_behind(const Inode& link) const {
  const std::string_view path = link.host_path;
  return {number_named(path.substr(0, path.find('/'))), number_named(base_name(path))};
}

Result<Stat> ProcFiles::stat_descriptor(HeldDescriptor held) const {
  const SignalTarget* holder = kernel_.scheduler.find_process(held.pid);
  const Stream* stream = holder != nullptr ? holder->process.descriptors[held.fd] : nullptr;
  if (stream == nullptr) return Errno::NotFound;
  return stream->stat();
}

}  // namespace fuelsh
