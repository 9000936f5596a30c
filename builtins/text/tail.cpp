#include <algorithm>

#include "builtins/support/extended.h"
#include "builtins/text/ends.h"

namespace fuelsh {
namespace {

enum class Following : uint8_t { No, Descriptor, Name };

struct TailOptions {
  Extent extent;
  Headers headers = Headers::IfSeveral;
  Following following = Following::No;
  bool zero = false;
  bool retry = false;
  uint64_t pid = 0;
  Nanoseconds longest_pause = kSecond;
};

template <bool InBytes>
bool set_tail_extent(TailOptions& options, Process& process, std::string_view text) {
  return options.extent.read(process, text, InBytes, '+');
}

bool set_following(TailOptions& options, Process& process, std::string_view how) {
  const std::optional<size_t> choice =
      how.data() == nullptr ? 0 : choose(process, "follow", how, {"descriptor", "name"});
  options.following = choice == 1 ? Following::Name : Following::Descriptor;
  return choice.has_value();
}

bool follow_name_and_retry(TailOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.following = Following::Name;
  options.retry = true;
  return true;
}

bool set_pid(TailOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid PID", 0, options.pid);
}

bool set_pause(TailOptions& options, Process& process, std::string_view text) {
  const std::optional<Real> seconds = parse_real(text);
  const bool valid = seconds && *seconds >= 0;
  if (valid) options.longest_pause = static_cast<Nanoseconds>(std::clamp<Real>(*seconds, 0.001L, 1e9L) * kSecond);
  else process.fail("invalid number of seconds: {}", quoted(process, text));
  return valid;
}

constexpr Option<TailOptions> kTailOptions[] = {
    {'n', "lines", set_tail_extent<false>, "NUM", "the last NUM lines (10), or with +NUM all from line NUM"},
    {'c', "bytes", set_tail_extent<true>, "NUM", "the same in bytes"},
    {'f', "", set_to<&TailOptions::following, Following::Descriptor>, "keep printing as the files grow"},
    {0, "follow", set_following, "[HOW]", "the same; HOW is descriptor, or name to follow a replaced file"},
    {'F', "", follow_name_and_retry, "--follow=name and --retry together"},
    {0, "retry", &TailOptions::retry, "wait for a missing file"},
    {0, "pid", set_pid, "PID", "stop following when that process ends"},
    {'s', "sleep-interval", set_pause, "SECONDS", "the longest wait between looks at the files"},
    {0, "max-unchanged-stats", kNoEffect, "N"},
    {'q', "quiet", set_to<&TailOptions::headers, Headers::Never>, "never name the files"},
    {0, "silent", set_to<&TailOptions::headers, Headers::Never>, "the same as --quiet"},
    {'v', "verbose", set_to<&TailOptions::headers, Headers::Always>, "always name the files"},
    {'z', "zero-terminated", &TailOptions::zero, kZeroHelp},
    {0, "-disable-inotify", kNoEffect},
    {0, "-presume-input-pipe", kNoEffect},
};

struct Followed {
  std::string_view path;
  Ref<Stream> stream;  // null while the file is missing, or is a directory
  Errno trouble = Errno::Ok;
};

constexpr std::string_view kGivingUp = "; giving up on this name";

class Tail {
 public:
  Tail(Process& process, const TailOptions& options, size_t files)
      : process_(process), options_(options), headers_(options.headers, files) {}

  void print_end(std::string_view path) {
    const bool follows = options_.following != Following::No;
    std::optional<Reader> input = (follows ? open_for_reading : open_apart_from_output)(process_, path);
    if (!input) {
      if (options_.retry) followed_.push_back({path, nullptr, Errno::NotFound});
      return;
    }
    last_named_ = nullptr;
    name(path);
    if (options_.extent.from_other_end) {
      Extent skipped = options_.extent;
      skipped.count -= skipped.count > 0 ? 1 : 0;
      pass_first(*input, skipped, nullptr);
      copy_rest(*input, path);
    } else if (options_.extent.count > 0 || options_.following != Following::No) {
      process_.out().write_through(keep_last(*input, options_.extent, nullptr));
    }
    check_reading(process_, *input, path);
    if (follows && input->error() == Errno::IsDirectory) {
      process_.warn("{}: cannot follow end of this type of file{}", path, options_.retry ? "" : kGivingUp);
      if (options_.retry) followed_.push_back({path, nullptr, Errno::IsDirectory});
    }
    if (!follows || failed(input->error())) return;
    if (path == "-" && !input->stream()->stat().is_regular()) read_a_pipe_ = true;
    else followed_.push_back({path, Ref(input->stream())});
  }

  // Looks often while the files are busy, and ever less often while they are not.
  void follow() {
    constexpr Nanoseconds kShortestPause = kSecond / 1000;
    Nanoseconds pause = kShortestPause;
    while (!followed_.empty() && !failed(process_.out().flush())) {
      // `tail -f log | grep -m1 ready` ends though the log gets no further line.
      if (process_.descriptors[1] == nullptr || process_.descriptors[1]->abandoned()) return stop_for_want_of_reader();
      const int pid = static_cast<int>(std::min<uint64_t>(options_.pid, INT32_MAX));
      const bool last_look = pid != 0 && process_.scheduler().find_process(pid) == nullptr;
      bool grew = false;
      for (Followed& file : followed_) grew |= look_at(file);
      std::erase_if(followed_, [](const Followed& file) { return file.path.empty(); });
      if (!options_.retry && std::ranges::none_of(followed_, [](const Followed& file) { return bool{file.stream}; }))
        followed_.clear();
      if (last_look) return;
      pause = grew ? kShortestPause : std::min(pause + pause / 8, options_.longest_pause);
      process_.scheduler().sleep_until(later(process_.now(), pause));
    }
    if (followed_.empty() && !read_a_pipe_) process_.fail("no files remaining");
  }

 private:
  void stop_for_want_of_reader() {
    if (process_.descriptors[1] != nullptr) process_.signals.deliver(kSigPipe);
    process_.fail("standard output: {}",
                  describe(process_.descriptors[1] != nullptr ? Errno::BrokenPipe : Errno::BadDescriptor));
  }

  void name(std::string_view path) {
    if (std::exchange(last_named_, path.data()) != path.data()) headers_.print(process_.out(), path);
  }

  bool copy_rest(Reader& input, std::string_view path) {
    bool copied = false;
    while (!failed(process_.out().error())) {
      const Bytes chunk = input.chunk();
      if (chunk.empty()) break;
      name(path);
      process_.out().write_through(chunk);
      copied = true;
    }
    return copied;
  }

  bool look_at(Followed& file) {
    charge(price::kFileOperation);
    bool grew = false;
    if (file.stream) {
      const Result<uint64_t> offset = file.stream->seek(0, Whence::Current);
      if (offset && file.stream->stat().is_regular() && *offset > file.stream->stat().size &&
          file.stream->seek(0, Whence::Start)) {
        process_.warn("{}: file truncated", file.path);
      }
      Reader input(file.stream);
      grew = copy_rest(input, file.path);
    }
    return ((options_.following == Following::Name || !file.stream) && file.path != "-" && reopen(file)) || grew;
  }

  bool reopen(Followed& file) {
    const Result<Stat> stat = process_.files.stat(file.path);
    const Errno trouble = stat && stat->is_directory() ? Errno::IsDirectory : stat.error();
    if (failed(trouble)) {
      if (std::exchange(file.trouble, trouble) != trouble) lose(file);
      return false;
    }
    if (file.stream && file.stream->stat().inode == stat->inode) return false;
    Result<Ref<Stream>> stream = process_.open(file.path, Open::Read);
    if (!stream) return false;
    process_.warn("'{}' has {};  following new file", file.path, file.stream ? "been replaced" : "appeared");
    file = {file.path, std::move(*stream)};
    return true;
  }

  // A file with no path is given up.
  void lose(Followed& file) {
    if (file.trouble == Errno::IsDirectory) {
      const bool gives_up = !options_.retry || options_.following != Following::Name;
      process_.warn("{} has been replaced with an untailable file{}", in_shell_quotes(file.path),
                    gives_up ? kGivingUp : "");
      if (gives_up) file.path = {};
    } else if (!options_.retry) {
      process_.warn("{}: {}", file.path, describe(file.trouble));
    } else if (file.stream) {
      process_.warn("{} has become inaccessible: {}", in_shell_quotes(file.path), describe(file.trouble));
    }
    file.stream = nullptr;
  }

  Process& process_;
  const TailOptions& options_;
  HeaderPrinter headers_;
  Vector<Followed> followed_;
  const char* last_named_ = nullptr;
  bool read_a_pipe_ = false;
};

Status run_tail(Process& process, TailOptions& options, Operands paths) {
  options.extent.delimiter = line_end(options.zero);
  if (options.retry && options.following == Following::No)
    process.warn("warning: --retry ignored; --retry is useful only when following");
  if (options.retry && options.following == Following::Descriptor)
    process.warn("warning: --retry only effective for the initial open");
  if (options.pid != 0 && options.following == Following::No)
    process.warn("warning: PID ignored; --pid=PID is useful only when following");
  if (options.following == Following::Name && std::ranges::count(or_standard_input(paths), "-") > 0)
    return process.fail("cannot follow '-' by name");
  Tail tail(process, options, paths.size());
  for (const std::string_view path : or_standard_input(paths)) tail.print_end(path);
  if (options.following != Following::No) tail.follow();
  return process.status();
}

// The old form takes one file at most.
size_t respell_tail(Process& process, Operands arguments, size_t at, Vector<String>& words) {
  const std::string_view word = arguments[at];
  const bool alone = arguments.size() == 1 || (arguments.size() <= 3 && arguments[1] == "--") ||
                     (arguments.size() == 2 && (arguments[1] == "-" || !arguments[1].starts_with('-')));
  const bool is_old = word.starts_with('+') ? allows_plus_options(process)
                                            : word.size() > 1 && word[0] == '-' && word != "-c" && word != "-f";
  std::string_view letters = word.substr(std::min(word.find_first_not_of("+-0123456789"), word.size()));
  if (letters.ends_with('f')) letters.remove_suffix(1);
  return at == 0 && alone && is_old && letters.size() <= 1 && respell_extent(word, "f", words) ? 1 : 0;
}

}  // namespace

extern constexpr Utility kTail =
    utility_with_old_forms<run_tail, kTailOptions, respell_tail>("tail", "[FILE]...", "print the end of files");

}  // namespace fuelsh
