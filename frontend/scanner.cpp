#include "frontend/scanner.h"

#include <algorithm>
#include <array>

#include "runtime/base/format.h"

namespace fuelsh {
namespace {

constexpr size_t kMostShown = 2000;

int sum_of(Lanes lanes) {
  using Halves = uint64_t __attribute__((vector_size(sizeof lanes)));
  const auto halves = Halves(lanes);
  const uint64_t bytes = halves[0] + halves[1];
  const uint64_t pairs = (bytes & 0x00FF00FF00FF00FF) + (bytes >> 8 & 0x00FF00FF00FF00FF);
  return static_cast<int>(pairs * 0x0001000100010001 >> 48);
}

int count_newlines(const char* const start, const char* end) {
  const char* at = start;
  constexpr ptrdiff_t kMostRounds = 127;  // that a lane can count
  int count = 0;
  while (end - at >= 16) {
    Lanes sums{};
    for (ptrdiff_t rounds = std::min((end - at) / 16, kMostRounds); rounds > 0; --rounds, at += 16) {
      sums -= Lanes(lanes_at(at) == '\n');
    }
    count += sum_of(sums);
  }
  if (at != end && end - start >= 16) {  // the last 16 bytes, but for those that have been counted
    constexpr Lanes kPlaces{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto counted = static_cast<unsigned char>(16 - (end - at));
    return count + sum_of(-Lanes((lanes_at(end - 16) == '\n') & (kPlaces >= counted)));
  }
  for (; at != end; ++at) count += static_cast<int>(*at == '\n');
  return count;
}

// What cannot be in a word that has no quotes or expansions.
constexpr auto kEndsBareWord = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c)
    table[c] = is_metacharacter(static_cast<char>(c)) || contains("'\"\\$`", static_cast<char>(c));
  return table;
}();

// Where the token at the end of `line` starts, taking operators and the words that they touch as one.
size_t last_token_start(std::string_view line) {
  size_t start = line.size();
  for (; start > 0 && !contains(" \t'\"`\\", line[start - 1]); --start) {
    if (line[start - 1] == '#' && start > 1 && is_metacharacter(line[start - 2])) return line.size();  // a comment
  }
  owe_bytes(line.size() - start, price::kByteLoop);
  return start;
}

}  // namespace

Scanner::Scanner(std::string_view source, int first_line, Arena& arena)
    : source_(source),
      arena_(arena),
      begin_(source.data()),
      at_(begin_),
      end_(at_ + source.size()),
      whole_until_(at_),
      run_(at_),
      line_(first_line) {}

void Scanner::end_run(const char* next) {
  if (at_ != run_) runs_.emplace_back(run_, at_);
  run_start_ = mark();
  run_ = at_ = next;
}

std::string_view Scanner::gather(Mark start) {
  const size_t size = mark() - start;
  charge_bytes(size, price::kCopy);
  char* text = static_cast<char*>(arena_.take(size));
  size_t left = run_start_ - start;
  std::copy(run_, at_, text + left);
  for (auto run = runs_.rbegin(); left > 0; ++run) {
    owe(price::kStep);
    const size_t part = std::min(left, run->size());
    left -= part;
    run->copy(text + left, part, run->size() - part);
  }
  return {text, size};
}

void Scanner::rewrite(Mark start, std::string_view text) {
  end_run(at_);
  while (run_start_ > start) {
    const size_t part = std::min(run_start_ - start, runs_.back().size());
    run_start_ -= part;
    runs_.back().remove_suffix(part);
    if (runs_.back().empty()) runs_.pop_back();
  }
  runs_.push_back(arena_.copy(text));
  run_start_ += text.size();
}

bool Scanner::rewind(Mark start) {
  if (start >= run_start_) at_ = run_ + (start - run_start_);
  return start >= run_start_;
}

// The text that the piece stands for has been passed, and the run before that ended.
void Scanner::enter_piece(std::string_view text, std::string_view alias) {
  outer_.push_back({begin_, at_, end_, whole_until_, alias});
  open_aliases_ += static_cast<int>(!alias.empty());
  begin_ = at_ = run_ = whole_until_ = text.data();
  end_ = at_ + text.size();
}

void Scanner::leave_piece() {
  const Suspended& outer = outer_.back();
  open_aliases_ -= static_cast<int>(!outer.alias.empty());
  end_run(outer.at);
  begin_ = outer.begin;
  end_ = outer.end;
  whole_until_ = outer.whole_until;
  outer_.pop_back();
}

bool Scanner::leave_pieces(bool aliases_too) {
  while (at_ == end_ && !outer_.empty() && (aliases_too || outer_.back().alias.empty())) leave_piece();
  return at_ != end_;
}

void Scanner::join_if_cut() {
  // A token is cut if the line ends in it with a backslash, and the next line goes on without a blank.
  const auto cut_token = [&](std::string_view line) {
    const bool cut = line.size() > 2 && line.ends_with("\\\n") && !is_blank(peek(line.size()));
    return cut ? last_token_start(line.substr(0, line.size() - 2)) : line.size();
  };
  const auto next_line = [&] { return rest().substr(0, std::min(rest().find('\n'), rest().size() - 1) + 1); };
  std::string_view line = next_line();
  if (const size_t start = cut_token(line); start > 0 || line.empty()) {
    whole_until_ = at_ + (start + 2 < line.size() ? start : line.size());
    return;
  }
  end_run(at_);
  String joined;
  do {
    charge(price::kItem + current_meter->fuel_for(line.size(), price::kScan));
    joined += line.substr(0, line.size() - 2);
    run_ = at_ += line.size();
    leave_pieces(false);
    line = next_line();
  } while (line == "\\\n" || (!line.empty() && line[0] != '#' && cut_token(line) == 0));
  if (line.ends_with('\n') && !line.ends_with("\\\n")) line.remove_suffix(1);
  at_ += line.size();
  enter_piece(arena_.copy(joined += line), {});
}

void Scanner::skip_to_token() {
  for (bool comment = false;;) {
    if (at_ == end_) {
      if (outer_.empty()) return;
      const bool alias = !outer_.back().alias.empty();
      alias_blank_ = alias_blank_ || (alias && is_blank(end_[-1]));
      leave_piece();
      if (alias && !is_blank(peek())) rewrite(mark(), " ");
    } else if (comment || *at_ == '#') {
      at_ += std::min(rest().find('\n'), rest().size());
      if (at_ != end_) return;
      comment = true;
    } else if (is_blank(*at_)) {
      ++at_;
    } else if (*at_ != '\\' || !take("\\\n")) {
      return join_token();
    }
  }
}

std::string_view Scanner::peek_bare_word(size_t most) const {
  const char* stop = at_;
  const char* const last = at_ + std::min(most, rest().size());
  while (stop != last && !kEndsBareWord[static_cast<unsigned char>(*stop)]) ++stop;
  const bool ends =
      stop == end_ || is_metacharacter(*stop) ||
      (*stop == '\\' && stop + 1 != end_ && stop[1] == '\n' && (stop + 2 == end_ || is_metacharacter(stop[2])));
  return ends ? std::string_view(at_, static_cast<size_t>(stop - at_)) : std::string_view();
}

std::string_view Scanner::peek_token() const {
  if (at_end() || peek() == '\n') return "newline";
  for (const std::string_view token :
       {";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&", "<<", ">>", "<&", ">&", "<>", ">|", "&>"}) {
    if (rest().starts_with(token)) return token;
  }
  const std::string_view text = rest().substr(0, kMostShown);
  size_t size = 0;
  for (; size < text.size() && !is_metacharacter(text[size]); ++size) {
    const bool substitution = text.substr(size).starts_with("$(") || text.substr(size).starts_with("${");
    if (text[size] == '\\') ++size;
    else if (substitution || contains("'\"`", text[size])) {
      size += static_cast<size_t>(substitution);
      size += std::min(find_closer(text.substr(size)), text.size());
    }
  }
  return text.substr(0, std::max<size_t>(size, 1));
}

const Value* find_alias(const StringMap<Value>& aliases, std::string_view name) {
  const Prepaid prepaid(32 * price::kItem + std::ssize(name));
  return aliases.find(name);
}

bool Scanner::expand_alias(const ParseState& state) {
  const std::string_view name = peek_bare_word();
  if (name.empty()) return false;
  if (state.alias_candidates != nullptr) state.alias_candidates->emplace_back(name);
  const Value* replacement = find_alias(*state.aliases, name);
  if (replacement == nullptr) return false;
  const std::string_view text = replacement->view();
  charge(price::kItem * static_cast<int64_t>(outer_.size() + 1));
  if (std::ranges::find(outer_, name, &Suspended::alias) != outer_.end()) return false;
  charge_bytes(text.size(), price::kCompile);
  end_run(at_ + name.size());
  if (!text.empty()) enter_piece(text, name);
  return true;
}

int Scanner::line_at(size_t offset) {
  const char* counted = source_.data() + counted_to_;
  const char* target = source_.data() + offset;
  if (target >= counted) line_ += count_newlines(std::min(counted + same_line_for_, target), target);
  else line_ -= count_newlines(target, counted);
  constexpr size_t kLookAhead = 256;
  const std::string_view ahead = source_.substr(offset, kLookAhead);
  same_line_for_ = std::min(ahead.find('\n'), ahead.size());
  counted_to_ = offset;
  return line_;
}

bool Scanner::take_line(std::string_view& line) {
  if (!read_on(true)) return false;
  line = rest().substr(0, rest().find('\n'));
  at_ += std::min(line.size() + 1, rest().size());
  return true;
}

void Scanner::skip_line() {
  while (!outer_.empty()) leave_piece();
  alias_blank_ = false;
  std::string_view skipped;
  take_line(skipped);
}

std::string_view Scanner::line_in_hand() const {
  const size_t most_before = std::min(kMostShown, static_cast<size_t>(at_ - begin_));
  const std::string_view before(at_ - most_before, at_);
  const std::string_view after = rest().substr(0, kMostShown);
  return {before.data() + (before.rfind('\n') + 1), at_ + std::min(after.find('\n'), after.size())};
}

void Scanner::fail(SyntaxError error) {
  owe(price::kUnwind);
  throw std::move(error);
}

void Scanner::fail(std::string_view message, AfterError after) {
  fail({.message = String(message), .line = line(), .after = after});
}

void Scanner::fail_unexpected() {
  if (read_on(true)) fail_near_token();
  fail({.message = "syntax error: unexpected end of file", .line = line_of_end(), .incomplete = true});
}

void Scanner::fail_near_token(AfterError after) {
  fail({.message = formatted("syntax error near unexpected token `{}'", peek_token()),
        .evidence = formatted("`{}'", line_in_hand()),
        .line = line(),
        .after = after});
}

void Scanner::fail_unclosed(char closer, size_t opened, AfterError after) {
  fail({.message = formatted("unexpected EOF while looking for matching `{}'", closer),
        .line = line_at(opened),
        .incomplete = true,
        .after = after});
}

}  // namespace fuelsh
