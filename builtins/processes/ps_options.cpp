// ps takes three kinds of option: Unix's with a dash, BSD's without one, and GNU's long ones.
#include "builtins/processes/ps.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

constexpr OptionInfo kPsOptions[] = {
    {'e', "", "", "every process; also -A, or ax"},
    {'d', "", "", "all but the leaders of sessions"},
    {'N', "deselect", "", "those that the other options leave out"},
    {'p', "pid", "LIST", "these processes; also -q, or a bare number"},
    {0, "ppid", "LIST", "the children of these"},
    {'s', "sid", "LIST", "those in these sessions"},
    {'u', "user", "LIST", "those of these users; also -U"},
    {'G', "group", "LIST", "those of these groups"},
    {'C', "", "LIST", "those with these names"},
    {'t', "tty", "LIST", "those on these terminals; only - selects any"},
    {'f', "", "", "the full format; also -F, -j, -l, -y, and BSD's j, l, u and v"},
    {'o', "format", "LIST", "these columns, each as NAME, NAME:WIDTH or NAME=HEADER"},
    {'O', "", "LIST", "these columns among the usual ones"},
    {0, "sort", "LIST", "order by these columns; - before one reverses it"},
    {'H', "", "", "indent children"},
    {0, "forest", "", "draw the tree; also f"},
    {0, "no-headers", "", "leave out the header; also h"},
    {0, "cols", "N", "cut lines at this width"},
};

class PsOptionReader {
 public:
  PsOptionReader(Process& process, Operands arguments) : process_(process), rest_(arguments) {
    if (const std::optional<String> columns = process.getenv("COLUMNS")) limit_width(*columns);
  }

  std::optional<PsRequest> read() {
    while (!rest_.empty() && process_.status() == 0) {
      const std::string_view word = take();
      charge(price::kItem);
      if (word.starts_with("--")) read_long(word.substr(2));
      else if (word.size() > 1 && word[0] == '-' && is_digit(word[1])) add_numbers(request_.pids, word.substr(1));
      else if (word.starts_with('-') && !is_bsd_with_dash(word)) read_letters(word.substr(1), false);
      else if (!word.empty() && is_digit(word[0])) read_bare_pids(word);
      else read_letters(word.substr(word.starts_with('-') ? 1 : 0), true);
    }
    if (process_.status() == 0) choose_columns();
    if (process_.status() != 0) return std::nullopt;
    return std::move(request_);
  }

 private:
  std::string_view take() { return std::exchange(rest_, rest_.subspan(1))[0]; }
  bool has(char letter) const { return contains(formats_, letter); }
  void refuse(std::string_view message) {
    if (process_.status() == 0) usage_error(process_, message);
  }

  // `ps -aux` and `ps -ax` have always worked.
  static bool is_bsd_with_dash(std::string_view word) {
    return contains(word, 'x') && word.substr(0, word.find('x')).find_first_of("CGOUgopqst") == kNowhere &&
           word.find_first_not_of("-aefuwxjl") == kNowhere && !contains(word, 'e');
  }

  void read_bare_pids(std::string_view word) {
    request_.bsd = true;
    add_numbers(request_.pids, word);
  }

  void read_letters(std::string_view letters, bool bsd) {
    request_.bsd = request_.bsd || bsd;
    if (letters.empty()) refuse("garbage option");
    for (size_t at = 0; at < letters.size() && process_.status() == 0; ++at) {
      charge(price::kItem);
      const char letter = letters[at];
      if (contains(bsd ? "OUkopqt" : "CGOUgopqstu", letter)) {
        if (at + 1 == letters.size() && rest_.empty()) return refuse(formatted("a list must follow -{}", letter));
        return read_value(letter, at + 1 < letters.size() ? letters.substr(at + 1) : take());
      }
      if (letter == 'w') request_.line_width = SIZE_MAX;
      else if (bsd) read_bsd_flag(letter);
      else read_unix_flag(letter);
    }
  }

  void read_unix_flag(char letter) {
    if (letter == 'e' || letter == 'A') request_.everything = true;
    else if (letter == 'a') request_.other_users = true;
    else if (letter == 'd') request_.all_but_leaders = true;
    else if (letter == 'x') request_.bsd = request_.without_terminal = true;
    else if (letter == 'N') request_.negated = true;
    else if (letter == 'H') request_.tree = PsRequest::Tree::Indented;
    else if (contains("fFjlyLT", letter)) formats_.append(has(letter) ? 0 : 1, letter);
    else if (letter == 'h') request_.headers = false;
    else if (contains("cmMPZ", letter)) process_.lack(formatted("-{}", letter));
    else refuse("unsupported SysV option");
  }

  void read_bsd_flag(char letter) {
    if (letter == 'a') request_.other_users = true;
    else if (letter == 'x') request_.without_terminal = true;
    else if (letter == 'r') request_.only_running = true;
    else if (letter == 'f') request_.tree = PsRequest::Tree::Drawn;
    else if (letter == 'h') request_.headers = false;
    else if (letter == 'n') request_.numeric = true;
    else if (letter == 'c') only_names_ = true;
    else if (contains("jluv", letter)) bsd_format_ = letter;
    else if (contains("emsLTXZ", letter)) process_.lack(formatted("the option {}", letter));
    else if (!contains("gHS", letter)) refuse("unsupported option (BSD syntax)");
  }

  void read_long(std::string_view word) {
    constexpr std::pair<std::string_view, char> kWithValues[] = {
        {"pid", 'p'},  {"quick-pid", 'p'}, {"ppid", 'P'},    {"sid", 's'},  {"user", 'u'},
        {"User", 'u'}, {"group", 'G'},     {"Group", 'G'},   {"tty", 't'},  {"format", 'o'},
        {"sort", 'k'}, {"cols", 'W'},      {"columns", 'W'}, {"width", 'W'}};
    const std::string_view name = word.substr(0, word.find('='));
    for (const auto& [known, letter] : kWithValues) {
      if (name != known) continue;
      if (name == word && rest_.empty()) return refuse(formatted("a value must follow --{}", name));
      return read_value(letter, name == word ? take() : word.substr(name.size() + 1));
    }
    if (word == "forest") request_.tree = PsRequest::Tree::Drawn;
    else if (word == "deselect") request_.negated = true;
    else if (word.starts_with("no-head") || word.starts_with("nohead")) request_.headers = false;
    else if (name == "context" || name == "info" || name == "rows" || name == "lines")
      process_.lack(formatted("--{}", name));
    else if (word != "headers" && word != "cumulative") refuse("unknown gnu long option");
  }

  void read_value(char letter, std::string_view text) {
    switch (letter) {
      case 'p':
      case 'q': return add_numbers(request_.pids, text);
      case 'P': return add_numbers(request_.parents, text);
      case 's': return add_numbers(request_.sessions, text);
      case 'g':
        if (!text.empty() && is_digit(text[0])) return add_numbers(request_.sessions, text);
        [[fallthrough]];
      case 'G': return add_accounts(request_.groups, text, group_id, "group");
      case 'u':
      case 'U': return add_accounts(request_.users, text, user_id, "user");
      case 'o': return add_columns(text);
      case 'O':
        add_columns("pid");
        add_columns(text);
        return add_columns("state,tname,time,command");
      case 'k': return add_order(text);
      case 'W': return limit_width(text);
      default: break;
    }
    request_.has_list = true;
    for (const std::string_view item : listed_items(text)) {
      if (letter == 'C') request_.names.push_back(item.substr(0, kLongestProcessName));
      else if (item == "-" || item == "?") request_.everything = true;
      else refuse("TTY could not be found");
    }
  }

  void limit_width(std::string_view text) {
    if (const int64_t width = parse_integer(text).value_or(0); width > 0 && width < INT32_MAX)
      request_.line_width = static_cast<size_t>(width);
  }

  void add_numbers(Vector<int64_t>& list, std::string_view text) {
    request_.has_list = true;
    const Vector<std::string_view> items = listed_items(text);
    if (items.empty()) refuse("improper list");
    for (const std::string_view item : items) {
      const std::optional<int64_t> number = parse_integer(item);
      if (!number) return refuse("process ID list syntax error");
      if (*number < 1 || *number > INT32_MAX) return refuse("process ID out of range");
      list.push_back(*number);
    }
  }

  void add_accounts(Vector<int64_t>& list, std::string_view text,
                    std::optional<uint32_t> (*find)(Process&, std::string_view), std::string_view kind) {
    request_.has_list = true;
    for (const std::string_view item : listed_items(text)) {
      const std::optional<uint32_t> id = find(process_, item);
      if (!id) return refuse(formatted("{} name does not exist", kind));
      list.push_back(*id);
    }
  }

  void add_order(std::string_view text) {
    for (const std::string_view item : listed_items(text)) {
      const PsField* field = find_ps_field(item.substr(contains("+-", item[0]) ? 1 : 0));
      if (field == nullptr) return refuse("unknown sort specifier");
      request_.order.push_back({field, item[0] == '-'});
    }
  }

  void add_columns(std::string_view text) {
    constexpr int64_t kWidest = 4096;
    for (const std::string_view item : listed_items(text)) {
      const std::string_view spec = item.substr(0, item.find('='));
      const std::string_view name = spec.substr(0, spec.find(':'));
      const PsField* field = find_ps_field(name);
      if (field == nullptr) {
        process_.kernel().note_unsupported("ps", formatted("the column {} (L-SYS-007)", name));
        return refuse(formatted("unknown user-defined format specifier \"{}\"", name));
      }
      PsColumn column{field, spec == item ? field->header : item.substr(spec.size() + 1), field->width};
      const int64_t width = name != spec   ? parse_integer(spec.substr(name.size() + 1)).value_or(0)
                            : spec != item ? std::max<int64_t>(field->width, std::ssize(column.header))
                                           : field->width;
      if (width < 1 || width > kWidest) return refuse("column widths must be unsigned decimal numbers");
      column.width = static_cast<int>(width);
      request_.columns.push_back(column);
    }
  }

  void add_unix_columns() {
    const bool is_full = has('f') || has('F');
    const bool is_long = has('l');
    const auto add_if = [&](bool wanted, std::string_view names) { add_columns(wanted ? names : ""); };
    add_if(is_long, has('y') ? "s" : "f,s");
    add_if(is_full || is_long, is_full ? "user=UID" : "uid");
    add_columns("pid");
    add_if(has('T'), "spid");
    add_if(is_full || is_long, "ppid");
    add_if(has('j'), "pgid,sid");
    add_if(has('L'), "lwp");
    add_if(is_full || is_long, "c");
    add_if(has('L') && is_full, "nlwp");
    add_if(is_long, has('y') ? "opri,ni,rss,sz,wchan" : "opri,ni,addr_1,sz,wchan");
    add_if(has('F'), is_long ? "rss,psr" : "sz,rss,psr");
    add_if(is_full, "stime");
    add_columns(request_.bsd ? "tname,stat,bsdtime" : "tname,time");
    add_columns(is_full || request_.bsd ? "cmd" : "ucmd");
  }

  void choose_columns() {
    if (!request_.columns.empty()) {
      if (bsd_format_ != 0 || has('f') || has('F') || has('l')) refuse("conflicting format options");
    } else if (bsd_format_ == 'u') {
      add_columns("user,pid,pcpu,pmem,vsz,rss,tname,stat,start_time,bsdtime,args");
    } else if (bsd_format_ == 'j') {
      add_columns("ppid,pid,pgid,sid,tname,tpgid,stat,uid,bsdtime,args");
    } else if (bsd_format_ == 'l') {
      add_columns("f,uid,pid,ppid,priority,ni,vsz,rss,wchan,stat,tname,bsdtime,args");
    } else if (bsd_format_ == 'v') {
      add_columns("pid,tname,stat,bsdtime,majflt,trs,drs,rss,pmem,args");
    } else if (request_.bsd && formats_.empty()) {
      add_columns("pid,tname,stat,bsdtime,args");
    } else {
      add_unix_columns();
    }
    for (PsColumn& column : request_.columns) {
      if (only_names_ && column.field->text == find_ps_field("args")->text) column.field = find_ps_field("comm");
      if (request_.numeric && column.field->fit == PsField::kAccount)
        column.field = find_ps_field(column.field->header.ends_with("USER") ? "uid" : "gid");
    }
  }

  Process& process_;
  Operands rest_;
  PsRequest request_;
  String formats_;  // Unix's letters
  char bsd_format_ = 0;
  bool only_names_ = false;
};

}  // namespace

std::optional<PsRequest> read_ps_options(Process& process, Operands arguments) {
  return PsOptionReader(process, arguments).read();
}

extern constexpr Utility kPs =
    raw_utility<run_ps>("ps", "[OPTION]...", "list the sandbox's processes", {kProcps}, option_table<kPsOptions>());

}  // namespace fuelsh
