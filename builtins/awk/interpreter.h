// Runs a compiled program over its input.
#pragma once

#include "builtins/awk/array.h"
#include "builtins/awk/channels.h"
#include "builtins/awk/functions.h"
#include "builtins/awk/in_place.h"
#include "builtins/awk/random.h"
#include "builtins/awk/record.h"
#include "builtins/awk/symbols.h"
#include "runtime/base/characters.h"

namespace fuelsh::awk {

inline constexpr std::string_view kDefaultTimeFormat = "%a %b %e %H:%M:%S %Z %Y";

// The length of NAME in NAME=VALUE, or 0. It may have a namespace.
size_t assigned_name_length(std::string_view argument);

struct RunSettings {
  bool utf8 = true;
  bool sandboxed = false;        // no commands, and no files but those of the command line
  bool assigns_operands = true;  // NAME=VALUE is no file name
  Operands command_line;
};

class Interpreter {
 public:
  Interpreter(Process& process, Program& program, const RunSettings& settings);

  // Compiles the constant regular expressions, and reports the first that is wrong.
  bool check_patterns();
  // These may throw Fatal; close the channels afterwards all the same.
  void prepare(Operands arguments);
  // The value has backslash escapes.
  void assign(std::string_view name, std::string_view value);
  // With `in_place`, the output replaces the input files, and the program must have its variables.
  Status run(InPlace* in_place);
  // The program must mention SYMTAB and FUNCTAB.
  void dump_variables(std::string_view path);

  Channels& channels() { return channels_; }
  // 0 before the program starts.
  uint32_t line() const { return running_ != nullptr ? program_.lines[static_cast<size_t>(running_ - code_)] : 0; }
  // An error's message, with the name of the variable that was misused, if it has one.
  String explain(std::string_view message) const;

 private:
  using Pc = const Instruction*;
  enum class Flow : uint8_t { Done, Exit, NextFile };
  struct Frame {
    Frame(Function* callee, Pc from, bool was_running) : function(callee), call(from), saved(was_running) {}
    Function* function;
    Pc call;  // null when the caller is native
    bool saved;
  };

  Cell& special(Special variable) const { return cell_at(cells_, slot_of(variable)); }
  CellList list(uint32_t start) const { return {cells_, {program_.lists.data() + start + 1, program_.lists[start]}}; }
  TextOf text(const Cell& cell) const { return {cell, convfmt_}; }
  Key key(const Cell& cell) const { return {cell, convfmt_}; }
  double order(const Cell& left, const Cell& right) const { return compare(left, right, convfmt_, ignore_case_); }

  // dispatch.cpp
  Flow execute(Pc pc);
  // Gives the callee's first instruction. The arguments are consumed.
  [[gnu::always_inline]] inline Pc enter(Function& function, CellList arguments, Pc call);
  // Gives the call.
  [[gnu::always_inline]] inline Pc leave();
  void leave_until(size_t depth);
  [[noreturn]] void fail_undefined(const Function& function) const;
  Function* find_function(std::string_view name);
  Cell call_back(Function& function, std::span<Cell> arguments);
  bool equal(const Cell& left, const Cell& right) const;

  // interpreter.cpp
  Flow run_section(Section section);
  void apply(Special variable);
  void apply_named(std::string_view name);
  Cell& global(std::string_view name) const { return cell_at(cells_, program_.find_variable(name).value_or(0)); }
  void update_field_separator();
  void update_terminator();
  Separator separator_for(std::string_view text) const;
  CompiledRegex try_pattern(std::string_view pattern) const;
  Ref<Regex> compile_pattern(std::string_view pattern) const;
  Regex& regex(RegexSite& site) {
    const Cell& pattern = cell_at(cells_, site.operand);
    if (!site.pattern.identical(pattern) || site.ignores_case != ignore_case_) [[unlikely]]
      refresh(site, pattern);
    return *site.regex;
  }
  void refresh(RegexSite& site, const Cell& pattern);

  // introspection.cpp
  void fill_environment();
  void fill_process_information();
  void fill_identifiers(Array& identifiers);

  // input_output.cpp
  bool read_main(std::string_view& record) {
    if (!input_.next(terminator_, record) && !read_next_file(record)) return false;
    for (Cell* counter : {&special(Special::Nr), &special(Special::Fnr)}) counter->set(counter->number() + 1);
    note_ending(input_, record);
    return true;
  }
  void note_ending(const Input& input, std::string_view record) {
    if (program_.mentions(Special::Rt)) special(Special::Rt) = Cell(input.ending(record));
  }
  bool read_next_file(std::string_view& record);
  bool open_next_file();
  void open_file(std::string_view path);
  void begin_in_place(std::string_view path);
  double getline(Redirection redirection, const Cell& source, Cell& target);
  Writer& output(const Instruction& instruction);
  void print(const Instruction& instruction);
  void print_formatted(const Instruction& instruction);
  std::string_view format(CellList arguments);

  // text_functions.cpp
  void concatenate(Cell& target, CellList parts);
  // Whether each byte is a character.
  bool is_narrow(const Cell& text) { return !utf8_ || (text.is_borrowed() ? record_.is_ascii(text) : text.is_ascii()); }
  size_t length(const Cell& cell) { return cell.is_text() && is_narrow(cell) ? cell.view().size() : full_length(cell); }
  // Long text, in the form whose characters can be found by number.
  Value indexable(const Cell& text);
  size_t full_length(const Cell& cell);
  size_t characters_before(const Cell& text, size_t offset);
  Cell format_text(CellList arguments);
  Cell substring(CellList arguments);
  Cell change_case(const Cell& cell, bool upper) const;
  size_t index(CellList arguments);
  size_t split(CellList arguments, RegexSite& site, bool by_contents);
  size_t match(CellList arguments, const Regex& regex);
  size_t substitute(CellList arguments, const Regex& regex, bool every);
  Cell general_substitute(CellList arguments, const Regex& regex);

  // functions.cpp
  Cell call_builtin(Builtin builtin, CellList arguments, RegexSite* site);
  Cell call_builtin_named(std::string_view name, CellList arguments);
  Cell close(CellList arguments);
  double make_time(CellList arguments);
  Cell format_time(CellList arguments);

  // extensions.cpp
  Cell call_extension(Builtin builtin, CellList arguments);

  // sorting.cpp
  Cell list_keys(Array& array, bool only_first);
  Vector<Cell> sorted(Array& array, std::string_view order, bool give_keys);
  size_t sort_array(CellList arguments, bool by_keys);

  Process& process_;
  Program& program_;
  Cell* cells_;
  Pc code_;
  Pc running_ = nullptr;
  RunSettings settings_;
  bool utf8_;
  bool ignore_case_ = false;
  mutable CommandRegexes regexes_;
  // The text of the special variables.
  Cell convfmt_;
  Cell ofmt_;
  Cell ofs_;
  Special splits_by_ = Special::Fs;

  Record record_;
  Input input_;
  Terminator terminator_;
  size_t next_argument_ = 1;
  bool named_a_file_ = false;
  bool in_file_ = false;
  bool exiting_ = false;
  Section section_ = Section::Begin;
  Status status_ = 0;

  Writer& out_;
  InPlace* in_place_ = nullptr;
  Channels channels_;
  Vector<Frame> frames_;
  Vector<Cell> saved_cells_;
  size_t saved_count_ = 0;  // the rest are unset
  Cell returned_;
  Splitter splitter_;
  TextBuilder scratch_;
  Formats formats_;
  Cell last_part_;  // that was indexed, and a copy of it
  Cell last_part_copy_;
  Bookmarks bookmarks_;
  double seed_ = 1;
  std::unique_ptr<RandomNumbers> random_;
  std::unique_ptr<Symbols> symbols_;
  StringMap<Cell> text_domains_;  // the folder of each
};

}  // namespace fuelsh::awk
