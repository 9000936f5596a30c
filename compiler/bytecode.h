// Compiled code. It is immutable, belongs to no sandbox, and may be shared by threads.
#pragma once

#include <memory>
#include <optional>

#include "compiler/opcodes.h"
#include "runtime/base/memory.h"

namespace fuelsh {

// What a piece of text is compiled as.
enum class Grammar : uint8_t {
  Script,
  FirstLines,  // only so many lines of commands; Bytecode::source then says how much that was
  Arithmetic,
  Template,  // expanded as a here-document is: PS4 and ${x@P}
  Subscript,
  Elements,  // the inside of an array literal that reached `declare` as a string
  Pairs,     // the same for an associative array, whose words are not split
};

struct Bytecode {
  // Text in `source` or, if it is not there as it stands, in `extra_text`.
  struct Span {
    uint32_t offset = 0;
    uint32_t size : 31 = 0;
    uint32_t extra : 1 = 0;
  };

  // A run of code with registers of its own: the script, a function, a subshell or a stage.
  struct Chunk {
    uint32_t entry = 0;
    uint16_t registers = 0;
    uint16_t integers = 0;
  };

  // The command that the instructions from `pc` on belong to.
  struct Site {
    uint32_t pc;
    int32_t line;  // from 1, within the source
    Span command;
    Span trace;  // what xtrace shows as it was written, if anything: a heading, or the target of a[i]=x
    uint32_t arithmetic : 1 = 0;  // both are the inside of (( ))
    uint32_t length : 31 = 0;     // how far to go to skip a simple command or a case; otherwise 0
  };

  // An arithmetic error in [begin, end) fails only its own command. The script goes on at `resume`, with $? set.
  // To skip the command instead, go on at `end` with `when_skipped` in the register `truth`.
  struct Recovery {
    uint32_t begin;
    uint32_t end;
    uint32_t resume;
    uint16_t truth;
    bool when_skipped;
  };

  // What to say if the division at `pc` fails.
  struct Division {
    uint32_t pc;
    Span expression;
    uint32_t token;  // where the divisor starts; in dash, the register of the first expansion
  };

  struct Function {
    bool is_deferred() const { return chunk == 0; }

    uint32_t chunk;
    int32_t line;
    Span definition;
    int32_t body_line;
  };

  std::string_view text(Span span) const {
    return std::string_view(span.extra ? extra_text : source).substr(span.offset, span.size);
  }
  // Null before the first command.
  const Site* site_at(size_t pc) const;
  const Recovery* recovery_at(size_t pc) const;

  String source;
  String extra_text;
  Vector<Instruction> code;  // and last, an End that never runs and holds the sum of all the prices
  Vector<Span> constants;
  Vector<Span> names;
  Vector<Chunk> chunks;  // the first is the whole
  Vector<Site> sites;
  Vector<Recovery> recoveries;
  Vector<Division> divisions;
  Vector<Function> functions;
  bool has_syntax_error = false;
  bool incomplete = false;  // the error is that the text ended too soon

  std::optional<uint32_t> lone_definition;  // where the Define is, if the source is one function and nothing else

  // How it was read, so that it can be compiled again, or found to serve another shell.
  Grammar grammar = Grammar::Script;
  bool extglob = false;
  bool posix = false;
  bool dash = false;
  int64_t max_nesting = 0;
  bool optimised = true;
  bool defers_bodies = false;
  bool read_with_aliases = false;
  Vector<std::pair<String, String>> aliases;  // those that it used
  Vector<String> not_aliases;                 // the other words that could have been one

  // What compiling it cost beyond the price of reading it. A sandbox pays that whether or not it was cached.
  int64_t extra_fuel = 0;
  size_t compile_peak = 0;
  size_t bytes = 0;
};

using BytecodePointer = std::shared_ptr<const Bytecode>;

// What is wrong with the code, or nothing. The VM trusts what passes.
String verify(const Bytecode& program);
String disassemble(const Bytecode& program);

}  // namespace fuelsh
