#include "builtins/files/copy.h"

namespace fuelsh::files {

bool Copier::check(Errno error, std::string_view verb, std::string_view path) {
  if (failed(error)) cannot(process_, verb, path, error);
  return !failed(error);
}

FollowLinks Copier::follow() const {
  const bool keeps_symlinks = options_.recursive && options_.kind != CopyAs::HardLink;
  return options_.follow.value_or(keeps_symlinks ? FollowLinks::Never : FollowLinks::Always);
}

// Whether the copy is a new file of the same type, rather than a regular one with what the source gives when read.
bool Copier::is_made_anew(const Stat& from) const {
  return from.is_symlink() || (options_.recursive && !options_.reads_special_files && !from.is_regular());
}

// Others get no access to a copy until it has the owner that it should.
uint32_t Copier::first_mode(const Stat& from) const {
  return options_.keep_owner && options_.keep_mode ? from.mode & 0700 : from.mode;
}

bool Copier::is_repeated(const Transfer& transfer) {
  if (!transfer.is_operand || !options_.several_sources || options_.backs_up() || !options_.warns_of_repeats)
    return false;
  const Result<String> directory = files_.real_path(directory_name(transfer.source));
  const String source = join_path(*directory, base_name(transfer.source));
  // cp -r a/. b/. d gives two sources one destination, and cp --parents one source two.
  bool& seen = sources_[formatted("{}{}{}", source, '\0', transfer.destination)];
  if (!std::exchange(seen, true)) return false;
  process_.warn("warning: source {} {} specified more than once", transfer.from.is_directory() ? "directory" : "file",
                quoted(transfer.source));
  return true;
}

bool Copier::copy(std::string_view source, std::string_view destination) {
  InodeNumber top_of_copy = 0;
  bool entered = true;
  bool complete = true;
  for (TreeWalk walk(files_, source, follow()); walk.next();) {
    const String target = walk.depth() == 0 ? String(destination) : join_path(destination, walk.relative_path());
    const Transfer transfer{walk.path(), walk.stat(), target, walk.depth() == 0};
    if (walk.visit() == Visit::Error) {
      if (walk.error() == Errno::LinkLoop && files_.stat(walk.path()))
        process_.fail("cannot copy cyclic symbolic link {}", quoted(walk.path()));
      else check(walk.error(), walk.is_unreadable() ? "access" : "stat", walk.path());
      complete = false;
    } else if (walk.visit() == Visit::Leave) {
      if (std::exchange(entered, true)) leave_directory(walk.stat(), target);
    } else if (is_repeated(transfer)) {
      return true;
    } else if (walk.visit() == Visit::File) {
      const bool dangling = walk.stat().is_symlink() && (follow() == FollowLinks::Always ||
                                                         (follow() == FollowLinks::Operands && transfer.is_operand));
      complete &= dangling ? check(Errno::NotFound, "stat", walk.path()) : copy_file(transfer);
    } else {
      const bool into_itself = walk.stat().inode == top_of_copy;
      if (into_itself)
        process_.fail("cannot copy a directory, {}, into itself, {}", quoted(source), quoted(destination));
      entered = !into_itself && enter_directory(transfer);
      complete &= entered;
      if (!entered) walk.skip();
      else if (transfer.is_operand) top_of_copy = files_.stat(target)->inode;
    }
  }
  return complete;
}

bool Copier::enter_directory(const Transfer& transfer) {
  if (!options_.recursive) {
    process_.fail("{}omitting directory {}", process_.name == "cp" ? "-r not specified; " : "",
                  quoted(transfer.source));
    return false;
  }
  if (const Result<Stat> there = files_.lstat(transfer.destination)) {
    String no_backup;
    return replacer_.make_way(transfer, *there, no_backup) != Verdict::Refused;
  }
  const uint32_t mode = options_.default_mode ? 0777 : first_mode(transfer.from) & 01777;
  if (!check(files_.make_directory(transfer.destination, mode), "create directory", transfer.destination)) return false;
  if (const uint32_t masked = mode & ~files_.umask; (masked & 0700) != 0700) {
    final_modes_[transfer.destination] = masked;
    files_.set_mode(transfer.destination, masked | 0700);
  }
  announce(process_, options_, "", transfer.source, transfer.destination);
  return true;
}

void Copier::leave_directory(const Stat& from, std::string_view destination) {
  if (const uint32_t* mode = final_modes_.size() > 0 ? final_modes_.find(destination) : nullptr)
    files_.set_mode(destination, *mode);
  copy_attributes(from, destination);
}

Copier::Verdict Copier::clear_destination(const Transfer& transfer, String& backup) {
  const std::string_view destination = transfer.destination;
  Result<Stat> there = files_.lstat(destination);
  if (there.error() == Errno::AccessDenied) {
    check(there.error(), "stat", destination);
    return Verdict::Refused;
  }
  if (!there) return Verdict::Proceed;  // any other error comes again when the file is made
  bool removes = options_.remove_destination;
  if (there->is_symlink() && !is_made_anew(transfer.from) && !options_.makes_links() && !options_.backs_up() &&
      !removes) {
    if (transfer.is_operand && replacer_.placed().has(destination, *there)) {
      process_.fail("will not copy {} through just-created symlink {}", quoted(transfer.source), quoted(destination));
      return Verdict::Refused;
    }
    const Result<Stat> end = files_.stat(destination);
    if (end.error() == Errno::NotFound) {
      if (process_.getenv("POSIXLY_CORRECT")) return Verdict::Proceed;
      process_.fail("not writing through dangling symlink {}", quoted(destination));
      return Verdict::Refused;
    }
    removes = end.error() == Errno::LinkLoop && options_.force;
    if (end) there = end;
    else if (!removes) return check(end.error(), "stat", destination) ? Verdict::Proceed : Verdict::Refused;
  }
  const Verdict verdict = replacer_.make_way(transfer, *there, backup);
  if (verdict != Verdict::Proceed || !backup.empty()) return verdict;
  // Writing into a file that has other names would change those too.
  removes |= options_.kind != CopyAs::Attributes && ((options_.keep_links && there->links > 1) ||
                                                     (follow() == FollowLinks::Never && !transfer.from.is_regular()));
  if (!removes) return verdict;
  if (!check(files_.unlink(destination), "remove", destination)) return Verdict::Refused;
  if (options_.verbose) process_.out().print("removed {}\n", quoted(destination));
  return verdict;
}

// Where the same file was copied before, if links are kept. Otherwise notes this copy as the first.
const String* Copier::earlier_copy(const Transfer& transfer) {
  const bool may_recur = transfer.from.links > 1 || follow() != FollowLinks::Never;
  if (!options_.keep_links || options_.kind == CopyAs::HardLink || !may_recur) return nullptr;
  charge(price::kAllocation);
  const auto [entry, first] = first_copies_.try_emplace(transfer.from.inode, transfer.destination);
  return first ? nullptr : &entry->second;
}

bool Copier::copy_file(const Transfer& transfer) {
  String backup;
  const Verdict verdict = clear_destination(transfer, backup);
  if (verdict == Verdict::Refused || verdict == Verdict::Skip) return verdict == Verdict::Skip;
  const String* earlier = earlier_copy(transfer);
  if (verdict == Verdict::UpToDate) return earlier == nullptr || link_to_copy(*earlier, transfer.destination);
  announce(process_, options_, "", transfer.source, transfer.destination, backup);
  if (earlier != nullptr ? link_to_copy(*earlier, transfer.destination) : create(transfer)) {
    if (transfer.is_operand) replacer_.placed().add(files_, transfer.destination);
    return true;
  }
  if (earlier == nullptr) first_copies_.erase(transfer.from.inode);
  restore_backup(process_, backup, transfer.destination);
  return false;
}

bool Copier::create(const Transfer& transfer) {
  if (options_.makes_links()) return make_link(transfer);
  if (!(is_made_anew(transfer.from) ? create_like(transfer) : copy_contents(transfer))) return false;
  copy_attributes(transfer.from, transfer.destination);
  return true;
}

bool Copier::make_link(const Transfer& transfer) {
  const bool symbolic = options_.kind == CopyAs::Symlink;
  String source(transfer.source);
  if (symbolic && !source.starts_with('/') &&
      files_.stat(directory_name(transfer.destination))->inode != files_.stat(".")->inode) {
    process_.fail("{}: can make relative symbolic links only in current directory", transfer.destination);
    return false;
  }
  if (!symbolic && !transfer.from.is_symlink() && files_.lstat(source)->is_symlink())
    source = *files_.real_path(source);
  const auto make = [&](std::string_view name) {
    return symbolic ? files_.make_symlink(source, name) : files_.link(source, name);
  };
  Errno error = make(transfer.destination);
  if (error == Errno::Exists && (options_.force || (!symbolic && options_.overwrite == Overwrite::Ask)))
    error = replace_by(files_, transfer.destination, make);
  if (!failed(error)) return true;
  process_.fail("cannot create {} link {} to {}: {}", symbolic ? "symbolic" : "hard", quoted(transfer.destination),
                quoted(transfer.source), describe(error));
  return false;
}

bool Copier::link_to_copy(std::string_view copy, std::string_view destination) {
  const auto make = [&](std::string_view name) { return files_.link(copy, name); };
  const Errno error = make(destination);
  if (error != Errno::Exists) return check(error, "create hard link", destination);
  if (!check(replace_by(files_, destination, make), "create hard link", destination)) return false;
  if (options_.verbose) process_.out().print("removed {}\n", quoted(destination));
  return true;
}

bool Copier::create_like(const Transfer& transfer) {
  const auto& [source, from, destination, is_operand] = transfer;
  if (from.type == FileType::Fifo) return check(files_.make_fifo(destination, from.mode), "create fifo", destination);
  if (!from.is_symlink()) return check(Errno::NotPermitted, "create special file", destination);
  const Result<String> target = files_.read_link(source);
  return check(target.error(), "read symbolic link", source) &&
         check(files_.make_symlink(*target, destination), "create symbolic link", destination);
}

bool Copier::copy_contents(const Transfer& transfer) {
  const auto& [source, from, destination, is_operand] = transfer;
  constexpr std::string_view kCreate = "create regular file";
  const uint32_t mode = options_.default_mode ? 0666 : first_mode(from) & 0777;
  if (destination.ends_with('/')) return check(Errno::NotDirectory, kCreate, destination);
  if (options_.kind == CopyAs::Attributes)
    return check(process_.open(destination, Open::Append, mode).error(), kCreate, destination);
  // Two files in memory share their bytes, until one is changed. A mounted one streams.
  const Result<Files::Place> place = files_.locate(source, Follow::Yes);
  if (place && place->inode != 0 && !files_.tree()[place->inode].unloaded && !process_.limits.any()) {
    const Result<Bytes> contents = files_.read_file(source);
    const Errno error = contents ? files_.write_file(destination, *contents, mode) : Errno::Invalid;
    if (error != Errno::Invalid && error != Errno::AccessDenied) return check(error, kCreate, destination);
  }
  Result<Ref<Stream>> input = process_.open(source, Open::Read);
  if (!input) {
    process_.fail("cannot open {} for reading: {}", quoted(source), describe(input.error()));
    return false;
  }
  Result<Ref<Stream>> output = process_.open(destination, Open::Truncate, mode);
  if (output.error() == Errno::AccessDenied && options_.force && files_.lstat(destination)) {
    if (!check(files_.unlink(destination), "remove", destination)) return false;
    if (options_.verbose) process_.out().print("removed {}\n", quoted(destination));
    output = process_.open(destination, Open::Truncate, mode);
  }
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
  if (options_.keep_times)
    report_attribute(files_.set_times(destination, from.accessed, from.modified, Follow::No), "times", destination);
  // Only root gives files away, and a copy that has another owner must not run as the first did.
  const Credentials& who = files_.who;
  const bool same_owners = who.owns(from) && (who.is_root() || who.is_in(from.group));
  if (options_.keep_owner && (who.is_root() || who.is_in(from.group)))
    files_.set_owner(destination, same_owners ? std::optional(from.owner) : std::nullopt, from.group, Follow::No);
  const uint32_t mode = options_.keep_owner && !same_owners ? from.mode & 0777 : from.mode;
  if (options_.keep_mode && !from.is_symlink())
    report_attribute(files_.set_mode(destination, mode), "permissions", destination);
}

// A mounted folder refuses some attributes by design, which is no failure of the copy.
void Copier::report_attribute(Errno error, std::string_view what, std::string_view destination) {
  if (error == Errno::NotPermitted && !files_.who.owns(*files_.lstat(destination)))
    process_.fail("preserving {} for {}: {}", what, quoted(destination), describe(error));
}

}  // namespace fuelsh::files
