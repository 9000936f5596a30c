// .mailmap: the names and addresses by which people wish to be shown.
#pragma once

#include "builtins/git/store/commits.h"

namespace fuelsh::git {

class Mailmap {
 public:
  void read(Bytes text);
  Person of(Person person) const;

 private:
  Vector<Bytes> texts_;
  StringMap<Person> proper_;  // by "EMAIL" or "EMAIL>NAME", in lower case
};

}  // namespace fuelsh::git
