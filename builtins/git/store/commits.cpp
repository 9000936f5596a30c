#include "builtins/git/store/commits.h"

namespace fuelsh::git {

Person Person::parse(View text) {
  Person person;
  person.name = trim_end(take_until(text, '<'));
  person.email = take_until(text, '>');
  text = trim_space(text.substr(text.rfind('>') + 1));
  person.when.seconds = take_number(text);
  take_prefix(text, " ");
  const bool west = take_prefix(text, "-");
  take_prefix(text, "+");
  person.when.zone = static_cast<int>(take_number(text) % 1'000'000) * (west ? -1 : 1);
  return person;
}

View field_of(View object, View name) {
  for (View line = take_line(object); !line.empty(); line = take_line(object)) {
    if (take_prefix(line, name) && take_prefix(line, " ")) return line;
  }
  return {};
}

View message_of(View object) {
  while (!take_line(object).empty()) continue;
  charge_bytes(object.size(), price::kScan);
  return object.substr(0, object.find('\0'));
}

View without_signature(View message) {
  size_t size = message.size();
  for (View rest = message; !rest.empty();) {
    const size_t start = message.size() - rest.size();
    View line = take_line(rest);
    if (take_prefix(line, "-----BEGIN ") && (line == "PGP SIGNATURE-----" || line == "PGP MESSAGE-----" ||
                                             line == "SSH SIGNATURE-----" || line == "SIGNED MESSAGE-----"))
      size = start;
  }
  return message.substr(0, size);
}

Commit* Commits::mention(const Id& id) {
  const auto number = static_cast<uint32_t>(by_id_.size());
  Commit*& commit = by_id_[id.raw()];
  if (commit == nullptr) commit = arena_.make<Commit>(id, number);
  return commit;
}

Commit* Commits::load(Commit* commit) {
  if (commit->loaded) return commit;
  const Object object = objects_.find(commit->id);
  if (object.type != Type::Commit) die("bad object {}", commit->id.hex());
  View rest = commit->text = arena_.copy(object.data.view());
  const auto take_id = [&] {
    const std::optional<Id> id = Id::from_hex(take_line(rest));
    if (!id) die("bogus commit object {}", commit->id.hex());
    return *id;
  };
  if (!take_prefix(rest, "tree ")) rest = {};
  commit->tree = take_id();
  Vector<Commit*> parents;
  while (!commit->grafted && take_prefix(rest, "parent ")) parents.push_back(mention(take_id()));
  commit->parents = arena_.copy(std::span<Commit* const>(parents));
  commit->date = commit->committer().when.seconds;
  commit->loaded = true;
  return commit;
}

Id peel(Objects& objects, Id id, Type wanted) {
  while (id) {
    const Object object = objects.find(id);
    if (object && (object.type == wanted || (wanted == Type::None && object.type != Type::Tag))) return id;
    if (object.type != Type::Tag && (object.type != Type::Commit || wanted != Type::Tree)) break;
    id = Id::from_hex(field_of(object.data, object.type == Type::Tag ? "object" : "tree")).value_or(Id());
  }
  return {};
}

}  // namespace fuelsh::git
