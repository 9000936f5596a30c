#include <algorithm>

#include "builtins/archive/compressed_stream.h"
#include "builtins/archive/extraction.h"
#include "builtins/archive/tar.h"
#include "builtins/support/calendar.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

// Which members the operands ask for.
class Selection {
 public:
  explicit Selection(TarJob& job) : job_(job), found_(job.options.operands.size()) {
    if (!job.options.wildcards) return;
    for (const TarOperand& operand : job.options.operands)
      patterns_.emplace_back(without_trailing_slashes(operand.name),
                             PatternOptions{.ignore_case = job.options.ignore_case});
  }

  // The directory that the member belongs in; null if it is not wanted.
  const String* directory_for(std::string_view name) {
    const String* directory = found_.empty() ? &job_.options.directory : nullptr;
    for (size_t index = 0; index < found_.size(); ++index) {
      if (!matches(index, without_trailing_slashes(name))) continue;
      found_[index] = 1;
      if (directory == nullptr) directory = &job_.options.operands[index].directory;
    }
    return job_.excludes(name) ? nullptr : directory;
  }

  void report_missing() const {
    for (size_t index = 0; index < found_.size(); ++index) {
      if (found_[index] == 0) job_.process.fail("{}: Not found in archive", job_.options.operands[index].name);
    }
  }

 private:
  // The name itself, or a folder that it lies in.
  bool matches(size_t index, std::string_view name) const {
    const std::string_view wanted = without_trailing_slashes(job_.options.operands[index].name);
    for (;; name = name.substr(0, name.rfind('/'))) {
      charge(price::kItem + current_meter->fuel_for(name.size(), price::kScan));
      if (patterns_.empty() ? name == wanted : patterns_[index].matches(name)) return true;
      if (!job_.options.recursive || !contains(name, '/')) return false;
    }
  }

  TarJob& job_;
  Vector<Pattern> patterns_;
  Vector<uint8_t> found_;
};

class Unpacker {
 public:
  Unpacker(TarJob& job, TarReader& reader)
      : job_(job), options_(job.options), files_(job.process.files), reader_(reader) {}

  void extract(const TarMember& member, std::string_view directory) {
    if (!options_.absolute_names && climbs_out(member.name))
      return static_cast<void>(job_.process.fail("{}: Member name contains '..'", member.name));
    const String name = local_name(member.name);
    if (name.empty()) return;
    job_.show(member, member.name, options_.verbosity);
    if (member.type == TarMember::kSparse) return static_cast<void>(job_.process.lack("a sparse member"));
    if (options_.to_stdout) return write_data(job_.process.out());

    if (name.starts_with('/')) directory = {};
    const String path = join_path(directory, name);
    const Result<Stat> old = files_.lstat(path);
    const bool is_folder = member.type == TarMember::kDirectory;
    if (old && !options_.replaces() && !(is_folder && old->is_directory())) {
      if (options_.old_files == OldFiles::Refuse) return static_cast<void>(job_.cannot("open", name, Errno::Exists));
      if (options_.old_files == OldFiles::Skip) return;
      if (member.compare_time(Moment::at(old->modified)) >= 0)
        return job_.process.warn("Current ‘{}’ is newer or same age", name);
    }
    if (is_folder && old && old->is_directory() && options_.keep_folder_stamps) return;
    Errno error = make_parents(files_, directory, name);
    if (!failed(error)) error = is_folder ? make_folder(files_, path) : create(member, directory, path);
    if (failed(error))
      job_.cannot(member.type == TarMember::kHardLink ? "hard link" : is_folder ? "mkdir" : "open", name, error);
    else if (member.type != TarMember::kHardLink) stamp(member, path);
  }

  void compare(const TarMember& member, std::string_view directory) {
    job_.show(member, member.name, options_.verbosity);
    const String name = local_name(member.name);
    const String path = join_path(directory, name);
    const auto differs = [&](bool different, std::string_view what) {
      if (different) job_.process.out().print("{}: {}\n", name, what);
      found_difference |= different;
      return different;
    };
    const Result<Stat> stat = files_.lstat(path);
    if (!stat) {
      found_difference = true;
      return job_.process.warn("{}: Warning: Cannot stat: {}", name, describe(stat.error()));
    }
    if (member.type == TarMember::kHardLink) {
      differs(files_.lstat(join_path(directory, local_name(member.link)))->inode != stat->inode,
              "Not linked to " + member.link);
    } else if (!differs(stat->type != member.file_type(), "File type differs")) {
      if (stat->is_symlink()) differs(*files_.read_link(path) != member.link, "Symlink differs");
      else differs(stat->mode != member.mode, "Mode differs");
      if (!stat->is_regular()) return;
      differs(stat->owner != member.owner, "Uid differs");
      differs(stat->group != member.group, "Gid differs");
      differs(member.compare_time(Moment::at(stat->modified)) != 0, "Mod time differs");
      if (differs(stat->size != static_cast<uint64_t>(member.size), "Size differs")) return;
      if (const Result<Bytes> contents = files_.read_file(path)) differs(!data_equals(*contents), "Contents differ");
      else job_.cannot("open", name, contents.error());
    }
  }

  FolderStamps folders;
  bool found_difference = false;

 private:
  // Empty if --strip-components leaves nothing.
  String local_name(std::string_view stored) {
    std::string_view name = without_trailing_slashes(job_.safe_name(stored));
    for (int64_t left = options_.strip; left > 0 && !name.empty(); --left)
      name.remove_prefix(std::min(name.find_first_not_of('/', name.find('/')), name.size()));
    const String renamed = job_.renamed(name);
    return String(without_trailing_slashes(renamed.empty() ? "" : job_.safe_name(renamed)));
  }

  void write_data(Writer& out) {
    for (Bytes part; !(part = reader_.data()).empty();) out.write_through(part);
  }

  bool data_equals(std::string_view contents) {
    for (Bytes part; !(part = reader_.data()).empty(); contents.remove_prefix(part.size())) {
      if (!contents.starts_with(part.view())) return false;
    }
    return contents.empty();
  }

  Errno link(const TarMember& member, std::string_view directory, std::string_view path) {
    const String name = local_name(member.link);
    const String original = name.starts_with('/') ? name : join_path(directory, name);
    if (const Result<Stat> stat = files_.lstat(original); !stat || original == path) return stat.error();
    Errno error = make_parents(files_, name.starts_with('/') ? "" : directory, name);
    if (!failed(error)) error = clear_place(files_, path);
    return failed(error) ? error : files_.link(original, path);
  }

  Errno create(const TarMember& member, std::string_view directory, std::string_view path) {
    if (member.type == TarMember::kHardLink) return link(member, directory, path);
    if (member.file_type() == FileType::Device) return Errno::NotPermitted;
    const Result<Stat> old = options_.old_files == OldFiles::Overwrite ? files_.lstat(path) : Errno::NotFound;
    const bool in_place = old && old->is_regular() && member.file_type() == FileType::Regular;
    if (const Errno error = in_place ? Errno::Ok : clear_place(files_, path); failed(error)) return error;
    if (member.type == TarMember::kSymlink) return files_.make_symlink(job_.renamed(member.link), path);
    if (member.type == TarMember::kFifo) return files_.make_fifo(path);
    Result<Writer> out = job_.process.open_writer(path, in_place ? Open::Truncate : Open::Exclusive);
    if (!out) return out.error();
    write_data(*out);
    return out->flush();
  }

  // By name, where this system knows it.
  void restore_owner(const TarMember& member, std::string_view path) {
    const auto number = [&](auto id_of, const String& name, int64_t stored) {
      return id_of(job_.process, options_.numeric_owner ? "" : name).value_or(static_cast<uint32_t>(stored));
    };
    const uint32_t owner = number(user_id, member.owner_name, member.owner);
    const uint32_t group = number(group_id, member.group_name, member.group);
    if (const Errno error = files_.set_owner(path, owner, group, Follow::No); failed(error))
      job_.cannot(formatted("change ownership to uid {}, gid {}", owner, group), path, error);
  }

  void stamp(const TarMember& member, std::string_view path) {
    const uint32_t mode =
        options_.same_permissions.value_or(files_.who.is_root()) ? member.mode : member.mode & 0777 & ~files_.umask;
    const std::optional<Nanoseconds> modified =
        options_.touch ? std::nullopt : std::optional(file_time(member.modified.seconds, member.modified.nanoseconds));
    if (options_.same_owner.value_or(files_.who.is_root())) restore_owner(member, path);
    if (member.type == TarMember::kDirectory) return folders.add(files_, path, mode, modified);
    if (const Errno error = member.type != TarMember::kSymlink ? files_.set_mode(path, mode) : Errno::Ok; failed(error))
      job_.cannot("change mode", path, error);
    if (const Errno error = files_.set_times(path, std::nullopt, modified, Follow::No); failed(error))
      job_.cannot("utime", path, error);
  }

  TarJob& job_;
  const TarOptions& options_;
  Files& files_;
  TarReader& reader_;
};

constexpr std::string_view kDamageMessages[] = {"", "This does not look like a tar archive",
                                                "Damaged header; the rest of the archive is not read",
                                                "Unexpected EOF in archive"};

// True if there was any.
bool report_damage(TarJob& job, const TarReader& reader) {
  if (reader.damage() != TarReader::Damage::None)
    job.process.fail("{}", kDamageMessages[static_cast<int>(reader.damage())]);
  return reader.damage() != TarReader::Damage::None;
}

Status delete_members(TarJob& job, Reader& input) {
  const Bytes archive = input.all();
  Reader source(stream_of(archive));
  TarReader reader(source, false);
  Selection selection(job);
  Bytes kept;
  TarMember member;
  for (bool more = reader.next(member); more;) {
    const uint64_t start = reader.member_offset();
    const bool goes = !job.options.operands.empty() && selection.directory_for(member.name) != nullptr;
    more = reader.next(member);
    if (!goes && reader.damage() == TarReader::Damage::None)
      kept.append(archive.view().substr(start, reader.member_offset() - start));
  }
  if (report_damage(job, reader)) return job.give_up();
  const std::string_view path = job.options.archive_path();
  Result<Writer> out = job.process.open_writer(path == "-" ? "/dev/stdout" : path);
  if (!out) return job.cannot("open", path, out.error());
  out->write_through(kept);
  TarWriter(*out, job.options.format, kept.size()).finish(static_cast<uint64_t>(job.options.blocks_per_record));
  if (failed(out->flush())) job.cannot("write", path, out->error());
  selection.report_missing();
  return job.finish();
}

// Gives whether -d found a difference.
bool read_members(TarJob& job, Reader& input) {
  const TarOptions& options = job.options;
  TarReader reader(input, options.ignore_zeros);
  Selection selection(job);
  Unpacker unpacker(job, reader);
  for (TarMember member; reader.next(member);) {
    const String* directory = selection.directory_for(member.name);
    if (directory == nullptr) continue;
    if (options.mode == TarMode::List) job.show(member, member.name, options.verbosity + 1);
    else if (options.mode == TarMode::Compare) unpacker.compare(member, *directory);
    else unpacker.extract(member, *directory);
  }
  unpacker.folders.apply(job.process.files,
                         [&](std::string_view path, Errno error) { job.cannot("change mode", path, error); });
  // Reading on checks a compressed archive's sum, and spares the writer a broken pipe.
  if (!report_damage(job, reader)) copy_bytes(input, nullptr);
  selection.report_missing();
  return unpacker.found_difference;
}

}  // namespace

Status read_archive(TarJob& job) {
  Process& process = job.process;
  const TarOptions& options = job.options;
  Result<Reader> input = process.open_reader(options.archive_path());
  if (!input) {
    job.cannot("open", options.archive_path(), input.error());
    return job.give_up();
  }
  if (input->stream() != nullptr && input->stream()->is_terminal())
    return process.fail("Refusing to read archive contents from terminal (missing -f option?)");
  if (options.mode == TarMode::Delete) return delete_members(job, *input);
  if (options.mode != TarMode::List && !options.directory.empty()) {
    if (const Result<Stat> stat = process.files.stat(options.directory + "/"); !stat) {
      job.cannot("open", options.directory, stat.error());
      return job.give_up();
    }
  }

  const Bytes start = peek(*input, kTarBlock);
  if (start.empty()) process.fail("{}", kDamageMessages[static_cast<int>(TarReader::Damage::NotTar)]);
  const Compression compression = is_tar_header(start) ? Compression::None : compression_of(start);
  if (options.compression != Compression::None && compression != options.compression) {
    process.fail("{}: not compressed in the format that was asked for", options.archive_path());
    return job.give_up();
  }
  bool differs = false;
  if (compression == Compression::None) {
    differs = read_members(job, *input);
  } else {
    const Ref<Decompressor> decompressor = make<Decompressor>(*input, compression);
    Reader plain(decompressor);
    differs = read_members(job, plain);
    if (decompressor->lost_data())
      process.fail("{}: the compressed data is damaged or cut short", options.archive_path());
  }
  if (failed(input->error())) job.cannot("read", options.archive_path(), input->error());
  return process.status() == 0 && differs ? 1 : job.finish();
}

}  // namespace fuelsh
