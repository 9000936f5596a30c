// From the parts of a word to a command's arguments: splitting on IFS, then globbing.
#pragma once

#include "runtime/expand/separators.h"

namespace fuelsh {

// The arguments being gathered. Slot 0 is kept for a command name that the compiler knows.
class FieldList {
 public:
  FieldList() { ::new (begin_) Value(); }
  ~FieldList();
  FieldList(const FieldList&) = delete;
  FieldList& operator=(const FieldList&) = delete;

  bool has_room() const { return end_ != limit_; }
  void push(Value value) {
    if (!has_room()) [[unlikely]]
      grow();
    push_in_room(std::move(value));
  }
  template <class Given>
  void push_in_room(Given&& value) {
    ::new (end_++) Value(std::forward<Given>(value));
  }
  void push_each(std::span<const Value> values) {
    while (static_cast<size_t>(limit_ - end_) < values.size()) grow();
    end_ = std::uninitialized_copy(values.begin(), values.end(), end_);
  }
  size_t size() const { return static_cast<size_t>(end_ - begin_); }
  std::span<Value> from(size_t first) { return {begin_ + first, end_}; }
  void truncate(size_t size) {
    Value* const kept = begin_ + size;
    if (end_ > kept) std::destroy(kept, std::exchange(end_, kept));
  }
  void clear() { truncate(1); }

 private:
  static constexpr size_t kInline = 8;
  void grow();

  alignas(Value) char storage_[kInline * sizeof(Value)];
  Value* begin_ = reinterpret_cast<Value*>(storage_);
  Value* end_ = begin_ + 1;
  Value* limit_ = begin_ + kInline;
};

inline FieldList::~FieldList() {
  std::destroy(begin_, end_);
  if (const auto capacity = static_cast<size_t>(limit_ - begin_); capacity > kInline)
    deallocate(begin_, capacity * sizeof(Value));
}

// One string from a list: "$*" is joined by IFS's first character, and "$@" by a space.
Value join_list(Shell& shell, const Value& list);

class WordBuilder {
 public:
  explicit WordBuilder(Shell& shell) : shell_(shell) {}

  void add_literal(std::string_view text);
  void add_unquoted(const Value& value, FieldList& out);
  // The same for the $@ of ${x:-$@}, which bash joins with blanks and does not split, unless IFS starts with one.
  void add_operand_list(const Value& value, FieldList& out);
  void add_quoted(const Value& value, bool makes_field, FieldList& out);
  void finish(FieldList& out);
  // The same as add_unquoted and finish, and quicker.
  void split_whole_word(const Value& value, FieldList& out);
  void reset();

 private:
  void split(std::string_view text, const Separators& separators, FieldList& out);
  void add_quoted_text(std::string_view text);
  void end_field(FieldList& out);
  String as_pattern() const;

  Shell& shell_;
  String text_;
  Vector<std::pair<size_t, size_t>> quoted_;  // ranges of text_
  bool started_ = false;
  bool after_whitespace_ = false;  // which ended a field, and so absorbs one other separator
  bool may_glob_ = false;
};

}  // namespace fuelsh
