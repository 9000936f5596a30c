#include "builtins/git/diff/renames.h"

#include <algorithm>

#include "runtime/base/sort.h"

namespace fuelsh::git {
namespace {

// A file as a bag of pieces: its lines, cut every 64 bytes. Pieces are told apart by the same hash as git's, since one
// that collides counts as shared and so changes the percentage.
class Pieces {
 public:
  explicit Pieces(View data) : size(data.size()) {
    const bool text = !looks_binary(data);
    charge_bytes(data.size(), price::kHeavy);
    uint32_t low = 0;
    uint32_t high = 0;
    uint32_t length = 0;
    for (size_t at = 0; at < data.size(); ++at) {
      if (text && data[at] == '\r' && data.substr(at + 1).starts_with('\n')) continue;
      high = high << 7 ^ std::exchange(low, (low << 7 ^ high >> 25) + static_cast<unsigned char>(data[at])) >> 25;
      if (++length < 64 && data[at] != '\n') continue;
      pieces_.push_back({(low + high * 97) % 107927, length});
      low = high = length = 0;
    }
    charge(std::ssize(pieces_) * 6 * price::kItem);
    std::ranges::sort(pieces_, {}, &Piece::hash);
    size_t kept = 0;
    for (const Piece piece : pieces_) {
      if (kept > 0 && pieces_[kept - 1].hash == piece.hash) pieces_[kept - 1].bytes += piece.bytes;
      else pieces_[kept++] = piece;
    }
    pieces_.resize(kept);
  }

  uint64_t shared_with(const Pieces& other) const {
    charge((std::ssize(pieces_) + std::ssize(other.pieces_)) * price::kStep);
    uint64_t shared = 0;
    auto theirs = other.pieces_.begin();
    for (const Piece& piece : pieces_) {
      while (theirs != other.pieces_.end() && theirs->hash < piece.hash) ++theirs;
      if (theirs != other.pieces_.end() && theirs->hash == piece.hash) shared += std::min(piece.bytes, theirs->bytes);
    }
    return shared;
  }

  uint64_t size;

 private:
  struct Piece {
    uint32_t hash;
    uint32_t bytes;
  };
  Vector<Piece> pieces_;
};

class RenameFinder {
 public:
  RenameFinder(Repository& repo, Changes& changes, const RenameRules& rules)
      : repo_(repo), changes_(changes), rules_(rules) {
    for (Change& change : changes) {
      charge(price::kItem);
      const char letter = change.letter();
      if (letter == 'D') gone_.push_back({&change, &change.before});
      if (letter == 'A') come_.push_back({&change, &change.after});
    }
  }

  void run() {
    if (gone_.empty() || come_.empty()) return;
    const Id empty = id_of(Type::Blob, "");
    for (Vector<Candidate>* list : {&gone_, &come_}) {
      for (Candidate& file : *list) {
        if (!file.side->version.id) contents_of(repo_, *file.side);
        file.paired = !rules_.empty_files && file.side->version.id == empty;
      }
    }
    drop_paired();
    pair_equal();
    drop_paired();
    if (rules_.least_score < RenameRules::kWhole) pair_by_name();
    drop_paired();
    if (rules_.least_score < RenameRules::kWhole) pair_alike();
    std::erase_if(changes_, [](const Change& change) { return change.similarity < 0; });
  }

 private:
  struct Candidate {
    Change* change;
    Side* side;
    bool paired = false;
    std::optional<Pieces> pieces;

    View name() const { return name_of(side->path); }
  };
  struct Pairing {
    Candidate* from = nullptr;
    Candidate* to = nullptr;
    int rank = -1;  // twice the score, and one for having the same name
  };

  void drop_paired() {
    for (Vector<Candidate>* list : {&gone_, &come_})
      std::erase_if(*list, [](const Candidate& file) { return file.paired; });
  }

  static void pair(Candidate& from, Candidate& to, int score) {
    from.paired = to.paired = true;
    to.change->before = from.change->before;
    to.change->similarity = std::max(score * 100 / RenameRules::kWhole, 1);
    from.change->similarity = -1;
  }

  int score(Candidate& from, Candidate& to, int least) {
    charge(2 * price::kItem);
    if (!is_file_mode(from.side->version.mode) || !is_file_mode(to.side->version.mode)) return 0;
    for (Candidate* file : {&from, &to}) {
      if (!file->pieces) file->pieces.emplace(contents_of(repo_, *file->side));
    }
    const auto [smaller, larger] = std::minmax(from.pieces->size, to.pieces->size);
    if (larger == 0 || smaller * RenameRules::kWhole < larger * static_cast<uint64_t>(least)) return 0;
    return static_cast<int>(from.pieces->shared_with(*to.pieces) * RenameRules::kWhole / larger);
  }

  void pair_equal() {
    StringMap<Vector<Candidate*>> by_id;
    for (Candidate& from : gone_) by_id[from.side->version.id.raw()].push_back(&from);
    for (Candidate& to : come_) {
      const Vector<Candidate*>* equal = by_id.find(to.side->version.id.raw());
      if (equal == nullptr) continue;
      Candidate* best = nullptr;
      int tried = 0;
      for (Candidate* from : *equal) {
        charge(price::kItem);
        if (from->paired || !same_kind(from->side->version.mode, to.side->version.mode)) continue;
        if (best == nullptr || from->name() == to.name()) best = from;
        if (from->name() == to.name() || ++tried == 100) break;
      }
      if (best != nullptr) pair(*best, to, RenameRules::kWhole);
    }
  }

  // Only names that each side has once, and with a higher bar.
  void pair_by_name() {
    StringMap<Vector<Candidate*>> by_name[2];
    for (Candidate& from : gone_) by_name[0][from.name()].push_back(&from);
    for (Candidate& to : come_) by_name[1][to.name()].push_back(&to);
    const int least = (rules_.least_score + RenameRules::kWhole) / 2;
    for (const auto& named : by_name[0]) {
      const Vector<Candidate*>* others = by_name[1].find(named.key.view());
      if (named.value.size() != 1 || others == nullptr || others->size() != 1) continue;
      if (const int found = score(*named.value[0], *others->front(), least); found >= least)
        pair(*named.value[0], *others->front(), found);
    }
  }

  // Each new file keeps its four best sources, and the best pairs of all are made first.
  void pair_alike() {
    if (rules_.limit > 0 && std::ssize(gone_) * int64_t{1} * std::ssize(come_) > rules_.limit * rules_.limit) {
      repo_.tell("warning: exhaustive rename detection was skipped due to too many files.\n");
      return;
    }
    Vector<Pairing> pairings;
    for (Candidate& to : come_) {
      Pairing best[4];
      for (Candidate& from : gone_) {
        const int rank = 2 * score(from, to, rules_.least_score) + (from.name() == to.name() ? 1 : 0);
        Pairing& worst = *std::ranges::min_element(best, {}, &Pairing::rank);
        if (rank > worst.rank) worst = {&from, &to, rank};
      }
      for (const Pairing& pairing : best) {
        if (pairing.rank >= 2 * rules_.least_score) pairings.push_back(pairing);
      }
      to.pieces.reset();
    }
    merge_sort(pairings, [](const Pairing& a, const Pairing& b) {
      charge(price::kItem);
      return a.rank > b.rank;
    });
    for (const Pairing& pairing : pairings) {
      if (!pairing.from->paired && !pairing.to->paired) pair(*pairing.from, *pairing.to, pairing.rank / 2);
    }
  }

  Repository& repo_;
  Changes& changes_;
  const RenameRules& rules_;
  Vector<Candidate> gone_;
  Vector<Candidate> come_;
};

}  // namespace

void find_renames(Repository& repo, Changes& changes, const RenameRules& rules) {
  RenameFinder(repo, changes, rules).run();
}

String show_rename(Repository& repo, View from, View to) {
  if (repo.quoted(from) != from || repo.quoted(to) != to) return concat(repo.quoted(from), " => ", repo.quoted(to));
  const size_t shorter = std::min(from.size(), to.size());
  size_t head = 0;
  for (size_t at = 0; at < shorter && from[at] == to[at]; ++at) head = from[at] == '/' ? at + 1 : head;
  // The slash that ends the head may also start the tail.
  size_t tail = 0;
  for (size_t back = 1; back + head <= shorter + (head > 0 ? 1 : 0) && from[from.size() - back] == to[to.size() - back];
       ++back)
    tail = from[from.size() - back] == '/' ? back : tail;
  if (head + tail == 0) return concat(from, " => ", to);
  const auto middle = [&](View path) { return path.substr(head, path.size() - std::min(path.size(), head + tail)); };
  return formatted("{}{{{} => {}}}{}", from.substr(0, head), middle(from), middle(to), from.substr(from.size() - tail));
}

}  // namespace fuelsh::git
