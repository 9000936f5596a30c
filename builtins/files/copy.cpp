#include "builtins/files/copy.h"

namespace fuelsh::files {

bool may_replace(Process& process, const CopyOptions& options, std::string_view source, const Stat& from,
                 std::string_view destination, const Stat& to) {
  if (options.overwrite == Overwrite::No) return false;
  if (from.inode == to.inode && from.inode != 0) {
    process.fail("{} and {} are the same file", quoted(source), quoted(destination));
  } else if (from.is_directory() && !to.is_directory()) {
    process.fail("cannot overwrite non-directory {} with directory {}", quoted(destination), quoted(source));
  } else if (!from.is_directory() && to.is_directory()) {
    process.fail("cannot overwrite directory {} with non-directory", quoted(destination));
  } else if (!options.only_newer || from.is_directory() || from.modified > to.modified) {
    return options.overwrite == Overwrite::Yes || confirmed(process, formatted("overwrite {}", quoted(destination)));
  }
  return false;
}

bool Copier::check(Errno error, std::string_view verb, std::string_view path) {
  if (failed(error)) cannot(process_, verb, path, error);
  return !failed(error);
}

bool Copier::copy(std::string_view source, std::string_view destination) {
  const bool keeps_symlinks = options_.recursive && options_.kind != CopyAs::HardLink;
  const FollowLinks follow = options_.follow.value_or(keeps_symlinks ? FollowLinks::Never : FollowLinks::Always);
  InodeNumber top_of_copy = 0;
  bool refused = false;
  bool complete = true;
  for (TreeWalk walk(files_, source, follow); walk.next();) {
    const String target = walk.depth() == 0 ? String(destination) : join_path(destination, walk.relative_path());
    if (walk.visit() == Visit::Error) {
      complete &= check(walk.error(), "stat", walk.path());
    } else if (walk.visit() == Visit::Leave) {
      if (!std::exchange(refused, false)) copy_attributes(walk.stat(), target);
    } else if (walk.visit() == Visit::File) {
      const bool dangling = walk.stat().is_symlink() &&
                            (follow == FollowLinks::Always || (follow == FollowLinks::Operands && walk.depth() == 0));
      complete &= dangling ? check(Errno::NotFound, "stat", walk.path()) : copy_file(walk.path(), walk.stat(), target);
    } else {
      const bool into_itself = walk.stat().inode == top_of_copy;
      if (into_itself)
        process_.fail("cannot copy a directory, {}, into itself, {}", quoted(source), quoted(destination));
      refused = into_itself || !enter_directory(walk, target);
      complete &= !refused;
      if (refused) walk.skip();
      else if (walk.depth() == 0) top_of_copy = files_.stat(target)->inode;
    }
  }
  return complete;
}

bool Copier::enter_directory(const TreeWalk& walk, std::string_view destination) {
  if (!options_.recursive) {
    process_.fail("{}omitting directory {}", process_.name == "cp" ? "-r not specified; " : "", quoted(walk.path()));
    return false;
  }
  if (const Result<Stat> there = files_.lstat(destination))
    return may_replace(process_, {}, walk.path(), walk.stat(), destination, *there);
  const uint32_t mode = options_.default_mode ? 0777 : walk.stat().mode & 01777;
  if (!check(files_.make_directory(destination, mode), "create directory", destination)) return false;
  announce(process_, options_, "", walk.path(), destination);
  return true;
}

bool Copier::copy_file(std::string_view source, const Stat& from, std::string_view destination) {
  const bool special = from.is_symlink() || (options_.recursive && !from.is_regular());
  const bool linked = options_.keep_links && first_copies_.contains(from.inode);
  const bool needs_vacancy = special || linked || options_.remove_destination;
  const bool makes_link = options_.kind == CopyAs::HardLink || options_.kind == CopyAs::Symlink;
  std::optional<String> backup = String();
  if (const Result<Stat> there = files_.stat(destination, needs_vacancy || makes_link ? Follow::No : Follow::Yes)) {
    if (options_.kind == CopyAs::HardLink && there->inode == from.inode) return true;
    if (!may_replace(process_, options_, source, from, destination, *there)) return false;
    backup = back_up(process_, options_, destination);
    if (!backup) return false;
    const bool removes = backup->empty() && (needs_vacancy || (makes_link && options_.force));
    if (removes && !check(files_.unlink(destination), "remove", destination)) return false;
  } else if (there.error() == Errno::NotFound && files_.lstat(destination)) {
    process_.fail("not writing through dangling symlink {}", quoted(destination));
    return false;
  }
  announce(process_, options_, "", source, destination, *backup);
  if (linked) return check(files_.link(first_copies_[from.inode], destination), "create hard link", destination);
  if (options_.kind == CopyAs::HardLink)
    return check(files_.link(source, destination), "create hard link", destination);
  if (options_.kind == CopyAs::Symlink) {
    if (source.starts_with('/') || files_.stat(directory_name(destination))->inode == files_.stat(".")->inode)
      return check(files_.make_symlink(source, destination), "create symbolic link", destination);
    process_.fail("{}: can make relative symbolic links only in current directory", destination);
    return false;
  }
  if (!(special ? create_like(source, from, destination) : copy_contents(source, from, destination))) return false;
  if (options_.keep_links && from.links > 1) first_copies_[from.inode] = destination;
  copy_attributes(from, destination);
  return true;
}

bool Copier::create_like(std::string_view source, const Stat& from, std::string_view destination) {
  if (from.type == FileType::Fifo) return check(files_.make_fifo(destination, from.mode), "create fifo", destination);
  if (!from.is_symlink()) return check(Errno::NotPermitted, "create special file", destination);
  return check(files_.make_symlink(*files_.read_link(source), destination), "create symbolic link", destination);
}

bool Copier::copy_contents(std::string_view source, const Stat& from, std::string_view destination) {
  constexpr std::string_view kCreate = "create regular file";
  const uint32_t mode = options_.default_mode ? 0666 : from.mode & 0777;
  if (destination.ends_with('/')) return check(Errno::NotDirectory, kCreate, destination);
  if (options_.kind == CopyAs::Attributes)
    return check(process_.open(destination, Open::Append, mode).error(), kCreate, destination);
  // Two files in memory share their bytes, until one is changed. A mounted one streams.
  const Result<Files::Place> place = files_.locate(source, Follow::Yes);
  if (place && place->inode != 0 && !files_.tree()[place->inode].unloaded) {
    const Result<Bytes> contents = files_.read_file(source);
    const Errno error = contents ? files_.write_file(destination, *contents, mode) : Errno::Invalid;
    if (error != Errno::Invalid) return check(error, kCreate, destination);
  }
  Result<Ref<Stream>> input = process_.open(source, Open::Read);
  if (!check(input.error(), "open", source)) return false;
  Result<Ref<Stream>> output = process_.open(destination, Open::Truncate, mode);
  if (!check(output.error(), kCreate, destination)) return false;
  for (;;) {
    const Result<Bytes> chunk = (*input)->read();
    if (chunk && chunk->empty()) return true;
    const Errno error = chunk ? (*output)->write(*chunk) : chunk.error();
    if (!failed(error)) continue;
    process_.fail("error {} {}: {}", chunk ? "writing" : "reading", quoted(chunk ? destination : source),
                  describe(error));
    return false;
  }
}

void Copier::copy_attributes(const Stat& from, std::string_view destination) {
  if (options_.keep_mode && !from.is_symlink()) files_.set_mode(destination, from.mode);
  if (options_.keep_owner) files_.set_owner(destination, from.owner, from.group, Follow::No);
  if (options_.keep_times) files_.set_times(destination, from.accessed, from.modified, Follow::No);
}

}  // namespace fuelsh::files
