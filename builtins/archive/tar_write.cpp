#include <algorithm>

#include "builtins/archive/compressed_stream.h"
#include "builtins/archive/extraction.h"
#include "builtins/archive/tar.h"
#include "builtins/support/calendar.h"
#include "builtins/support/file_mode.h"
#include "builtins/support/walk.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

struct Suffix {
  std::string_view text;
  std::optional<Compression> compression;  // none for a compressor that fuelsh lacks
};
constexpr Suffix kSuffixes[] = {
    {".gz", Compression::Gzip},
    {".tgz", Compression::Gzip},
    {".taz", Compression::Gzip},
    {".bz2", Compression::Bzip2},
    {".tbz", Compression::Bzip2},
    {".tbz2", Compression::Bzip2},
    {".tz2", Compression::Bzip2},
    {".xz", Compression::Xz},
    {".txz", Compression::Xz},
    {".zst", Compression::Zstd},
    {".tzst", Compression::Zstd},
    {".Z", {}},
    {".taZ", {}},
    {".lz", {}},
    {".lzma", {}},
    {".tlz", {}},
    {".lzo", {}},
};

bool is_earlier(Moment left, Moment right) {
  return std::pair(left.seconds, left.nanoseconds) < std::pair(right.seconds, right.nanoseconds);
}

class Packer {
 public:
  Packer(TarJob& job, InodeNumber archive)
      : job_(job), options_(job.options), files_(job.process.files), archive_(archive) {}

  // Notes what the archive holds already, and gives where it ends.
  std::optional<uint64_t> scan(Reader input) {
    TarReader reader(input, false);
    for (TarMember member; reader.next(member);) {
      if (options_.mode == TarMode::Update)
        archived_[without_trailing_slashes(member.name)] = {.modified = member.modified,
                                                            .has_exact_time = member.has_exact_time};
    }
    return reader.damage() == TarReader::Damage::None ? std::optional(reader.member_offset()) : std::nullopt;
  }

  void pack(Writer& out, uint64_t offset) {
    TarWriter writer(out, options_.format, offset);
    for (const TarOperand& operand : options_.operands) {
      const std::string_view name = without_trailing_slashes(operand.name);
      const String root = name.starts_with('/') ? String(name) : join_path(operand.directory, name);
      for (TreeWalk walk(files_, root, options_.dereference ? FollowLinks::Always : FollowLinks::Never); walk.next();)
        visit(walk, walk.path().substr(root.size() - name.size()), writer);
    }
    writer.finish(static_cast<uint64_t>(options_.blocks_per_record));
  }

  void remove_packed() {
    for (auto path = packed_.rbegin(); path != packed_.rend(); ++path) {
      if (const Errno error = clear_place(files_, *path); failed(error)) job_.cannot("remove", *path, error);
    }
  }

 private:
  void unreadable(std::string_view verb, std::string_view name, Errno error) {
    if (options_.ignore_unreadable) job_.process.warn("{}: Warning: Cannot {}: {}", name, verb, describe(error));
    else job_.cannot(verb, name, error);
  }

  // NAME, NUMBER or NAME:NUMBER.
  void set_account(OptionValue chosen, int64_t& number, String& name, bool is_group) const {
    Process& process = job_.process;
    if (chosen) {
      const size_t colon = chosen->find(':');
      const std::optional<int64_t> given = parse_integer(chosen->substr(colon + 1));
      if (!given || colon != kNowhere) name = chosen->substr(0, colon);
      const uint32_t own = is_group ? files_.who.group : files_.who.user;
      number = given ? *given : (is_group ? group_id : user_id)(process, name).value_or(own);
    }
    if (name.empty()) name = (is_group ? group_name : user_name)(process, static_cast<uint32_t>(number)).value_or("");
    if (options_.numeric_owner) name.clear();
  }

  TarMember describe_file(std::string_view name, const Stat& stat) {
    TarMember member{.name = job_.renamed(job_.safe_name(name)),
                     .mode = stat.mode,
                     .owner = stat.owner,
                     .group = stat.group,
                     .modified = Moment::at(stat.modified)};
    set_account(options_.owner, member.owner, member.owner_name, false);
    set_account(options_.group, member.group, member.group_name, true);
    if (options_.mode_change)
      member.mode = apply_mode(*options_.mode_change, stat.mode, stat.is_directory(), files_.umask).value_or(stat.mode);
    if (options_.modified && (!options_.clamp_modified || is_earlier(*options_.modified, member.modified)))
      member.modified = *options_.modified;
    switch (stat.type) {
      case FileType::Regular: member.size = static_cast<int64_t>(stat.size); break;
      case FileType::Directory: member.type = TarMember::kDirectory; break;
      case FileType::Symlink: member.type = TarMember::kSymlink; break;
      case FileType::Fifo: member.type = TarMember::kFifo; break;
      case FileType::Device: member.type = TarMember::kCharacterDevice; break;
    }
    return member;
  }

  void visit(TreeWalk& walk, std::string_view name, TarWriter& writer) {
    if (walk.visit() == Visit::Leave) return;
    const bool excluded = job_.excludes(name);
    if (walk.visit() == Visit::Enter && (excluded || !options_.recursive)) walk.skip();
    if (excluded) return;
    if (walk.visit() == Visit::Error) return unreadable(walk.is_unreadable() ? "open" : "stat", name, walk.error());
    const Stat& stat = walk.stat();
    if (stat.is_regular() && stat.inode == archive_)
      return job_.process.warn("{}: file is the archive; not dumped", name);
    if (!stat.is_directory() && options_.newer_than && !is_earlier(*options_.newer_than, Moment::at(stat.modified)))
      return;

    TarMember member = describe_file(name, stat);
    if (const TarMember* archived = archived_.find(member.name);
        archived != nullptr && archived->compare_time(member.modified) <= 0)
      return;
    const std::string_view slash = stat.is_directory() && !name.ends_with('/') ? "/" : "";
    if (stat.is_directory() && !member.name.ends_with('/')) member.name += '/';
    if (stat.is_symlink()) member.link = job_.renamed(*files_.read_link(walk.path()));
    if (!stat.is_directory() && stat.links > 1 && !options_.copy_hard_links) {
      if (const auto [first, is_new] = first_names_.try_emplace(stat.inode, member.name); !is_new) {
        member.type = TarMember::kHardLink;
        member.link = first->second;
        member.size = 0;
      }
    }
    if (!writer.can_hold(member))
      return static_cast<void>(job_.process.fail("{}: file name is too long; not dumped", name));
    Result<Reader> data = Reader();
    if (stat.is_directory() && options_.recursive && failed(files_.demand(stat, kToRead)))
      return;  // as the walk will say
    if (member.size > 0) data = job_.process.open_reader(walk.path() == "-" ? "./-" : walk.path());
    if (!data) return unreadable("open", name, data.error());
    job_.show(member, String(name).append(slash), options_.verbosity);
    if (!writer.add(member, &*data)) job_.process.fail("{}: File shrank; padding with zeros", name);
    else if (options_.remove_files) packed_.emplace_back(walk.path());
  }

  TarJob& job_;
  const TarOptions& options_;
  Files& files_;
  InodeNumber archive_;
  Map<InodeNumber, String> first_names_;
  StringMap<TarMember> archived_;  // only their times
  Vector<String> packed_;
};

}  // namespace

Status write_archive(TarJob& job) {
  Process& process = job.process;
  const TarOptions& options = job.options;
  const std::string_view path = options.archive_path();
  const bool appends = options.mode != TarMode::Create;
  Compression compression = options.compression;
  for (const Suffix& suffix : kSuffixes) {
    if (!options.by_suffix || !path.ends_with(suffix.text)) continue;
    if (!suffix.compression) return process.lack(formatted("compressing to {}", suffix.text));
    compression = *suffix.compression;
  }
  if (appends && (path == "-" || compression != Compression::None))
    return usage_error(
        process, path == "-" ? "Options '-Aru' are incompatible with '-f -'" : "Cannot update compressed archives");
  if (!appends && options.operands.empty() && !options.has_name_list)
    return usage_error(process, "Cowardly refusing to create an empty archive");

  Result<Ref<Stream>> stream =
      path == "-" ? Ref(process.descriptors[1]) : process.open(path, appends ? Open::ReadWrite : Open::Truncate);
  if (!stream || !*stream) {
    job.cannot("open", path, stream ? Errno::BadDescriptor : stream.error());
    return job.give_up();
  }
  if ((*stream)->is_terminal())
    return process.fail("Refusing to write archive contents to terminal (missing -f option?)");
  Packer packer(job, (*stream)->stat().inode);
  const std::optional<uint64_t> offset = appends ? packer.scan(Reader(*stream)) : 0;
  if (!offset || (appends && !(*stream)->seek(static_cast<int64_t>(*offset), Whence::Start))) {
    process.fail("Cannot update an archive that is compressed or damaged");
    return job.give_up();
  }

  Writer out(*stream);
  if (compression == Compression::None) {
    packer.pack(out, *offset);
  } else {
    const Ref<Compressor> compressor = make<Compressor>(out, compression, EncoderSettings());
    Writer plain(compressor);
    packer.pack(plain, 0);
    plain.flush();
    compressor->finish();
  }
  if (failed(out.flush())) {
    job.cannot("write", path, out.error());
    return job.give_up();
  }
  packer.remove_packed();
  return job.finish();
}

}  // namespace fuelsh
