#include "builtins/jq/inputs.h"

namespace fuelsh::jq {

bool Inputs::open_next_file() {
  while (next_file_ < std::max<size_t>(settings_.files.size(), 1)) {
    const std::string_view path = settings_.files.empty() ? "-" : settings_.files[next_file_];
    ++next_file_;
    Result<Reader> file = process.open_reader(path);
    if (!file) {
      process.warn("error: Could not open file {}: {}", path, describe(file.error()));
      missed_a_file_ = true;
      continue;
    }
    file_ = std::move(*file);
    name_ = Json::from_bytes(path == "-" ? "<stdin>" : path);
    lines_ = next_document_ = 0;
    if (decoder_ != nullptr) documents_ = decoder_(file_.all());
    else if (!settings_.raw_input) json_.emplace(file_, settings_.read);
    return true;
  }
  return false;
}

Json Inputs::read_from_file() {
  if (json_) return json_->next();
  if (decoder_ != nullptr) {
    if (documents_.failed()) return std::exchange(documents_, Json::array());
    return next_document_ < documents_.size() ? documents_[next_document_++] : Json::nothing();
  }
  std::string_view line;
  if (settings_.slurp) {
    partial_line_ += file_.all().view();
  } else if (file_.line(line)) {
    lines_ += file_.terminated() ? 1 : 0;
    if (file_.terminated() && partial_line_.empty()) return Json::from_bytes(line);
    partial_line_ += line;
    if (file_.terminated()) return Json::from_bytes(std::exchange(partial_line_, {}));
  }
  return Json::nothing();
}

Json Inputs::read_one() {
  for (; open_ || open_next_file(); open_ = false) {
    open_ = true;
    if (Json value = read_from_file(); !value.is_nothing()) return value;
    if (failed(file_.error())) {
      process.warn("error: {}", describe(file_.error()));
      missed_a_file_ = true;
    }
  }
  return partial_line_.empty() ? Json::nothing() : Json::from_bytes(std::exchange(partial_line_, {}));
}

Json Inputs::read_all() {
  Json values = Json::array();
  for (Json value = read_one(); !value.is_nothing(); value = read_one()) {
    if (value.failed()) return value;
    values.push(std::move(value));
  }
  slurped_ = true;
  if (!settings_.raw_input || decoder_ != nullptr) return values;
  return values.size() > 0 ? values[0] : Json("");
}

Json Inputs::next_input() {
  if (!ahead_.is_nothing() || slurped_) return std::exchange(ahead_, Json::nothing());
  return settings_.slurp ? read_all() : read_one();
}

bool Inputs::has_input() {
  ahead_ = next_input();
  return !ahead_.is_nothing();
}

String Inputs::position() { return name_.is_null() ? "<unknown>" : formatted("{}:{}", name_.text(), input_line()); }

}  // namespace fuelsh::jq
