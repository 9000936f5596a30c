#include "builtins/files/command_line.h"

namespace fuelsh::files {

void CommandLine::add(std::string_view word) {
  charge(price::kItem + current_meter->fuel_for(word.size(), price::kCopy));
  text_ += word;
  ends_.push_back(text_.size());
}

void CommandLine::add_replacing(std::string_view word, std::string_view placeholder, std::string_view replacement) {
  charge_bytes(word.size(), price::kByteLoop);
  for (size_t at = 0; !placeholder.empty() && (at = find_text(word, placeholder)) != kNowhere;) {
    charge(price::kItem + current_meter->fuel_for(replacement.size(), price::kCopy));
    text_.append(word.substr(0, at)).append(replacement);
    word.remove_prefix(at + placeholder.size());
  }
  add(word);
}

void CommandLine::shorten(size_t count) {
  ends_.resize(count);
  text_.resize(count == 0 ? 0 : ends_.back());
}

Operands CommandLine::words() {
  charge(static_cast<int64_t>(ends_.size()));
  words_.clear();
  size_t start = 0;
  for (const size_t end : ends_) {
    words_.emplace_back(text_.data() + start, end - start);
    start = end;
  }
  return words_;
}

}  // namespace fuelsh::files
