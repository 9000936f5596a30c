// The syntax tree. It lives in an Arena, and its text points into the source or the arena.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/test_operators.h"

namespace fuelsh::ast {

// A list threaded through its nodes' `next`.
template <class T>
struct Chain {
  struct Iterator {
    T* node;
    T& operator*() const { return *node; }
    void operator++() { node = static_cast<T*>(node->next); }
    bool operator==(const Iterator&) const = default;
  };

  void push(T* node) {
    if (last) last->next = node;
    else first = node;
    last = node;
    ++size;
  }
  bool empty() const { return size == 0; }
  Iterator begin() const { return {first}; }
  Iterator end() const { return {nullptr}; }

  T* first = nullptr;
  T* last = nullptr;
  uint32_t size = 0;
};

struct Assignment;
struct Command;
struct Parameter;
struct Word;

enum class PartKind : uint8_t {
  Literal,
  Tilde,  // text: what follows the ~
  Parameter,
  Command,     // $(body); with no body, `text` did not parse and fails when it is run
  Arithmetic,  // $((word))
  ProcessIn,   // <(body)
  ProcessOut,  // >(body)
  Invalid,     // text: the error to give when it is expanded
};

// Quotes are gone: each part knows whether it stood in any.
struct Part {
  PartKind kind;
  bool quoted = false;
  bool beside_list = false;  // in the same quotes as $@: "$empty$@" can still be no word at all
  bool in_argument = false;  // the tilde of `echo a=~`, which POSIX mode leaves alone
  bool quoted_key = false;   // in arithmetic, where all parts count as quoted: this one really is, in a subscript
  std::string_view text;
  Parameter* parameter = nullptr;
  Command* body = nullptr;
  Word* word = nullptr;
  Part* next = nullptr;
};

struct Word {
  Chain<Part> parts;
  std::string_view source;
  Assignment* assignment = nullptr;  // NAME=VALUE as an argument of declare and its kin; then there are no parts
  Word* next = nullptr;
  bool has_braces = false;  // an unquoted { that may expand

  // The text of a word that is one unquoted literal; otherwise empty.
  std::string_view bare() const {
    const bool plain = parts.size == 1 && parts.first->kind == PartKind::Literal && !parts.first->quoted;
    return plain ? parts.first->text : std::string_view();
  }
};

enum class ParameterForm : uint8_t { Value, Length, Indirect, Keys, Names };

enum class ParameterOp : uint8_t {
  None,
  Default,
  Assign,
  Require,
  Alternate,
  TrimPrefix,
  TrimSuffix,
  Replace,
  Slice,
  ChangeCase,
  Transform,
};

struct Parameter {
  std::string_view name;
  Word* subscript = nullptr;
  char all = 0;  // @ or * in ${a[@]} and ${!prefix@}
  ParameterForm form = ParameterForm::Value;
  ParameterOp op = ParameterOp::None;
  bool colon = false;    // :- rather than -
  bool doubled = false;  // ##, %%, //, ^^
  char letter = 0;       // Replace's anchor (# or %), ChangeCase's ^ , or ~, Transform's operator
  Word* first = nullptr;
  Word* second = nullptr;

  // @ or * when it stands for several words; otherwise 0.
  char list_kind() const {
    if (form == ParameterForm::Length) return 0;
    return name == "@" || name == "*" ? name[0] : all;
  }
};

struct Element {
  Word* key = nullptr;
  bool append = false;
  Word* value = nullptr;
  Element* next = nullptr;
};

enum class ArrayKind : uint8_t { Unknown, Indexed, Associative };

struct Assignment {
  std::string_view name;
  std::string_view source;
  Word* subscript = nullptr;
  bool append = false;
  ArrayKind kind = ArrayKind::Unknown;  // as the options of declare have it
  Word* value = nullptr;                // null for NAME=(...)
  Chain<Element> elements;
  Assignment* next = nullptr;
};

enum class RedirectKind : uint8_t {
  Input,
  Output,
  Append,
  Clobber,
  ReadWrite,
  CopyInput,
  CopyOutput,
  Both,
  BothAppend,
  HereDocument,
  HereString,
};

struct Redirect {
  RedirectKind kind;
  int fd = -1;                 // -1 for the operator's own
  std::string_view variable;   // {name}>file
  Word* target = nullptr;      // for a here-document, its body
  std::string_view delimiter;  // without its quotes
  bool literal = false;        // it had some
  bool strip_tabs = false;
  Redirect* next = nullptr;

  int descriptor() const {
    const bool reads = kind == RedirectKind::Input || kind == RedirectKind::ReadWrite ||
                       kind == RedirectKind::CopyInput || kind >= RedirectKind::HereDocument;
    return fd >= 0 ? fd : reads ? 0 : 1;
  }
};

enum class ConditionKind : uint8_t { Unary, Binary, Not, All, Any, Group };

struct Condition {
  ConditionKind kind;
  char letter = 0;
  BinaryTest test = BinaryTest::Eq;
  Word* left = nullptr;
  Word* right = nullptr;
  Chain<Condition> operands;
  Condition* next = nullptr;
};

enum class CommandKind : uint8_t {
  Simple,
  Pipeline,
  AndOr,
  List,
  Subshell,
  Group,
  If,
  Loop,
  For,
  ArithmeticFor,
  Case,
  Function,
  Arithmetic,
  Test,
  Coproc,
};

// What follows a command in its list.
enum class Separator : uint8_t { Semicolon, Newline, Background, And, Or };

struct Command {
  CommandKind kind = CommandKind::Simple;
  Separator separator = Separator::Semicolon;
  bool substitutes = false;            // its own words hold $(...)
  bool substitutes_processes = false;  // or <(...)
  int line = 0;
  std::string_view source;
  Chain<Redirect> redirects;
  Command* next = nullptr;

  template <class T>
  const T& as() const {
    return static_cast<const T&>(*this);
  }
};

struct Simple : Command {
  Chain<Assignment> assignments;
  Chain<Word> words;
};

// AndOr and List. Both are flat, however long.
struct Sequence : Command {
  Chain<Command> items;
};

struct Pipeline : Sequence {
  bool negated = false;
  bool timed = false;
  bool posix_time = false;
};

// Subshell and Group; with a name, Function and Coproc.
struct Block : Command {
  Command* body = nullptr;
  std::string_view name;
  bool stands_alone = false;  // a function's text has no braces to expand, and no other command's here-document
  bool is_skimmed = false;    // a function whose body was checked, and is left empty here
  std::span<Redirect* const> late_documents;  // here-documents of a function whose bodies come after its end
};

struct Branch {
  Command* condition = nullptr;  // null for else
  Command* body = nullptr;
  Branch* next = nullptr;
};

struct If : Command {
  Chain<Branch> branches;
};

struct Loop : Command {
  bool until = false;
  Command* condition = nullptr;
  Command* body = nullptr;
};

struct For : Command {
  bool select = false;
  bool has_words = false;
  std::string_view name;
  Chain<Word> words;
  Command* body = nullptr;
};

struct ArithmeticFor : Command {
  Word* start = nullptr;
  Word* test = nullptr;
  Word* step = nullptr;
  Command* body = nullptr;
};

enum class CaseEnd : uint8_t { Break, FallThrough, TestNext };

struct CaseArm {
  Chain<Word> patterns;
  Command* body = nullptr;  // may be null
  CaseEnd end = CaseEnd::Break;
  CaseArm* next = nullptr;
};

struct Case : Command {
  Word* subject = nullptr;
  Chain<CaseArm> arms;
};

struct Arithmetic : Command {
  Word* expression = nullptr;
};

struct Test : Command {
  Condition* condition = nullptr;
};

}  // namespace fuelsh::ast
