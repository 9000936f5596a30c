#include <algorithm>

#include "builtins/sed/by_record.h"
#include "builtins/sed/escapes.h"
#include "runtime/regex/syntax.h"

namespace fuelsh::sed {
namespace {

constexpr int kEnd = -1;
using Kind = Address::Kind;

// Each step gives false once it has reported an error.
class Parser {
 public:
  Parser(Process& process, const Source& source, Settings& settings)
      : process_(process), source_(source), settings_(settings), text_(source.text) {}

  std::optional<Script> parse() {
    charge_bytes(text_.size(), price::kCompile);
    script_.quiet = text_.starts_with("#n") && !source_.starts_in_pipe;
    while (true) {
      while (peek() == ';' || is_space(peek())) ++at_;
      if (peek() == kEnd) break;
      charge(2 * price::kAllocation);
      if (!command()) return std::nullopt;
    }
    if (!link()) return std::nullopt;
    return std::move(script_);
  }

 private:
  int peek() const { return at_ < text_.size() ? static_cast<unsigned char>(text_[at_]) : kEnd; }
  int next() { return at_ < text_.size() ? static_cast<unsigned char>(text_[at_++]) : kEnd; }
  bool accept(int c) { return peek() == c && next() == c; }
  void skip_blanks() {
    while (peek() != '\n' && is_space(peek())) ++at_;
  }
  std::string_view take_until(std::string_view stops) {
    const size_t start = at_;
    at_ = std::min(text_.find_first_of(stops, at_), text_.size());
    return text_.substr(start, at_ - start);
  }
  uint64_t number() {
    uint64_t value = 0;
    while (is_digit(peek())) value = std::min<uint64_t>(value * 10 + static_cast<uint64_t>(next() - '0'), 1ULL << 60);
    return value;
  }

  bool fail(std::string_view message, bool with_column = true) {
    size_t part = 0;
    while (part + 1 < source_.parts.size() && source_.parts[part + 1].start < at_) ++part;
    const auto [start, path] = source_.parts[part];
    const size_t end = part + 1 < source_.parts.size() ? source_.parts[part + 1].start - 1 : text_.size();
    const std::string_view read = text_.substr(start, std::min(at_, end) - start);
    const auto inline_parts = std::ranges::count(std::span(source_.parts).first(part + 1), "", &Source::Part::path);
    if (path.empty())
      process_.fail("-e expression #{}, char {}: {}", inline_parts, with_column ? read.size() : 0, message);
    else process_.fail("file {} line {}: {}", path, std::ranges::count(read, '\n') + 1, message);
    return false;
  }

  bool fail_after_next(std::string_view message) {
    next();
    return fail(message);
  }

  bool at_end_of_part() const {
    owe(static_cast<int64_t>(source_.parts.size()));
    return peek() == kEnd || std::ranges::count(source_.parts, at_ + 1, &Source::Part::start) > 0;
  }

  // Copies a bracket expression, inside which the delimiter is an ordinary character: s/[/]/_/.
  bool bracket(String& out) {
    const size_t start = at_;
    accept('^');
    accept(']');
    while (!accept(']')) {
      if (peek() == kEnd || peek() == '\n') return false;
      if (next() != '[' || !contains(".:=", static_cast<char>(peek()))) continue;
      const int mark = next();
      while (peek() != kEnd && peek() != '\n' && (next() != mark || !accept(']'))) {
      }
    }
    const std::string_view inside = text_.substr(start, at_ - start);
    has_bare_class_ |= re::is_bare_class(inside.substr(inside.starts_with('^') ? 1 : 0));
    for (const char c : inside) {
      // POSIX has no escapes here, so [\t] is a backslash or a t. A second backslash keeps it from being decoded.
      if (c == '\\' && settings_.posixly_correct) out += c;
      out += c;
    }
    return true;
  }

  bool has_sound_escapes(std::string_view text) {
    return !has_escape_after_control(text) || fail("recursive escaping after \\c not allowed");
  }

  bool delimited(int delimiter, bool is_pattern, String& out) {
    while (peek() != kEnd && peek() != '\n') {
      int c = next();
      if (c == delimiter) return true;
      if (c == '\\') {
        if ((c = next()) == kEnd) break;
        if (c != '\n' && (c != delimiter || (!is_pattern && c == '&'))) out += '\\';
        out += static_cast<char>(c);
        continue;
      }
      out += static_cast<char>(c);
      if (c == '[' && is_pattern && !bracket(out)) break;
    }
    return false;
  }

  RegexOptions regex_options() const {
    return {.syntax = settings_.extended ? RegexSyntax::Extended : RegexSyntax::Basic, .utf8 = settings_.utf8};
  }

  bool compile_pattern(std::string_view pattern, RegexOptions options, Ref<Regex>& regex) {
    if (pattern.empty())
      return (!options.ignore_case && !options.multiline) || fail("cannot specify modifiers on empty regexp");
    if (!has_sound_escapes(pattern)) return false;
    if (has_bare_class_) {
      process_.failure_status = kInputOutputError;
      process_.fail("{}", re::kBareClass);
      return false;
    }
    const bool by_record = options.multiline && settings_.delimiter == '\0';
    options.anchors_at_ends = by_record;
    CompiledRegex compiled = compile_regex(process_.kernel(), decode_pattern(pattern, settings_), options);
    if (!compiled.regex) return fail(compiled.error);
    regex = std::move(compiled.regex);
    if (by_record) regex = make<ByRecord>(std::move(regex));
    return true;
  }

  bool pattern_address(Address& address) {
    const int delimiter = accept('\\') ? next() : (next(), '/');
    String pattern;
    if (!delimited(delimiter, true, pattern)) return fail("unterminated address regex");
    RegexOptions options = regex_options();
    for (skip_blanks(); !settings_.posix && (peek() == 'I' || peek() == 'M'); skip_blanks())
      (next() == 'I' ? options.ignore_case : options.multiline) = true;
    address.kind = Kind::Pattern;
    return compile_pattern(pattern, options, address.regex);
  }

  bool parse_address(Address& address) {
    if (peek() == '/' || peek() == '\\') return pattern_address(address);
    if (accept('$')) {
      address.kind = Kind::Last;
    } else if (is_digit(peek())) {
      address.number = number();
      skip_blanks();
      if (!settings_.posix && accept('~')) {
        skip_blanks();
        address.step = number();
      }
      address.kind = address.step > 0 ? Kind::Stride : Kind::Line;
    } else if (!settings_.posix && (peek() == '+' || peek() == '~')) {
      address.kind = next() == '+' ? Kind::Plus : Kind::Multiple;
      skip_blanks();
      address.number = number();
    }
    skip_blanks();
    return true;
  }

  bool addresses(Command& command) {
    if (!parse_address(command.from)) return false;
    if (command.from.kind == Kind::Plus || command.from.kind == Kind::Multiple)
      return fail("invalid usage of +N or ~N as first address");
    if (command.from.kind != Kind::None && accept(',')) {
      skip_blanks();
      if (!parse_address(command.to)) return false;
      if (command.to.kind == Kind::None) return fail_after_next("unexpected `,'");
    }
    if (command.from.kind == Kind::Line && command.from.number == 0) {
      const bool allowed = command.to.kind == Kind::Pattern || (command.to.kind == Kind::None && peek() == 'r');
      if (!allowed || settings_.posix) return fail_after_next("invalid usage of line address 0");
    }
    command.negated = accept('!');
    skip_blanks();
    return true;
  }

  bool end_of_command() {
    skip_blanks();
    if (peek() == '}' || peek() == '#' || peek() == kEnd) return true;
    const int c = next();
    return c == ';' || c == '\n' || fail("extra characters after command");
  }

  bool leaves_script() { return !settings_.sandbox || fail("e/r/w commands disabled in sandbox mode"); }

  bool file_name(String& path) {
    if (!leaves_script()) return false;
    skip_blanks();
    path = take_until("\n");
    return !path.empty() || fail("missing filename in r/R/w/W commands");
  }

  // Commands that name the same file share it.
  bool shared_file(Command& command) {
    String path;
    if (!file_name(path)) return false;
    Vector<String>& paths = command.name == 'R' ? script_.inputs : script_.outputs;
    size_t& position = (command.name == 'R' ? input_positions_ : output_positions_)[path];
    if (position == 0) {
      paths.push_back(std::move(path));
      position = paths.size();
    }
    command.file = position - 1;
    return true;
  }

  // The text of a, i, c and e, with its newline. It is empty for the `$a\` that only completes the last line.
  bool text_argument(Command& command) {
    skip_blanks();
    if (command.name == 'e' && (peek() == kEnd || peek() == '\n')) return true;
    if (peek() == kEnd || (settings_.posix && peek() != '\\'))
      return fail_after_next("expected \\ after `a', `c' or `i'");
    String raw;
    if (accept('\\')) {
      if (settings_.posix && at_end_of_part()) return fail("incomplete command");
      if (peek() == kEnd) return true;
      if (!accept('\n')) raw += static_cast<char>(next());
    }
    while (peek() != kEnd && peek() != '\n') {
      const char c = static_cast<char>(next());
      if (c == '\\' && peek() == kEnd) break;
      raw += c;
      if (c == '\\') raw += static_cast<char>(next());
    }
    command.text = decode_text(raw) + '\n';
    return has_sound_escapes(raw);
  }

  bool substitution_flags(Command& command, Substitution& substitution, RegexOptions& options) {
    bool numbered = false;
    while (peek() != '}' && peek() != '#') {
      const int flag = next();
      if (is_blank(flag) || (flag == '\r' && peek() == '\n' && !at_end_of_part())) continue;
      if (flag == kEnd || flag == '\n' || flag == ';') break;
      if (flag == 'w') return shared_file(command);
      if (is_digit(flag)) {
        --at_;
        substitution.occurrence = number();
        if (std::exchange(numbered, true)) return fail("multiple number options to `s' command");
        if (substitution.occurrence == 0) return fail("number option to `s' command may not be zero");
      } else if (flag == 'g') {
        if (std::exchange(substitution.global, true)) return fail("multiple `g' options to `s' command");
      } else if (flag == 'p') {
        if (std::exchange(substitution.print, true)) return fail("multiple `p' options to `s' command");
      } else if (settings_.posix || !contains("iImMe", static_cast<char>(flag))) {
        return fail("unknown option to `s'");
      } else if (flag == 'e') {
        if (!leaves_script()) return false;
        substitution.execute = true;
        substitution.print_command = std::exchange(substitution.print, false);
      } else {
        (flag == 'i' || flag == 'I' ? options.ignore_case : options.multiline) = true;
      }
    }
    return true;
  }

  bool two_parts(char name, String& left, String& right) {
    const int delimiter = next();
    if (settings_.utf8 && delimiter >= 0xC2 && delimiter <= 0xFD)
      return fail("delimiter character is not a single-byte character");
    if (delimited(delimiter, name == 's', left) && delimited(delimiter, false, right)) return has_sound_escapes(right);
    return fail(formatted("unterminated `{}' command", name));
  }

  bool substitute(Command& command) {
    String pattern;
    String replacement;
    Substitution substitution;
    RegexOptions options = regex_options();
    if (!two_parts('s', pattern, replacement) || !substitution_flags(command, substitution, options) ||
        !compile_pattern(pattern, options, substitution.regex))
      return false;
    parse_replacement(replacement, settings_.posix, substitution);
    if (substitution.regex && !settings_.posixly_correct && substitution.spans > substitution.regex->group_count() + 1)
      return fail(formatted("invalid reference \\{} on `s' command's RHS", substitution.spans - 1));
    command.operand = script_.substitutions.size();
    script_.substitutions.push_back(std::move(substitution));
    return true;
  }

  bool transliterate(Command& command) {
    String from;
    String to;
    if (!two_parts('y', from, to) || !has_sound_escapes(from)) return false;
    std::optional<Transliteration> table = parse_transliteration(from, to, settings_.utf8);
    if (!table) return fail("strings for `y' command are different lengths");
    command.operand = script_.transliterations.size();
    script_.transliterations.push_back(std::move(*table));
    return end_of_command();
  }

  std::string_view label() {
    skip_blanks();
    return take_until("; \t\r\n}#");
  }

  bool arguments(Command& command) {
    switch (command.name) {
      case '{': blocks_.push_back(script_.commands.size()); return true;
      case 'e': return leaves_script() && text_argument(command);
      case 'a':
      case 'i':
      case 'c': return text_argument(command);
      case 'b':
      case 't':
      case 'T': command.text = label(); return true;
      case 'q':
      case 'Q':
      case 'l':
        skip_blanks();
        command.operand = is_digit(peek()) && !settings_.posix ? number()
                          : command.name == 'l'                ? settings_.line_length
                                                               : 0;
        return end_of_command();
      case 'r': return file_name(command.text);
      case 'R':
      case 'w':
      case 'W': return shared_file(command);
      case 's': return substitute(command);
      case 'y': return transliterate(command);
      default:
        if (contains("=dDFgGhHnNpPxz", command.name)) return end_of_command();
        return fail(formatted("unknown command: `{}'", command.name));
    }
  }

  bool command() {
    Command command;
    if (!addresses(command)) return false;
    const bool addressed = command.from.kind != Kind::None;
    const int name = next();
    command.name = static_cast<char>(name);
    if (settings_.posix && contains("eFvzQTRW", command.name))
      return fail(formatted("unknown command: `{}'", command.name));
    if (command.to.kind != Kind::None && contains(settings_.posix ? "qQail=r" : "qQ", command.name))
      return fail("command only uses one address");
    switch (name) {
      case kEnd: return fail("missing command");
      case '!': return fail("multiple `!'s");
      case '#':
        if (addressed) return fail("comments don't accept any addresses");
        take_until("\n");
        return true;
      case 'v': settings_.posixly_correct = false; return label() <= "4.9" || fail("expected newer version of sed");
      case ':': {
        if (addressed) return fail(": doesn't want any addresses");
        const std::string_view target = label();
        labels_[target] = script_.commands.size();
        return !target.empty() || fail("\":\" lacks a label");
      }
      case '}':
        if (blocks_.empty()) return fail("unexpected `}'");
        if (addressed) return fail("`}' doesn't want any addresses");
        script_.commands[blocks_.back()].operand = script_.commands.size();
        blocks_.pop_back();
        return end_of_command();
      default:
        if (!arguments(command)) return false;
        script_.commands.push_back(std::move(command));
        return true;
    }
  }

  bool link() {
    if (!blocks_.empty()) return fail("unmatched `{'", false);
    for (Command& command : script_.commands) {
      if (!contains("btT", command.name)) continue;
      const size_t* target = labels_.find(command.text);
      if (target == nullptr && !command.text.empty()) {
        process_.failure_status = kInputOutputError;
        process_.fail("can't find label for jump to `{}'", command.text);
        return false;
      }
      command.operand = target != nullptr ? *target : script_.commands.size();
    }
    return true;
  }

  Process& process_;
  const Source& source_;
  Settings& settings_;
  std::string_view text_;
  size_t at_ = 0;
  bool has_bare_class_ = false;
  Script script_;
  Vector<size_t> blocks_;
  StringMap<size_t> labels_;
  StringMap<size_t> input_positions_;  // from 1
  StringMap<size_t> output_positions_;
};

}  // namespace

std::optional<Script> compile(Process& process, const Source& source, Settings& settings) {
  return Parser(process, source, settings).parse();
}

}  // namespace fuelsh::sed
