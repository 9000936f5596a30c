#include "builtins/git/store/mailmap.h"

namespace fuelsh::git {

// "Proper Name <proper@address> Other Name <other@address>", where any but the last address may be missing.
void Mailmap::read(Bytes text) {
  for (View line : split(texts_.emplace_back(std::move(text)), '\n')) {
    if (line.starts_with('#') || !contains(line, '>')) continue;
    const View name = trim_space(take_until(line, '<'));
    const View email = take_until(line, '>');
    const bool has_second = contains(line, '<') && contains(line, '>');
    const View other_name = has_second ? trim_space(take_until(line, '<')) : "";
    Person& proper =
        proper_[lowered(concat(has_second ? take_until(line, '>') : email, other_name.empty() ? "" : ">", other_name))];
    if (!name.empty()) proper.name = name;
    if (has_second) proper.email = email;
  }
}

Person Mailmap::of(Person person) const {
  if (proper_.empty()) return person;
  const Person* proper = proper_.find(lowered(concat(person.email, ">", person.name)));
  if (proper == nullptr) proper = proper_.find(lowered(person.email));
  if (proper != nullptr && !proper->name.empty()) person.name = proper->name;
  if (proper != nullptr && !proper->email.empty()) person.email = proper->email;
  return person;
}

}  // namespace fuelsh::git
