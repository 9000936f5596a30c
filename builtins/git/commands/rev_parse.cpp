// rev-parse and symbolic-ref: names, and facts about the repository.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/revisions.h"

namespace fuelsh::git {
namespace {

// Each word is answered in its turn, and options apply to the words after them.
class RevParse {
 public:
  explicit RevParse(Repository& repo) : repo_(repo) {}

  Status run(Operands words) {
    const bool has_dashes = std::ranges::find(words, "--") != words.end();
    bool in_paths = false;
    bool past_dashes = false;
    bool wants_own_path = false;
    for (const View word : words) {
      Vector<Tip> tips;
      if (std::exchange(wants_own_path, word == "--git-path")) {
        repo_.out.line(concat(repo_.git_folder == ".git" ? way_up() : "",
                              word == "hooks"
                                  ? String(repo_.config.text("core.hookspath", join_path(repo_.common_folder, word)))
                                  : repo_.path(word)));
      } else if (wants_own_path) {
        continue;
      } else if (!in_paths && word.starts_with('-') && word != "--") {
        read_option(word);
      } else if (!in_paths && word != "--" && add_tips(repo_, word, tips)) {
        if (tips.size() > 1 && word.find("..") != kNowhere) std::ranges::reverse(tips);
        for (Tip& tip : tips) verifies_ ? verified_.push_back(std::move(tip)) : print(tip);
      } else if (verifies_ && word != "--" && !past_dashes) {
        refuse_to_verify();
      } else {
        past_dashes |= word == "--";
        if (has_dashes && !past_dashes) die("bad revision '{}'", word);
        if (!verifies_) repo_.out.line(word);
        if (!past_dashes && !could_be_path(repo_, word)) die_of_unknown_name(repo_, word);
        in_paths = true;
      }
    }
    if (verifies_ && verified_.size() != 1) refuse_to_verify();
    if (verifies_) print(verified_[0]);
    return 0;
  }

 private:
  [[noreturn]] void refuse_to_verify() const {
    if (quiet_) leave(1);
    die("Needed a single revision");
  }

  void print(const Tip& tip) {
    String text = digits_ ? repo_.abbreviated(tip.id, *digits_) : tip.id.hex();
    if (form_ == "--symbolic") {
      text = tip.name;
    } else if (!form_.empty()) {
      text = repo_.refs.resolve(ref_named(repo_, tip.name)).name;
      if (text.empty()) return;
      if (form_ == "--abbrev-ref") text = repo_.refs.shorten(text);
    }
    repo_.print("{}{}\n", tip.excluded ? "^" : "", text);
  }

  String absolute(View path) { return *repo_.files.real_path(path); }
  String way_up() const { return repo_.prefix.empty() ? "" : relative_to("", repo_.prefix); }

  std::optional<String> fact(View option) {
    const auto truth = [](bool value) { return String(value ? "true" : "false"); };
    const String folder = absolute(repo_.git_folder);
    const bool in_folder = repo_.started_in == folder || is_under(repo_.started_in, folder);
    const bool at_top = repo_.started_in == repo_.top && repo_.git_folder == ".git";
    if (option == "--show-toplevel") repo_.require_working_tree();
    if (option == "--show-toplevel") return repo_.top;
    if (option == "--show-prefix") return repo_.prefix;
    if (option == "--show-cdup") return way_up();
    if (option == "--absolute-git-dir") return folder;
    if (option == "--git-dir")
      return !repo_.named_folder.empty()  ? repo_.named_folder
             : at_top                     ? ".git"
             : repo_.started_in == folder ? "."
                                          : folder;
    if (option == "--git-common-dir")
      return repo_.common_folder == ".git"             ? way_up() + ".git"
             : repo_.started_in == repo_.common_folder ? "."
                                                       : repo_.common_folder;
    if (option == "--is-inside-work-tree") return truth(!repo_.top.empty() && !in_folder);
    if (option == "--is-inside-git-dir") return truth(in_folder);
    if (option == "--is-bare-repository") return truth(repo_.top.empty() && repo_.config.flag("core.bare", true));
    if (option == "--is-shallow-repository")
      return truth(exists(repo_.files, join_path(repo_.common_folder, "shallow")));
    if (option == "--show-object-format") return "sha1";
    return std::nullopt;
  }

  void read_option(View word) {
    View value = word;
    const View option = take_until(value, '=');
    const View prefix = word == "--all"        ? "refs/"
                        : word == "--branches" ? kBranches
                        : word == "--tags"     ? kTags
                        : word == "--remotes"  ? kRemotes
                                               : "";
    if (option == "--short") digits_ = static_cast<size_t>(std::min<int64_t>(take_number(value), Id::kHexSize));
    if (option == "--verify" || option == "--short") verifies_ = true;
    else if (option == "-q" || option == "--quiet") quiet_ = true;
    else if (is_one_of(option, "--abbrev-ref --symbolic --symbolic-full-name"))
      form_ = form_ == "--abbrev-ref" ? form_ : option;
    else if (!prefix.empty())
      for (const NamedId& ref : repo_.refs.list(prefix))
        print({ref.id, ref.name.substr(word == "--all" ? 0 : prefix.size())});
    else if (const std::optional<String> answer = fact(word)) repo_.out.line(*answer);
    else if (option != "--end-of-options" && option != "--show-superproject-working-tree")
      refuse(concat("rev-parse ", option), kUsageStatus);
  }

  Repository& repo_;
  bool verifies_ = false;
  bool quiet_ = false;
  View form_;
  std::optional<size_t> digits_;
  Vector<Tip> verified_;
};

}  // namespace

Status run_rev_parse(Repository& repo, Operands words) { return RevParse(repo).run(words); }

Status run_symbolic_ref(Repository& repo, Operands words) {
  const Options options("symbolic-ref", words, {"q|quiet short"});
  if (options.operands.empty() || options.operands.size() > 2) options.usage("[-q] [--short] NAME [REF]");
  const View name = options.operands[0];
  if (options.operands.size() == 2) {
    const View target = options.operands[1];
    if (name == "HEAD" && !target.starts_with("refs/")) die("Refusing to point HEAD outside of refs/");
    if (!is_valid_ref_name(target)) die("Refusing to set '{}' to invalid ref '{}'", name, target);
    const Id before = repo.refs.id(name);
    repo.refs.write_symbolic(name, target);
    if (const Id after = repo.refs.id(name)) repo.log_ref(name, before, after, "");
    return 0;
  }
  const String target = repo.refs.resolve(name).name;
  if (target == name && options["quiet"]) return 1;
  if (target == name) die("ref {} is not a symbolic ref", name);
  repo.out.line(options["short"] ? repo.refs.shorten(target) : target);
  return 0;
}

}  // namespace fuelsh::git
