#include "builtins/text/split_pieces.h"

#include "builtins/text/common.h"
#include "runtime/process/spawn.h"

namespace fuelsh {

Pieces::Pieces(Process& process, const PieceOptions& options, InodeNumber input, uint64_t count)
    : process_(process), options_(options), input_(input), stem_(options.prefix) {
  uint64_t needed = 1;
  const uint64_t first = parse_count(options.first_suffix).value_or(0);
  for (uint64_t last = count > 0 ? count - 1 + (first < count ? first : 0) : 0; last >= options.alphabet.size();
       last /= options.alphabet.size())
    ++needed;
  const uint64_t length = options.suffix_length != 0 ? options.suffix_length : std::max<uint64_t>(needed, 2);
  grows_ = options.suffix_length == 0 && count == 0 && options.first_suffix.empty();
  if (length < needed) process.fail("the suffix length needs to be at least {}", needed);
  else if (length > Files::kLongestPath) process.report(stem_, Errno::NameTooLong);
  else if (length < options.first_suffix.size())
    usage_error(process, "numerical suffix start value is too large for the suffix length");
  else suffix_.assign(length - options.first_suffix.size(), options.alphabet[0]).append(options.first_suffix);
}

// A suffix that grows keeps the names in order: xyz, then xzaaa.
bool Pieces::advance_suffix() {
  const std::string_view alphabet = options_.alphabet;
  size_t at = suffix_.size();
  for (; at > 0 && suffix_[at - 1] == alphabet.back(); --at) suffix_[at - 1] = alphabet[0];
  if (at == 0) return false;
  suffix_[at - 1] = alphabet[alphabet.find(suffix_[at - 1]) + 1];
  if (grows_ && suffix_[0] == alphabet.back()) {
    stem_ += alphabet.back();
    suffix_.assign(suffix_.size() + 1, alphabet[0]);
  }
  return true;
}

void Pieces::start_piece() {
  if (!name_.empty() && !advance_suffix()) {
    process_.fail("output file suffixes exhausted");
    return;
  }
  in_piece_ = true;
  name_ = formatted("{}{}{}", stem_, suffix_, options_.extension.value_or(""));
  charge(4 * price::kFileOperation + current_meter->fuel_for(name_.size(), price::kScan));
  if (options_.verbose && options_.filter) process_.out().print("executing with FILE={}\n", name_);
  if (options_.filter) return;
  if (options_.verbose) process_.out().print("creating file '{}'\n", name_);
  if (const Result<Stat> existing = process_.files.stat(name_); existing && existing->inode == input_) {
    process_.fail("'{}' would overwrite input; aborting", name_);
    return;
  }
  Result<Ref<Stream>> file = process_.open(name_, Open::Truncate);
  if (file) file_ = std::move(*file);
  else process_.report(name_, file.error());
}

void Pieces::write(const Bytes& bytes) {
  if (ok() && !in_piece_) start_piece();
  if (!ok()) return;
  if (options_.filter) {
    charge_bytes(bytes.size(), price::kCopy);
    for_filter_.append(bytes);
  } else if (const Errno error = file_->write(bytes); failed(error)) {
    process_.report(name_, error);
  }
}

void Pieces::end_piece() {
  if (std::exchange(in_piece_, false) && options_.filter && ok()) run_filter();
  file_ = nullptr;
}

void Pieces::run_filter() {
  process_.out().flush();
  OwnedEnvironment environment(*process_.environment);
  environment.set("FILE", name_);
  const std::string_view command[] = {"/bin/bash", "-c", *options_.filter};
  filter_status_ = run_command(process_, command, [&](Process& child) {
    child.environment = &environment;
    child.descriptors.set(0, stream_of(std::exchange(for_filter_, {})));
  });
  if (filter_status_ != 0)
    process_.warn("with FILE={}, exit {} from command: {}", name_, filter_status_, *options_.filter);
}

}  // namespace fuelsh
