#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/files/room.h"
#include "builtins/support/calendar.h"
#include "builtins/support/directive.h"
#include "builtins/support/file_mode.h"
#include "builtins/support/quoting.h"
#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

using namespace files;

struct StatOptions {
  OptionValue format;
  bool escapes = false;
  bool follow = false;
  bool terse = false;
  bool file_system = false;
};

template <bool Escapes>
bool set_stat_format(StatOptions& options, Process& /*process*/, std::string_view format) {
  options.format = format;
  options.escapes = Escapes;
  return true;
}

constexpr Option<StatOptions> kStatOptions[] = {
    {'c', "format", set_stat_format<false>, "FORMAT", "print FORMAT, such as '%n %s', and a newline"},
    {0, "printf", set_stat_format<true>, "FORMAT", "the same, with backslash escapes and no newline"},
    {'L', "dereference", &StatOptions::follow, "follow links"},
    {'t', "terse", &StatOptions::terse, "print the numbers on one line"},
    {'f', "file-system", &StatOptions::file_system, "describe the file system that holds each FILE"},
    {0, "cached", kNoEffect, "MODE"},
};

// After any other backslash, a character stands for itself.
bool is_stat_escape(std::string_view rest) {
  return !rest.empty() &&
         (contains("abefnrtv01234567", rest[0]) || (rest.size() > 1 && rest[0] == 'x' && hex_value(rest[1]) >= 0));
}

class Report {
 public:
  Report(Process& process, std::string_view path, const Stat& stat, bool of_file_system)
      : process_(process), out_(process.out()), path_(path), stat_(stat), of_file_system_(of_file_system) {}

  void print(std::string_view format, bool escapes) {
    charge_bytes(format.size(), price::kHeavy);
    while (!format.empty()) {
      const char c = std::exchange(format, format.substr(1))[0];
      if (c == '%' && !format.empty()) {
        directive(format);
      } else if (c == '\\' && escapes && !is_stat_escape(format)) {
        if (format.empty()) out_.put(c);
        else out_.put(std::exchange(format, format.substr(1))[0]);
      } else if (c == '\\' && escapes) {
        String decoded;
        decode_escape(format, EscapeStyle::Format, decoded);
        out_.write(decoded);
      } else {
        out_.put(c);
      }
    }
  }

  void print_everything() {
    if (of_file_system_)
      return print(
          "  File: \"%n\"\n    ID: %-8i Namelen: %-7l Type: %T\nBlock size: %-10s Fundamental block size: %S\n"
          "Blocks: Total: %-10b Free: %-10f Available: %a\nInodes: Total: %-10c Free: %d\n",
          false);
    out_.print("  File: {}{}\n", path_, stat_.is_symlink() ? " -> " + *process_.files.read_link(path_) : "");
    print("  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-10i  Links: ", false);
    print(stat_.type == FileType::Device ? "%-5h Device type: %Hr,%Lr\n" : "%h\n", false);
    print("Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n",
          false);
  }

 private:
  void directive(std::string_view& format) {
    charge(price::kFunction);
    const std::string_view whole = format;
    const Directive field = Directive::take(format);
    if (format.empty() || (format[0] == '%' && format.size() != whole.size())) {
      process_.fail("{}: invalid directive",
                    curly(process_, formatted("%{}", whole.substr(0, whole.size() - format.size() + 1))));
      format = {};
      return;
    }
    if (of_file_system_) return file_system_directive(field, std::exchange(format, format.substr(1))[0]);
    const bool half = format.size() > 1 && contains("HL", format[0]) && contains("dr", format[1]);
    const char letter = format[0];
    if (half) {
      const DeviceId id = format[1] == 'r' ? device_id(stat_) : DeviceId{0, kDeviceNumber};
      field.with_letter('u').write_integer(out_, static_cast<uint64_t>(letter == 'H' ? id.major : id.minor));
    } else if (const std::optional<uint64_t> value = number(letter)) {
      field.with_letter(letter == 'a' ? 'o' : contains("DfRtT", letter) ? 'x' : 'u').write_integer(out_, *value);
    } else if (contains("WXYZ", letter)) {
      write_seconds(field, letter == 'W' ? 0 : time(letter));
    } else {
      field.write_text(out_, text(letter));
    }
    format.remove_prefix(half ? 2 : 1);
  }

  void file_system_directive(const Directive& field, char letter) {
    switch (letter) {
      case 'a':
      case 'f': return field.with_letter('u').write_integer(out_, room_for_bytes().available / kBlockSize);
      case 'b': return field.with_letter('u').write_integer(out_, room_for_bytes().total() / kBlockSize);
      case 'c': return field.with_letter('u').write_integer(out_, room_for_files(process_.files.tree()).total());
      case 'd': return field.with_letter('u').write_integer(out_, room_for_files(process_.files.tree()).available);
      case 'i': return field.with_letter('u').write_integer(out_, kDeviceNumber);
      case 'l': return field.with_letter('u').write_integer(out_, Files::kLongestName);
      case 's':
      case 'S': return field.with_letter('u').write_integer(out_, kBlockSize);
      case 't': return field.with_letter('u').write_integer(out_, 0);
      case 'T': return field.write_text(out_, kFileSystemType);
      default: return field.write_text(out_, contains("%n", letter) ? text(letter) : "?");
    }
  }

  String quoted_name() const {
    const QuotingStyle style = quoting_style_of_environment(process_, QuotingStyle::ShellEscapeAlways);
    const auto quote = [&](std::string_view name) { return in_style(style, name, process_.utf8()); };
    return quote(path_) + (stat_.is_symlink() ? " -> " + quote(*process_.files.read_link(path_)) : "");
  }

  std::optional<uint64_t> number(char letter) const {
    constexpr uint32_t kTypeBits[] = {0100000, 0040000, 0120000, 0010000, 0020000};
    const DeviceId id = device_id(stat_);
    switch (letter) {
      case 'a': return stat_.mode;
      case 'b': return disk_usage(stat_) / kSectorSize;
      case 'B': return kSectorSize;
      case 'd':
      case 'D': return kDeviceNumber;
      case 'f': return kTypeBits[static_cast<size_t>(stat_.type)] | stat_.mode;
      case 'g': return stat_.group;
      case 'h': return stat_.links;
      case 'i': return stat_.inode;
      case 'o': return kBlockSize;
      case 'r':
      case 'R': return id.major << 8 | id.minor;
      case 's': return stat_.size;
      case 't': return id.major;
      case 'T': return id.minor;
      case 'u': return stat_.owner;
      default: return std::nullopt;
    }
  }

  Nanoseconds time(char letter) const {
    return to_lower(letter) == 'x' ? stat_.accessed : to_lower(letter) == 'y' ? stat_.modified : stat_.changed;
  }

  void write_seconds(const Directive& field, Nanoseconds time) {
    constexpr size_t kDecimals = 9;
    const size_t decimals = field.bare_point ? kDecimals : static_cast<size_t>(std::max(field.precision, 0));
    const bool negated = time < 0 && decimals > 0;
    const Moment moment = Moment::at(negated ? -time : time);
    String digits = formatted("{}{}", negated ? "-" : "", moment.seconds);
    if (decimals > 0) {
      charge_bytes(decimals, price::kCopy);
      append_format(digits, ".{:09}", moment.nanoseconds);
      digits.resize(digits.size() - kDecimals + decimals, '0');
    }
    field.write_digits(out_, {}, digits);
  }

  String text(char letter) const {
    switch (letter) {
      case '%': return "%";
      case 'A': return mode_string(stat_);
      case 'F': return String(type_name(stat_));
      case 'G': return group_name(process_, stat_.group).value_or("UNKNOWN");
      case 'U': return user_name(process_, stat_.owner).value_or("UNKNOWN");
      case 'm': return "/";
      case 'n': return String(path_);
      case 'N': return quoted_name();
      case 'w': return "-";
      case 'x':
      case 'y':
      case 'z': return format_time(process_, "%Y-%m-%d %H:%M:%S.%N %z", Moment::at(time(letter)));
      default: return "?";
    }
  }

  Process& process_;
  Writer& out_;
  std::string_view path_;
  const Stat& stat_;
  bool of_file_system_;
};

Status run_stat(Process& process, const StatOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  for (const std::string_view path : paths) {
    const Result<Stat> stat = process.files.stat(path == "-" ? "/dev/fd/0" : path,
                                                 options.follow || options.file_system ? Follow::Yes : Follow::No);
    Report report(process, path, *stat, options.file_system);
    if (options.file_system && path == "-") {
      process.fail("using '-' to denote standard input does not work in file system mode");
    } else if (!stat) {
      cannot(process, options.file_system ? "read file system information for" : "statx", path, stat.error());
    } else if (options.format || options.terse) {
      report.print(options.format.value_or(options.file_system ? "%n %i %l %t %s %S %b %f %a %c %d"
                                                               : "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o"),
                   options.escapes);
      if (!options.escapes) process.out().put('\n');
    } else {
      report.print_everything();
    }
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kStat = utility<run_stat, kStatOptions>("stat", "FILE...", "show what is known about files");

}  // namespace fuelsh
