// Reading an image from a tar or from one of the host's folders.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "builtins/archive/compressed_stream.h"
#include "builtins/archive/extraction.h"
#include "builtins/archive/tar_format.h"
#include "host/api/host_descriptors.h"
#include "host/api/image_contents.h"
#include "host/api/sandbox_core.h"

namespace fuelsh {
namespace {

class DescriptorStream final : public Stream {
 public:
  explicit DescriptorStream(int fd) : fd_(fd) {}

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds /*deadline*/) override {
    Bytes chunk;
    const size_t size = std::min(most, kChunk);
    char* into = chunk.extend(size);
    ssize_t count = 0;
    do count = ::read(fd_, into, size);
    while (count < 0 && errno == EINTR);
    if (count < 0) throw Error(std::strerror(errno));
    return chunk.slice(0, static_cast<size_t>(count));
  }

  int fd_;
};

Bytes member_data(TarReader& reader, size_t size) {
  Bytes contents;
  char* into = size > 0 ? contents.extend(size) : nullptr;
  size_t filled = 0;
  for (Bytes part; !(part = reader.data()).empty();) filled += part.view().copy(into + filled, part.size());
  return contents.slice(0, filled);
}

void add_member(ImageBuilder& image, TarReader& reader, const TarMember& member) {
  const std::string shown(std::string_view(member.name).substr(0, 300));
  if (member.type == TarMember::kSparse) throw Error(shown + " is a sparse member; make the tar without --sparse");
  if (member.type == TarMember::kHardLink) return image.add_hard_link(member.name, member.link);
  if (std::min(member.owner, member.group) < 0 || std::max(member.owner, member.group) >= UINT32_MAX)
    throw Error("it is damaged: " + shown + " has an impossible owner");
  const Stat stat{.type = member.file_type(),
                  .mode = member.mode,
                  .owner = static_cast<uint32_t>(member.owner),
                  .group = static_cast<uint32_t>(member.group),
                  .size = static_cast<uint64_t>(member.size),
                  .modified = file_time(member.modified.seconds, member.modified.nanoseconds)};
  image.add(member.name, stat, [&] {
    return stat.is_symlink() ? Bytes(member.link) : member_data(reader, static_cast<size_t>(stat.size));
  });
}

// What is wrong with the archive, if anything.
std::string_view add_members(ImageBuilder& image, Reader& input) {
  using Damage = TarReader::Damage;
  constexpr std::string_view kNotTar = "it is neither a folder nor a tar";
  if (input.at_end()) return kNotTar;
  TarReader reader(input, false);
  for (TarMember member; reader.next(member);) add_member(image, reader, member);
  if (reader.damage() == Damage::NotTar) return kNotTar;
  if (reader.damage() == Damage::BadHeader) return "it is damaged: a header is wrong";
  // A whole archive ends in two empty blocks, of which the reader has taken one.
  if (reader.damage() == Damage::Truncated || input.at_end()) return "it is damaged: it is cut short";
  for (Bytes rest; !(rest = input.chunk()).empty();) {
    charge_bytes(rest.size(), price::kHeavy);
    if (rest.view().find_first_not_of('\0') != kNowhere) return "it is damaged: there is more after its end";
  }
  return "";
}

void add_tar(ImageBuilder& image, Ref<Stream> stream) {
  Reader input(std::move(stream));
  const Bytes start = peek(input, kTarBlock);
  const Compression compression = is_tar_header(start) ? Compression::None : compression_of(start);
  std::string_view problem;
  if (compression == Compression::None) {
    problem = add_members(image, input);
  } else {
    const Ref<Decompressor> decompressor = make<Decompressor>(input, compression);
    Reader plain(decompressor);
    problem = add_members(image, plain);
    if (decompressor->lost_data()) problem = "it is damaged: the compressed data is wrong or cut short";
  }
  if (!problem.empty()) throw Error(std::string(problem));
}

Bytes host_file_data(const Mount& folder, std::string_view path, size_t size) {
  Result<std::unique_ptr<HostFile>> file = folder.open(path, HostAccess::Read);
  require(file.error(), "read", path);
  Bytes contents;
  char* into = size > 0 ? contents.extend(size) : nullptr;
  for (size_t filled = 0; filled < size;) {
    const Result<size_t> count = (*file)->read_at(filled, into + filled, size - filled);
    require(count.error(), "read", path);
    if (*count == 0) return contents.slice(0, filled);
    filled += *count;
  }
  return contents;
}

void add_folder(ImageBuilder& image, const Mount& folder) {
  for (Vector<String> pending{String()}; !pending.empty();) {
    const String parent = std::move(pending.back());
    pending.pop_back();
    const auto visit = [&](std::string_view name, const Stat& stat, std::string_view target) {
      const String path = join_path(parent, name);
      if (ImageBuilder::is_supplied(path)) return;
      image.add(path, stat, [&] {
        return stat.is_symlink() ? Bytes(target) : host_file_data(folder, path, static_cast<size_t>(stat.size));
      });
      if (stat.is_directory()) pending.push_back(path);
    };
    require(folder.list(parent.empty() ? "." : parent, visit), "list", "/" + parent);
  }
}

}  // namespace

Image::Image(const std::string& host_path) {
  contents_ = std::make_shared<ImageContents>("the image " + host_path, [&](ImageBuilder& image) {
    const HostDescriptor file(::open(host_path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    struct stat found{};
    if (file.get() < 0 || fstat(file.get(), &found) != 0) throw Error(std::strerror(errno));
    if (!S_ISDIR(found.st_mode)) return add_tar(image, make<DescriptorStream>(file.get()));
    add_folder(image, Internals::mount(HostFolder(host_path, HostFolder::Access::ReadOnly)));
  });
}

Image Image::from_tar(std::string_view bytes) {
  Image made;
  made.contents_ = std::make_shared<ImageContents>(
      "the image", [&](ImageBuilder& image) { add_tar(image, stream_of(Bytes::borrow(bytes))); });
  return made;
}

void NamedImages::add(const std::string& name, const Image& image) {
  Table table = all();
  if (!table.emplace(name, image).second) throw Error("two images are called " + name);
  table_ = std::make_shared<Table>(std::move(table));
}

const Image& NamedImages::at(std::string_view name) const {
  if (const auto found = all().find(name); found != all().end()) return found->second;
  std::string known;
  for (const auto& [each, image] : all()) {
    if (known.size() < 200) known.append(known.empty() ? "there are " : ", ").append(each);
  }
  throw Error("no image is called " + std::string(name.substr(0, 100)) + " (" +
              (known.empty() ? "give it with --image NAME=PATH" : known) + ")");
}

const NamedImages::Table& NamedImages::all() const {
  static const Table& none = *new Table;  // never freed, so that it serves atexit handlers too
  return table_ ? *table_ : none;
}

}  // namespace fuelsh
