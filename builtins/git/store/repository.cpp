#include "builtins/git/store/repository.h"

#include <algorithm>
#include <bit>

#include "runtime/process/accounts.h"

namespace fuelsh::git {
namespace {

// Without what would confuse a reader of "NAME <EMAIL>".
String without_crud(View text) {
  charge_bytes(text.size(), price::kHeavy);
  const auto is_crud = [](char c) { return static_cast<unsigned char>(c) <= ' ' || contains(".,:;<>\"\\'", c); };
  while (!text.empty() && is_crud(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_crud(text.back())) text.remove_suffix(1);
  String result(text);
  std::erase_if(result, [](char c) { return contains("<>\n", c); });
  return result;
}

String on_one_line(View text) {
  charge_bytes(text.size(), price::kByteLoop);
  String line;
  for (const char c : trim_space(text)) {
    if (!is_space(c)) line += c;
    else if (!line.ends_with(' ')) line += ' ';
  }
  return line;
}

constexpr View kWhoAreYou =
    " identity unknown\n\n*** Please tell me who you are.\n\nRun\n\n"
    "  git config --global user.email \"you@example.com\"\n  git config --global user.name \"Your Name\"\n\n"
    "to set your account's default identity.\nOmit --global to set the identity only in this repository.\n\n";

}  // namespace

Repository::Repository(Process& running)
    : process(running),
      files(running.files),
      out(running.out()),
      config(running),
      objects(running),
      commits(objects),
      refs(running),
      attributes(running.files) {}

void Repository::write_error(View text) {
  if (const Ref<Stream> stream{process.descriptors[2]}) stream->write(text);
}

void Repository::set_local(View key, View value) {
  local_config().set(key, value);
  config.add(key, value);
}

void Repository::warn_once(View text) {
  if (std::exchange(last_warning_, String(text)) != text) write_error(text);
}

const Mailmap& Repository::mailmap() {
  if (mailmap_) return *mailmap_;
  mailmap_.emplace();
  for (const String& file : {String(".mailmap"), expand_home(process, config.text("mailmap.file"))})
    mailmap_->read(read_file(files, file).value_or(Bytes()));
  return *mailmap_;
}

Result<Bytes> Repository::read_input(View name) {
  Result<Reader> input = process.open_reader(name == "-" ? String(name) : from_prefix(name));
  if (!input) return input.error();
  return input->all();
}

String Repository::index_path() const { return process.getenv("GIT_INDEX_FILE").value_or(path("index")); }

Nanoseconds Repository::index_time() const { return files.stat(index_path())->modified; }

Index& Repository::index() {
  if (index_) return *index_;
  index_read_at_ = index_time();
  std::optional<Bytes> file = found() ? read_file(files, index_path()) : std::nullopt;
  index_ = file ? std::make_unique<Index>(std::move(*file), index_read_at_) : std::make_unique<Index>();
  return *index_;
}

Index& Repository::lock_index() {
  if (!index_lock_) {
    index_lock_ = std::make_unique<Lock>(process, index_path());
    if (index_ && index_time() != index_read_at_) index_.reset();
  }
  return index();
}

void Repository::save_index() {
  if (!index_ || !std::exchange(index_->changed, false)) return;
  write_file(files, index_path(), index_->serialize());
  index_read_at_ = index_time();
}

void Repository::release_index() {
  save_index();
  index_lock_.reset();
  index_.reset();
}

void Repository::save_stamps() {
  if (!index_ || !index_->changed || !keeps_stamps) return;
  if (index_lock_) return save_index();
  if (Lock::is_held(process, index_path())) return;
  const Lock lock(process, index_path());
  if (index_time() == index_read_at_) files.write_file(index_path(), Bytes(index_->serialize()));
}

String Repository::branch() {
  NamedId head = refs.resolve("HEAD");
  return head.name == "HEAD" ? "" : std::move(head.name);
}

void Repository::log_ref(View name, const Id& before, const Id& after, View reason) {
  const bool always = config.text("core.logallrefupdates") == "always";
  const bool usual = name == "HEAD" || name.starts_with(kBranches) || name.starts_with(kRemotes);
  if (always || name == "refs/stash" || (usual && config.flag("core.logallrefupdates", !top.empty())) ||
      refs.has_log(name))
    refs.append_log(name, {before, after, identity(Role::Committer, false), on_one_line(reason)});
}

void Repository::update_ref(View name, const Id& id, View reason) {
  const NamedId old = refs.resolve(name);
  if (!old.id) refs.check_room_for(old.name);
  if (old.id != id) {
    refs.write(old.name, id);
    log_ref(old.name, old.id, id, reason);
  }
  if (old.name != "HEAD" && old.name == branch()) log_ref("HEAD", old.id, id, reason);
}

String Repository::identity(Role role, bool strict) {
  const View title = role == Role::Author ? "Author" : "Committer";
  const View variable = role == Role::Author ? "GIT_AUTHOR_" : "GIT_COMMITTER_";
  const auto lookup = [&](View part) -> std::optional<String> {
    if (std::optional<String> value = process.getenv(concat(variable, part))) return value;
    const Setting* setting = config.find(lowered(concat(title, ".", part)));
    if (setting == nullptr) setting = config.find(lowered(concat("user.", part)));
    if (setting == nullptr && is_stashing) return part == "NAME" ? "git stash" : "git@stash";
    return setting != nullptr ? std::optional(setting->value) : std::nullopt;
  };
  const Identity& system = process.kernel().identity;
  std::optional<String> email = lookup("EMAIL");
  if (!email) email = process.getenv("EMAIL");
  if (!email) {
    email = formatted("{}@{}{}", user_name_or_number(process, process.files.who.user), system.host,
                      contains(system.host, '.') ? "" : ".(none)");
    if (strict && email->ends_with(')'))
      leave(kFatalStatus,
            formatted("{}{}fatal: unable to auto-detect email address (got '{}')\n", title, kWhoAreYou, *email));
  }
  String name = without_crud(lookup("NAME").value_or(""));
  if (name.empty() && strict)
    leave(kFatalStatus, formatted("{}{}fatal: empty ident name (for <{}>) not allowed\n", title, kWhoAreYou, *email));
  if (name.empty()) name = system.user;
  const String date = process.getenv(concat(variable, "DATE")).value_or("");
  const std::optional<When> when = date.empty() ? current_time(process) : parse_exact_date(process, date);
  if (!when) die("invalid date format: {}", date);
  return Person{name, without_crud(*email), *when}.text();
}

Id Repository::write_commit(const Id& tree, std::span<const Id> parents, View author, View message) {
  if (contains(message, '\0')) fail(kFatalStatus, "a NUL byte in commit log message not allowed.");
  String text = concat("tree ", tree.hex(), "\n");
  for (const Id& parent : parents) text += concat("parent ", parent.hex(), "\n");
  append_format(text, "author {}\ncommitter {}\n\n{}", author, identity(Role::Committer), message);
  return objects.write(Type::Commit, text);
}

String Repository::abbreviated(const Id& id, size_t length) {
  if (length == 0 && usual_digits_ == 0) {
    const View setting = config.text("core.abbrev", "auto");
    if (setting == "auto")
      usual_digits_ = std::max<size_t>(7, (static_cast<size_t>(std::bit_width(objects.packed_count())) + 1) / 2);
    else
      usual_digits_ =
          static_cast<size_t>(std::clamp<int64_t>(parse_integer(setting).value_or(Id::kHexSize), 4, Id::kHexSize));
  }
  length = length == 0 ? usual_digits_ : std::max<size_t>(length, 4);
  return id.hex().substr(0, length < Id::kHexSize && id ? objects.unique_length(id, length) : length);
}

}  // namespace fuelsh::git
