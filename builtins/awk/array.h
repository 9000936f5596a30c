// awk's arrays: small whole subscripts index a vector, and the rest a hash table.
#pragma once

#include <memory>

#include "builtins/awk/cell.h"
#include "builtins/awk/number.h"

namespace fuelsh::awk {

// A subscript in its one form: a number for 1 and "1" alike, and otherwise text.
class Key {
 public:
  explicit Key(int64_t whole) : cell_(static_cast<double>(whole)), whole_(whole) {}
  // Valid while `subscript` is.
  Key(const Cell& subscript, const Cell& format) : from_input_(subscript.is_input()) {
    if (subscript.is_number() || subscript.is_index()) {
      if (to_exact_integer(subscript.raw_number(), whole_) && whole_ > -kLimit && whole_ < kLimit) {
        cell_ = Cell(static_cast<double>(whole_));
        return;
      }
    } else if (subscript.is_short() && !may_be_whole(subscript.view())) {
      cell_ = subscript.short_key();
      return;
    }
    convert(subscript, format);
  }

 private:
  friend class Array;
  // The digits of anything smaller fit in a short string.
  static constexpr int64_t kLimit = 100'000'000'000'000;

  static bool may_be_whole(std::string_view text) { return is_digit(*text.data()) || *text.data() == '-'; }
  void convert(const Cell& subscript, const Cell& format);
  bool is_long() const { return long_text_.data() != nullptr; }

  Cell cell_;
  std::string_view long_text_;
  int64_t whole_ = -1;
  bool from_input_ = false;
};

class Symbols;

// Its count lies where a Buffer's does, so that copying a cell need not tell them apart.
class Array : BufferUse, public Counted {
 public:
  // An untyped argument is offered an array, which caller and callee share. Using either as an array takes up the
  // offer, and using either as a scalar refuses it:
  //
  //     function fill(list) { list[1] = "x" }   BEGIN { fill(a); print a[1] }
  enum class Role : uint8_t { Offered, Refused, Ordinary, SymTab, FuncTab };

  // Frees nested arrays in a loop, however deep they go.
  static void destroy(Array* array);

  size_t size() const { return role != Role::SymTab ? dense_count_ + hashed_count_ : symbol_count(); }
  // A pointer or reference to an element lasts until the next change.
  Cell* find(const Key& key) {
    if (Cell* element = find_dense(key)) return element;
    if (hashed_count_ == 0) return role != Role::SymTab ? nullptr : find_symbol(key);
    const uint32_t position = index_[probe(key, hash_of(key))].position;
    return position != 0 ? &entries_[position - 1].value : nullptr;
  }
  Cell& operator[](const Key& key) {
    Cell* element = find(key);
    return element != nullptr ? *element : insert(key);
  }
  Cell& at(std::string_view subscript) { return (*this)[Key(Cell(subscript), Cell())]; }
  void erase(const Key& key);
  void clear();
  // Replaces the contents with elements 1 to `count`, all to be set by the caller.
  std::span<Cell> assign_list(size_t count);
  // The subscripts in the order of gawk's `for (k in a)`. Whole ones are numbers.
  Vector<Cell> keys() const;
  // The first of them, if there is any. It is cheap to ask again, for as long as nothing is added.
  Vector<Cell> first_key();
  // Turns one of them into what `for (k in a)` gives.
  void make_loop_value(Cell& key) const {
    if (!key.is_number()) {
      if (keys_from_input_ && key.is_short()) key.mark_as_input();
    } else if (began_with_index_) {
      key = Cell::index(key.raw_number());
    } else {
      key = Cell(TextOf(key, Cell()), keys_from_input_ ? Cell::kInput : Cell::kProgram);
    }
  }
  // Whether `inner` is this array, or lies at any depth inside it.
  bool holds(const Array& inner) const;

  Role role = Role::Ordinary;
  Symbols* symbols = nullptr;  // where SYMTAB's elements are; it stores none itself

 private:
  struct Entry {
    Cell key;  // a hole once erased
    Cell value;
  };
  struct KeptOrder : Allocated {
    Vector<Cell> keys;  // the first is last, and some may have been erased
  };
  struct Bucket {
    uint32_t position;  // in entries_, from 1
    uint32_t hash;
  };

  Cell* find_dense(const Key& key) {
    const auto index = static_cast<size_t>(key.whole_);
    return index < dense_.size() && !dense_[index].is_hole() ? &dense_[index] : nullptr;
  }
  static uint32_t hash_of(const Key& key) { return key.is_long() ? hash_of(key.long_text_) : key.cell_.hash_of_bits(); }
  static uint32_t hash_of(std::string_view long_text);
  // Each probe is paid for, so keys chosen to collide buy no free time.
  size_t probe(const Key& key, uint32_t hash) const {
    const size_t mask = index_.size() - 1;
    owe(mask < kCachedBuckets ? 2 * price::kStep : 4 * price::kItem);
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      const Bucket bucket = index_[at];
      if (bucket.position == 0) return at;
      if (bucket.hash == hash) {
        const Cell& stored = entries_[bucket.position - 1].key;
        if (key.is_long() ? holds_long_key(stored, key) : stored.identical(key.cell_)) return at;
      }
      owe(price::kStep);
    }
  }
  static bool holds_long_key(const Cell& stored, const Key& key);
  Cell& insert(const Key& key);
  void rebuild();
  void check_erasable() const;
  size_t symbol_count() const;
  Cell* find_symbol(const Key& key) const;

  // A larger table misses the processor's cache, and costs more.
  static constexpr size_t kCachedBuckets = 1 << 16;

  Vector<Cell> dense_;
  Vector<Entry> entries_;  // in order of insertion
  Vector<Bucket> index_;
  std::unique_ptr<KeptOrder> kept_order_;
  size_t dense_count_ = 0;
  size_t hashed_count_ = 0;
  bool began_with_index_ = false;  // the first subscript decides the order of all
  bool keys_from_input_ = true;    // true of all that look like numbers
  Array* next_to_free_ = nullptr;
};

inline bool is_real_array(const Cell& cell) { return cell.is_array() && cell.array().role >= Array::Role::Ordinary; }
// The array that a variable or element holds; an untyped one becomes an array.
Array& make_array(Cell& cell);
inline Array& as_array(Cell& cell) { return is_real_array(cell) ? cell.array() : make_array(cell); }
// Ends the freedom of an untyped variable or element to become an array. Fails on one that has.
void make_scalar(Cell& cell);

}  // namespace fuelsh::awk
