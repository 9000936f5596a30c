#include <algorithm>

#include "builtins/text/common.h"
#include "builtins/text/sort_lines.h"

namespace fuelsh {
namespace {

class Graph {
 public:
  // `words` are pairs: the first must come before the second.
  explicit Graph(std::span<const std::string_view> words) {
    const SortKey by_name[1];
    Vector<size_t> node_of(words.size());
    for (const SortedLine& word : sort_lines(words, by_name)) {
      if (!word.repeats) nodes_.push_back({words[word.index]});
      node_of[word.index] = nodes_.size() - 1;
    }
    for (size_t at = words.size(); at > 0; at -= 2) {
      charge(2 * price::kAllocation);
      if (node_of[at - 2] == node_of[at - 1]) continue;
      nodes_[node_of[at - 2]].successors.push_back(node_of[at - 1]);
      ++nodes_[node_of[at - 1]].waits_for;
    }
  }

  void print(Process& process, std::string_view path) {
    Vector<size_t> queue;
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].waits_for == 0) queue.push_back(node);
    }
    for (size_t done = 0; done < nodes_.size(); ++done) {
      while (done == queue.size()) {
        process.fail("{}: input contains a loop:", path);
        const size_t freed = break_loop(process);
        if (--nodes_[freed].waits_for == 0) queue.push_back(freed);
      }
      const Node& node = nodes_[queue[done]];
      charge(static_cast<int64_t>(node.successors.size() + 1) * price::kItem);
      process.out().line(node.name);
      for (const size_t next : node.successors) {
        if (--nodes_[next].waits_for == 0) queue.push_back(next);
      }
    }
  }

 private:
  struct Node {
    std::string_view name;
    Vector<size_t> successors;  // the latest first
    size_t waits_for = 0;
  };

  // Walks edges backwards, going round the names in order, until it meets its own trail. Names that loop, removes the
  // edge that closed it, and gives the node that the edge led to.
  size_t break_loop(Process& process) {
    Vector<size_t> trail;
    Vector<bool> on_trail(nodes_.size());
    for (size_t node = 0;; node = (node + 1) % nodes_.size()) {
      Vector<size_t>& successors = nodes_[node].successors;
      charge(price::kItem + static_cast<int64_t>(successors.size()));
      if (nodes_[node].waits_for == 0) continue;
      const auto edge =
          trail.empty() ? successors.end() : std::find(successors.begin(), successors.end(), trail.back());
      if (!trail.empty() && edge == successors.end()) continue;
      if (on_trail[node]) {
        successors.erase(edge);
        size_t at = trail.size();
        do process.warn("{}", nodes_[trail[--at]].name);
        while (trail[at] != node);
        return trail.back();
      }
      on_trail[node] = !trail.empty();
      trail.push_back(node);
    }
  }

  Vector<Node> nodes_;  // by name
};

Status run_tsort(Process& process, Operands paths) {
  if (paths.size() > 1) return extra_operand(process, paths[1]);
  const std::string_view path = or_standard_input(paths)[0];
  const std::optional<Bytes> whole = read_whole(process, path);
  if (!whole) return process.status();
  Vector<std::string_view> words;
  split_at(*whole, " \t\n", true, words);
  if (words.size() % 2 != 0) return process.fail("{}: input contains an odd number of tokens", path);
  Graph(words).print(process, path);
  return process.status();
}

}  // namespace

extern constexpr Utility kTsort =
    utility<run_tsort>("tsort", "[FILE]", "order names so that each pair's first comes before its second");

}  // namespace fuelsh
