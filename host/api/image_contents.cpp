#include "host/api/image_contents.h"

#include "builtins/archive/extraction.h"
#include "host/api/sandbox_core.h"
#include "runtime/process/accounts.h"
#include "runtime/process/image.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

// Enough to unpack the largest image from the slowest format, and the inodes of the most entries.
constexpr int64_t kFuelForAnImage = 30'000'000'000;
constexpr size_t kMemoryForAnImage = 2 * Image::kMostBytes;

class ImageBudget final : public Supervisor {
 public:
  explicit ImageBudget(Meter& meter) : meter_(meter) {
    meter.begin_run(this, kMemoryForAnImage);
    meter.set_checkpoint(kFuelForAnImage);
  }
  ~ImageBudget() { meter_.end_run(); }
  ImageBudget(const ImageBudget&) = delete;
  ImageBudget& operator=(const ImageBudget&) = delete;

 private:
  void checkpoint() override { meter_.trap(TrapKind::Fuel); }
  void trapping(TrapKind /*kind*/) override {}

  Meter& meter_;
};

String path_in_image(std::string_view name) {
  if (name.starts_with('/') || climbs_out(name))
    throw Error("the path " + std::string(name.substr(0, 300)) + " leads outside it");
  return normalize_path(name);
}

}  // namespace

bool ImageBuilder::is_supplied(std::string_view name) {
  const std::string_view top = name.substr(0, name.find('/'));
  return top == "dev" || top == "proc" || top == "sys";
}

BareFiles::BareFiles(Tree& tree) : files(tree, *this) {
  tree.follow_symlinks = true;
  files.who = {kRootId, kRootId};
  files.acts_for_host = true;
}

Nanoseconds BareFiles::now() const { return kDefaultEpoch; }

std::optional<String> ImageBuilder::admit(std::string_view name, uint64_t size) {
  if (++entries_ > Image::kMostEntries) throw Error("it is too large, with more than a million entries");
  if (size > Image::kMostBytes - bytes_) throw Error("it is too large, with more than 1 GiB of files");
  bytes_ += size;
  String path = path_in_image(name);
  if (is_supplied(std::string_view(path).substr(1))) return std::nullopt;
  require(files_.make_directories(directory_name(path)), "make the folder of", path);
  fingerprint_ = hash_bytes(path, fingerprint_);
  return path;
}

void ImageBuilder::vacate(std::string_view path) { require(clear_place(files_, path), "replace", path); }

void ImageBuilder::stamp(InodeNumber number, const Stat& stat) {
  Stat& own = files_.tree().edit(number).stat;
  if (!own.is_symlink()) own.mode = stat.mode;
  own.owner = stat.owner;
  own.group = stat.group;
  own.accessed = own.modified = own.changed = stat.modified;
  const int64_t facts[] = {static_cast<int64_t>(stat.type), stat.mode, stat.owner, stat.group, stat.modified};
  fingerprint_ = hash_bytes({reinterpret_cast<const char*>(facts), sizeof facts}, fingerprint_);
}

void ImageBuilder::add(std::string_view name, const Stat& stat, FunctionRef<Bytes()> read) {
  const std::optional<String> path = admit(name, stat.is_directory() ? 0 : stat.size);
  if (!path) return;
  if (stat.is_directory()) {
    require(make_folder(files_, *path), "make", *path);
    folder_times_.emplace_back(*path, stat.modified);
    return stamp(files_.lstat(*path)->inode, stat);
  }
  vacate(*path);
  Bytes contents = stat.is_regular() || stat.is_symlink() ? read() : Bytes();
  if (stat.is_symlink() && (contents.empty() || contents.size() > Files::kLongestPath))
    throw Error("the link " + std::string(*path) + " has a target that is empty or too long");
  const Result<Files::Place> place = files_.locate(*path, Follow::No);
  const Result<InodeNumber> made = place ? files_.create(*place, stat.type, 0) : place.error();
  require(made.error(), "make", *path);
  fingerprint_ = hash_bytes(contents, fingerprint_);
  Inode& inode = files_.tree().edit(*made);
  inode.stat.mode = 0777;
  inode.stat.size = contents.size();
  inode.data = std::move(contents);
  stamp(*made, stat);
}

void ImageBuilder::add_hard_link(std::string_view name, std::string_view original) {
  const String first = path_in_image(original);
  const std::optional<String> path = admit(name, 0);
  if (!path || *path == first) return;
  vacate(*path);
  require(files_.link(first, *path), "make the hard link", *path);
  fingerprint_ = hash_bytes(first, fingerprint_);
}

// A script of that name stays, since it runs here as it is.
void ImageBuilder::stand_in(std::string_view path, std::string_view utility, bool if_missing) {
  const Result<Bytes> contents = files_.read_file(path);
  const bool is_binary = contents->view().starts_with(kCompiledMark);
  if (!is_binary && (files_.stat(path) || !(if_missing || files_.lstat(path)))) return;
  vacate(path);
  require(files_.make_directories(directory_name(path)), "make the folder of", path);
  require(files_.write_file(path, utility_file(utility), 0755), "add the command", path);
}

void ImageBuilder::add_usual_user() {
  AccountFile users(files_, kPasswdFile, AccountFile::kPasswdFields);
  AccountFile groups(files_, kGroupFile, AccountFile::kGroupFields);
  if (!users || !groups) throw Error("its /etc/passwd or /etc/group is not a file");
  const String name = Identity().user;
  if (users.find(name) != nullptr) return;
  if (groups.find(name) == nullptr) groups.add({name, "x", String(Decimal(groups.free_id(kUserId))), ""});
  const String& group = (*groups.find(name))[AccountFile::kId];
  const uint32_t id = users.free_id(kUserId);
  users.add({name, "x", String(Decimal(id)), group, "", String(kHomeDirectory), "/bin/bash"});
  require(users.save(), "write", kPasswdFile);
  require(groups.save(), "write", kGroupFile);
  if (files_.lstat(kHomeDirectory)->owner == kUserId)
    files_.set_owner(kHomeDirectory, id, parse_account_id(group), Follow::No);
}

void ImageBuilder::finish() {
  if (files_.lstat("/manifest.json") && (files_.lstat("/repositories") || files_.lstat("/oci-layout")))
    throw Error("it holds layers, as `docker save` writes; make it with `docker export`");
  for (const Registry::Listing& listing : Images::get().registry.utilities) {
    const std::string_view name = listing.utility->name;
    stand_in(join_path(folder_of(listing), name), name, true);
    // Scripts say #!/bin/sh, whether or not /bin is a link.
    stand_in(join_path("/bin", name), name, !is_linux_only(listing));
    for (const std::string_view folder : {"/usr/bin", "/usr/sbin", "/sbin", "/usr/local/bin"})
      stand_in(join_path(folder, name), name, false);
  }
  add_usual_user();
  // Last, since filling a folder changes its time.
  for (const auto& [path, time] : folder_times_) {
    if (files_.lstat(path)->is_directory()) files_.set_times(path, time, time);
  }
}

ImageContents::ImageContents(const std::string& source, FunctionRef<void(ImageBuilder&)> fill) {
  const Tree& base = linux_tree();
  const MeterScope scope(meter_);
  const ImageBudget budget(meter_);
  try {
    Tree tree = base;
    ImageBuilder builder(tree);
    fill(builder);
    builder.finish();
    fingerprint_ = builder.fingerprint();
    tree_.emplace(tree);
  } catch (const Error& error) {
    throw Error("cannot use " + source + ": " + error.what());
  } catch (const Trapped&) {
    if (meter_.trap_kind() == TrapKind::Host) throw std::bad_alloc();
    throw Error("cannot use " + source + ": it is too large to read");
  }
  tree_->freeze(freezer_);
}

ImageContents::~ImageContents() {
  const MeterScope scope(meter_);
  freezer_.thaw();
  tree_.reset();
}

const Tree& linux_tree() {
  static const Tree* const tree = [] {
    const Images& images = Images::get();
    const Unmetered unmetered;
    Tree* extended = new Tree(images.tree);
    extend_to_linux(*extended, images.registry);
    Freezer freezer(Freezer::Term::Forever);
    extended->freeze(freezer);
    return extended;
  }();
  return *tree;
}

const Tree& starting_tree(const SandboxOptions& options) {
  if (options.image) return Internals::contents(*options.image).tree();
  return options.as_linux ? linux_tree() : Images::get().tree;
}

}  // namespace fuelsh
