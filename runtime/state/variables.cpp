#include "runtime/state/variables.h"

#include "runtime/base/closer.h"
#include "runtime/base/flatten.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"
#include "runtime/expand/fields.h"
#include "runtime/state/dash.h"
#include "runtime/state/shell.h"

namespace fuelsh {
namespace {

constexpr int kMostNameRefs = 8;

Value with_case(std::string_view text, uint32_t flags, bool utf8) {
  owe_bytes(text.size(), price::kHeavy);
  String result;
  while (!text.empty()) {
    const Character next = decode_character(text, utf8);
    const bool upper = (flags & Variable::kUpperCase) != 0 || ((flags & Variable::kCapitalized) != 0 && result.empty());
    append_utf8(result, upper ? upper_case(next.code) : lower_case(next.code));
    text.remove_prefix(next.length);
  }
  return Value(result);
}

Value found_or_unset(const Value* found) { return found != nullptr ? *found : Value::unset(); }

}  // namespace

Slot Shell::slot_of(std::string_view name) {
  const Slot slot = names.intern(name);
  state.variables.grow_to(slot + 1);
  return slot;
}

Value Shell::read(Slot slot) {
  const Variable& found = variable(slot);
  if (!found.has(Variable::kNameRef | Variable::kComputed | Variable::kArrayFlags)) return found.value;
  Value value = variables.read({slot});
  return value.is_list() ? join_list(*this, value) : std::move(value);  // a nameref to a[@]
}

const Variable& Variables::cell(Slot slot) const { return shell_.variable(slot); }
Variable& Variables::edit(Slot slot) { return shell_.state.variables.edit(slot); }

Vector<Slot> Variables::sorted() const {
  Vector<Slot> slots;
  const Slot end = shell_.state.variables.size();
  charge_for_names(end);
  for (Slot slot = 0; slot < end; ++slot) {
    if (cell(slot).exists()) slots.push_back(slot);
  }
  shell_.names.sort(slots);
  return slots;
}

std::optional<Slot> Variables::find(std::string_view name) const {
  const std::optional<Slot> slot = shell_.names.find(name);
  return slot && *slot < shell_.state.variables.size() ? slot : std::nullopt;
}

std::optional<Reference> Variables::parse_reference(std::string_view text) {
  owe_bytes(text.size(), price::kByteLoop);
  const size_t length = name_length(text);
  if (length == 0) return std::nullopt;
  if (length == text.size()) return Reference{shell_.slot_of(text)};
  if (text[length] != '[' || text.back() != ']' || text.size() < length + 3) return std::nullopt;
  Reference reference{shell_.slot_of(text.substr(0, length))};
  const std::string_view subscript = text.substr(length + 1, text.size() - length - 2);
  if (subscript == "@" || subscript == "*") reference.all = subscript[0];
  else if (!contains_any(subscript, "$`'\"\\[]")) reference.key = Value(subscript);
  else if (shell_.option(ShellOption::AssocExpandOnce) && cell(reference.slot).has(Variable::kAssociative))
    reference.key = Value(subscript);
  else if (find_closer(text.substr(length)) != subscript.size() + 1) return std::nullopt;
  else reference.key = shell_.expand_subscript(subscript);
  return shell_.flow == Flow::None ? std::optional(std::move(reference)) : std::nullopt;
}

bool Variables::follow(Reference& reference) {
  return !cell(reference.slot).has(Variable::kNameRef) || follow_name_refs(reference);
}

[[gnu::noinline]] bool Variables::follow_name_refs(Reference& reference) {
  const Slot first = reference.slot;
  for (int hops = 0; cell(reference.slot).has(Variable::kNameRef); ++hops) {
    const Value pointer = cell(reference.slot).value;
    if (pointer.view().empty()) break;
    owe(price::kItem);
    std::optional<Reference> next = parse_reference(pointer.view());
    if (!next || (!next->is_whole() && !reference.is_whole())) return false;  // an element has no elements
    const bool circular = next->slot == reference.slot || next->slot == first;
    const bool to_element = !next->is_whole();
    if (to_element) reference = std::move(*next);
    else reference.slot = next->slot;
    if (!circular && hops < kMostNameRefs) continue;
    shell_.error("warning: {}: circular name reference", shell_.name_of(first));
    return circular && means_global(reference.slot) != to_element;
  }
  return true;
}

inline bool Variables::means_global(Slot slot) const {
  return cell(slot).has(Variable::kNameRef) && cell(slot).scope > 0 && !cell(slot).value.view().empty();
}

const Variable& Variables::target(Slot slot) const {
  static const Variable kNone;
  if (!means_global(slot)) return cell(slot);
  const Variable* binding = &cell(slot);
  for (; binding->outer; binding = &binding->outer->variable) owe(price::kStep);
  return binding->scope == 0 ? *binding : kNone;
}

template <class Change>
bool Variables::change_global(Slot slot, Change change) {
  bool done = false;
  shell_.scopes.in_scope(slot, 0, [&] { done = descend(change); });
  return done;
}

Value Variables::whole(Slot slot) {
  return cell(slot).has(Variable::kComputed) ? shell_.computed_value(slot) : target(slot).value;
}

// Negative indices count from `end`.
[[gnu::always_inline]] inline std::optional<int64_t> Variables::index_of(const Reference& reference, uint64_t end) {
  std::optional<int64_t> index = reference.key.is_integer() ? reference.key.integer()
                                 : reference.key.is_unset() ? 0
                                                            : shell_.evaluate(reference.key);
  if (index && *index < 0) *index = static_cast<int64_t>(static_cast<uint64_t>(*index) + end);
  return index;
}

Value Variables::read(Reference reference) {
  if (!follow(reference) || target(reference.slot).has(Variable::kNameRef)) return Value::unset();
  if (reference.all != 0)
    return array_value(values_of(reference.slot), reference.all == '*' ? Value::kStarList : Value::kArray);
  if (target(reference.slot).has(Variable::kAssociative)) {
    const Value value = whole(reference.slot);
    if (reference.key.is_empty_text()) shell_.error("{}: bad array subscript", shell_.name_of(reference.slot));
    if (value.is_unset()) return value;
    return found_or_unset(value.as<Assoc>().find(reference.key.is_unset() ? "0" : reference.key.str()));
  }
  // The subscript may change the array, so the array is fetched after it.
  std::optional<int64_t> index = index_of(reference, 0);
  const Value value = whole(reference.slot);
  if (!index || value.tag() == Value::kAssoc) return Value::unset();
  const bool indexed = value.tag() == Value::kArray;
  if (*index < 0 && indexed) *index = static_cast<int64_t>(static_cast<uint64_t>(*index) + value.as<Array>().end());
  if (*index < 0) shell_.error("{}: bad array subscript", shell_.name_of(reference.slot));
  if (indexed) return found_or_unset(value.as<Array>().find(*index));
  return *index == 0 ? value : Value::unset();
}

Ref<Array> Variables::values_of(Slot slot) {
  Value value = whole(slot);
  if (value.tag() == Value::kArray) return Ref(&value.as<Array>());
  Ref<Array> list = make<Array>();
  if (value.is_scalar()) list->push(std::move(value));
  else if (value.tag() == Value::kAssoc) {
    for (const Assoc::Entry* entry : value.as<Assoc>().in_order()) list->push(entry->value);
  }
  return list;
}

Ref<Array> Variables::keys_of(Slot slot) {
  const Value value = whole(slot);
  Ref<Array> list = make<Array>();
  if (value.is_scalar()) {
    list->push(Value::of(0));
  } else if (value.tag() == Value::kArray) {
    value.as<Array>().for_each([&](int64_t index, const Value& /*item*/) {
      list->push(Value::of(index));
      return true;
    });
  } else if (value.tag() == Value::kAssoc) {
    for (const Assoc::Entry* entry : value.as<Assoc>().in_order()) list->push(entry->key);
  }
  return list;
}

bool Variables::writable(Slot slot) {
  if (!cell(slot).has(Variable::kReadOnly)) return true;
  if (shell_.is_dash()) fail_as_dash(shell_, formatted("{}: is read only", shell_.name_of(slot)));
  else shell_.error("{}: readonly variable", shell_.name_of(slot));
  return false;
}

// Applies += (when there is an `old`), -i, -l and -u.
bool Variables::convert(uint32_t flags, Value& value, const Value* old) {
  if ((flags & Variable::kInteger) != 0) {
    const std::optional<int64_t> base = old != nullptr && old->is_scalar() ? shell_.evaluate(*old) : 0;
    const std::optional<int64_t> number = base ? shell_.evaluate(value) : std::nullopt;
    if (number) value.set_integer(static_cast<int64_t>(static_cast<uint64_t>(*base) + static_cast<uint64_t>(*number)));
    return number.has_value();
  }
  if (old != nullptr && old->is_scalar()) {
    Value joined = *old;
    joined.append(value);
    value = std::move(joined);
  }
  if ((flags & Variable::kCaseFlags) != 0) value = with_case(value.str(), flags, shell_.state.utf8);
  return true;
}

bool Variables::assign(Reference reference, Value value, bool append) {
  if (cell(reference.slot).has(Variable::kNameRef)) {
    if (!follow(reference)) return false;
    if (means_global(reference.slot))
      return change_global(reference.slot, [&] { return assign(reference, value, append); });
    if (cell(reference.slot).has(Variable::kNameRef) && cell(reference.slot).value.is_unset() &&
        !reference.is_whole()) {
      shell_.error("`': not a valid identifier");
      return false;
    }
  }
  const Slot slot = reference.slot;
  const uint32_t flags = cell(slot).flags;
  const bool element = !reference.is_whole();
  if (!element && !append && (flags & Variable::kAssignHooks) == 0 && !shell_.option(ShellOption::AllExport)) {
    edit(slot).value = std::move(value);
    changed(slot);
    return true;
  }
  if (!writable(slot)) return false;
  if ((flags & Variable::kComputed) != 0) {
    shell_.assign_computed(reference, value);
    return shell_.flow == Flow::None;
  }
  if (element || (flags & Variable::kArrayFlags) != 0) return assign_element(reference, std::move(value), append);
  if ((flags & Variable::kNameRef) != 0) {
    if (!parse_reference(value.str())) {
      shell_.error("`{}': not a valid identifier", value.view());
      return false;
    }
  } else {
    const Value old = append ? cell(slot).value : Value::unset();
    if (!convert(flags, value, &old)) return false;
  }
  Variable& stored = edit(slot);
  if (stored.has(Variable::kArrayFlags))
    return assign_element(reference, std::move(value), false);  // a='a[1]=2' under -i
  stored.value = std::move(value);
  if (shell_.option(ShellOption::AllExport)) stored.flags |= Variable::kExported;
  changed(slot);
  return true;
}

[[gnu::noinline]] bool Variables::assign_named(std::string_view name, Value value) {
  return is_name(name) ? shell_.assign(shell_.slot_of(name), std::move(value))
                       : assign_referenced(name, std::move(value));
}

FUELSH_FLATTEN bool Variables::assign_named(Value& name, Value value) {
  const Slot slot = name.tag() <= Value::kInlineCapacity ? shell_.names.find_short(name) : Names::kUnknown;
  Variable* plain = slot < shell_.state.variables.size() ? shell_.state.variables.owned(slot) : nullptr;
  // What `local` has made is known to have a valid name.
  if (plain == nullptr || plain->has(Variable::kAssignHooks) || shell_.state.cautions.has(Cautions::kAllExport) ||
      !(plain->has(Variable::kLocal) || is_name(name.view()))) [[unlikely]] {
    return assign_named(name.str(), std::move(value));
  }
  plain->value = std::move(value);
  return true;
}

[[gnu::noinline]] bool Variables::assign_referenced(std::string_view name, Value value) {
  std::optional<Reference> reference = parse_reference(name);
  if (!reference && shell_.flow == Flow::None) shell_.process.warn("`{}': not a valid identifier", name);
  return reference && assign(std::move(*reference), std::move(value));
}

bool Variables::make_array(Slot slot, bool associative) {
  if (cell(slot).has(associative ? Variable::kIndexed : Variable::kAssociative)) return false;
  if (cell(slot).has(Variable::kNameRef) && !cell(slot).value.is_unset()) {
    shell_.error("warning: {}: removing nameref attribute", shell_.name_of(slot));
    edit(slot).value = Value::unset();
  }
  Variable& stored = edit(slot);
  if (stored.value.is_scalar() && associative) {
    const Ref<Assoc> table = make<Assoc>(Assoc::kConvertedBuckets);
    table->at("0") = stored.value;
    stored.value = Value(Value::kAssoc, table);
  } else if (stored.value.is_scalar()) {
    stored.value = array_value(make<Array>(std::span(&stored.value, 1)));
  }
  if (!stored.has(Variable::kArrayFlags)) stored.flags &= ~(Variable::kNameRef | Variable::kComputed);
  stored.flags |= associative ? Variable::kAssociative : Variable::kIndexed;
  return true;
}

bool Variables::assign_element(const Reference& reference, Value value, bool append) {
  const Slot slot = reference.slot;
  const bool associative = cell(slot).has(Variable::kAssociative);
  Value key = reference.all != 0 ? Value({&reference.all, 1}) : reference.key.is_unset() ? Value::of(0) : reference.key;
  const Value spelled = key;
  bool valid = associative ? !key.is_empty_text() : reference.all == 0;
  if (valid && !associative) {
    const Value& now = cell(slot).value;
    const std::optional<int64_t> index =
        index_of(reference, now.tag() == Value::kArray ? now.as<Array>().end() : uint64_t{now.is_scalar()});
    if (!index) return false;
    valid = *index >= 0;
    key.set_integer(*index);
  }
  if (!valid) {
    shell_.error("{}[{}]: bad array subscript", shell_.name_of(slot), Text(spelled).view());
    return false;
  }
  const Value old = append ? read(Reference{slot, key}) : Value::unset();
  if (!convert(cell(slot).flags, value, &old)) return false;
  if (!make_array(slot, associative)) return false;
  Value& container = edit(slot).value;
  if (container.is_unset()) container = associative ? Value(Value::kAssoc, make<Assoc>()) : array_value(make<Array>());
  (associative ? unshare<Assoc>(container).at(key.str()) : unshare<Array>(container).at(key.integer())) =
      std::move(value);
  changed(slot);
  return true;
}

// m=(key value key value), or with marks, m=([key]=value).
bool Variables::assign_pairs(Slot slot, std::span<const Value> items, const Value& replaced) {
  const bool marked = !items.empty() && items[0].tag() == Value::kKeyMark;
  for (size_t at = 0; at < items.size() && shell_.flow == Flow::None;) {
    charge(price::kItem);
    const bool mark = items[at].tag() == Value::kKeyMark;
    if (marked && !mark) {
      shell_.error("{}: '{}': must use subscript when assigning associative array", shell_.name_of(slot),
                   Text(items[at++]).view());
      continue;
    }
    const bool append = mark && items[at++].integer() != 0;
    const bool has_value = at + 1 < items.size() && items[at + 1].is_scalar();
    if (append && !replaced.is_empty_text()) {  // m=([k]+=x) adds to what m[k] was before the command
      const Value* before = replaced.is_unset() ? nullptr : replaced.as<Assoc>().find(Text(items[at]));
      assign_element({slot, items[at]}, before != nullptr ? *before : Value(), false);
    }
    assign_element({slot, items[at]}, has_value ? items[at + 1] : Value(), append);
    at += has_value ? 2 : 1;
  }
  return shell_.flow == Flow::None;
}

bool Variables::assign_array(Slot slot, std::span<const Value> items, bool append) {
  Reference reference{slot};
  if (!follow(reference) || !writable(reference.slot)) return false;
  slot = reference.slot;
  if (means_global(slot)) return change_global(slot, [&] { return assign_array(slot, items, append); });
  if (!reference.is_whole()) {
    shell_.error("{}: cannot assign list to array member", shell_.name_of(slot));
    return false;
  }
  if (cell(slot).has(Variable::kComputed)) return true;
  const bool associative = cell(slot).has(Variable::kAssociative);
  make_array(slot, associative);
  const Value replaced = append ? Value() : cell(slot).value;
  if (Value& container = edit(slot).value; !append || container.is_unset()) {
    const size_t buckets =
        container.tag() == Value::kAssoc ? container.as<Assoc>().bash_buckets : Assoc::kInitialBuckets;
    container = associative ? Value(Value::kAssoc, make<Assoc>(std::min(buckets, Assoc::kInitialBuckets)))
                            : array_value(make<Array>());
  }
  if (associative) return assign_pairs(slot, items, replaced);
  auto next = static_cast<int64_t>(cell(slot).value.as<Array>().end());
  for (size_t at = 0; at < items.size() && shell_.flow == Flow::None; ++at) {
    owe(price::kItem);
    bool adds = false;
    if (items[at].tag() == Value::kKeyMark) {
      adds = items[at].integer() != 0;
      if (const std::string_view key = items[at + 1].view();
          items[at + 1].is_empty_text() || key == "*" || key == "@") {
        shell_.error("[{}]={}: {}", key, Text(items[at + 2]).view(),
                     key.empty() ? "bad array subscript" : "cannot assign to non-numeric index");
        at += 2;
        continue;
      }
      const Value& now = cell(slot).value;
      const std::optional<int64_t> index =
          index_of({slot, items[at + 1]}, now.tag() == Value::kArray ? now.as<Array>().end() : 0);
      if (!index) return false;
      at += 2;
      if (*index < 0) {
        shell_.error("[{}]={}: bad array subscript", Text(items[at - 1]).view(), Text(items[at]).view());
        continue;
      }
      next = *index;
    }
    Variable& stored = edit(slot);
    if (next >= 0 && !adds && (stored.flags & Variable::kAssignHooks) == Variable::kIndexed &&
        !stored.value.is_unset()) {
      unshare<Array>(stored.value).at(next) = items[at];
    } else {
      assign_element({slot, Value::of(next)}, items[at], adds);
    }
    next = static_cast<int64_t>(static_cast<uint64_t>(next) + 1);
  }
  return shell_.flow == Flow::None;
}

bool Variables::replace_array(Slot slot, Ref<Array> array) {
  if ((cell(slot).flags & Variable::kAssignHooks & ~Variable::kIndexed) != 0)
    return assign_array(slot, array->items(), false);
  Variable& stored = edit(slot);
  stored.flags |= Variable::kIndexed;
  stored.value = array_value(std::move(array));
  return true;
}

bool Variables::unset(Reference reference) {
  if (!follow(reference)) return true;
  const Slot slot = reference.slot;
  if (means_global(slot)) return change_global(slot, [&] { return unset(reference); });
  if (cell(slot).has(Variable::kReadOnly)) {
    shell_.process.warn("{}: cannot unset: readonly variable", shell_.name_of(slot));
    return false;
  }
  if (reference.is_whole()) {
    shell_.scopes.unset(slot);
    return true;
  }
  if (cell(slot).value.is_unset()) return true;
  if (cell(slot).has(Variable::kAssociative)) {
    unshare<Assoc>(edit(slot).value)
        .erase(reference.all != 0 ? std::string_view(&reference.all, 1) : reference.key.str());
    return true;
  }
  const bool indexed = cell(slot).has(Variable::kIndexed);
  const std::optional<int64_t> index = index_of(reference, indexed ? cell(slot).value.as<Array>().end() : 1);
  if (!index) return false;
  if (cell(slot).value.tag() != Value::kArray) {
    if (*index == 0 && reference.all == 0) {
      shell_.scopes.unset(slot);
      return true;
    }
    shell_.process.warn("{}: not an array variable", shell_.name_of(slot));
    return false;
  }
  if (*index < 0) {
    shell_.process.warn("[{}]: bad array subscript", reference.key.str());
    return false;
  }
  Value& container = edit(slot).value;
  if (reference.all != 0) container = array_value(make<Array>());
  else unshare<Array>(container).erase(*index);
  return true;
}

void Variables::apply_setting(Slot slot) {
  if (shell_.is_dash() && slot != slot::kPath) {
    if (slot != slot::kOptind) return;
    if (!dash_count(shell_, Text(cell(slot).value))) shell_.fatal();
  }
  switch (slot) {
    case slot::kPath: return shell_.commands.forget_all_hashed();
    case slot::kOptind: shell_.state.option_offset = 0; return;
    case slot::kPosixlyCorrect: return shell_.set_option(ShellOption::Posix, !cell(slot).value.is_unset());
    case slot::kIgnoreeof: return shell_.state.options.set(ShellOption::IgnoreEof, !cell(slot).value.is_unset());
    case slot::kBashCompat:
      if (const Text level(cell(slot).value);
          cell(slot).value.is_scalar() && level.size() > 0 && level.view() != "52" && level.view() != "5.2")
        shell_.process.kernel().note_unsupported("BASH_COMPAT", "an older bash's behaviour (L-SHELL-002)");
      return;
    case slot::kGlobignore: return shell_.set_option(ShellOption::DotGlob, !cell(slot).value.view().empty());
    default: break;
  }
  for (const Slot source : {slot::kLcAll, slot::kLcCtype, slot::kLang}) {
    const std::string_view locale = cell(source).value.view();
    if (locale.empty()) continue;
    // Any other locale is not installed, so the attempt to change to it fails.
    if (locale == "C" || locale == "POSIX" || is_utf8_locale(locale)) shell_.state.utf8 = is_utf8_locale(locale);
    return;
  }
  shell_.state.utf8 = false;
}

}  // namespace fuelsh
