// The program, for `command time` and `/usr/bin/time`. User time is fuel, at the virtual clock's rate.
#include "builtins/support/utility.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

struct TimeOptions {
  OptionValue format;
  OptionValue output;
  bool append = false;
  bool portable = false;
  bool quiet = false;
};

constexpr Option<TimeOptions> kTimeOptions[] = {
    {'a', "append", &TimeOptions::append, "with -o, add to the file"},
    {'f', "format", &TimeOptions::format, "FORMAT", "report so; %e %E %U %S %P %M %x and %C have values"},
    {'o', "output", &TimeOptions::output, "FILE", "report there rather than on stderr"},
    {'p', "portability", &TimeOptions::portable, "report as POSIX says"},
    {'q', "quiet", &TimeOptions::quiet, "do not mention a failure"},
    {'v', "verbose", kLacking},
};

struct Usage {
  Nanoseconds real;
  Nanoseconds user;
  Status status;
  Operands command;
};

String seconds(Nanoseconds time) { return formatted("{}.{:02}", time / kSecond, time % kSecond * 100 / kSecond); }

String figure(char letter, const Usage& usage) {
  constexpr Nanoseconds kMinute = 60 * kSecond;
  switch (letter) {
    case '%': return "%";
    case 'e': return seconds(usage.real);
    case 'E':
      if (usage.real < 60 * kMinute) return formatted("{}:{:0>5}", usage.real / kMinute, seconds(usage.real % kMinute));
      return formatted("{}:{:02}:{:02}", usage.real / kMinute / 60, usage.real / kMinute % 60,
                       usage.real / kSecond % 60);
    case 'U': return seconds(usage.user);
    case 'S': return seconds(0);
    case 'P': return formatted("{}%", std::min<int64_t>(usage.user / std::max<int64_t>(usage.real / 100, 1), 100));
    case 'M': return formatted("{}", current_meter->memory_peak() / 1024);
    case 'x': return formatted("{}", usage.status);
    case 'C': {
      String text;
      for (const std::string_view word : usage.command) text.append(text.empty() ? "" : " ").append(word);
      charge_bytes(text.size(), price::kByteLoop);
      return text;
    }
    default:
      return contains("DFIKORWXcikprstw", letter) ? String("0") : formatted("?{}", letter);  // a sandbox has none
  }
}

Status run_time(Process& process, const TimeOptions& options, Operands command) {
  if (command.empty()) return usage_error(process, "missing program to run");
  Result<Writer> report = Writer(Ref(process.descriptors[2]));
  if (options.output) report = process.open_writer(*options.output, options.append ? Open::Append : Open::Truncate);
  if (!report) return process.report(options.output.value_or(""), report.error());
  Usage usage{process.now(), process.scheduler().cpu_time(), 0, command};
  usage.status = run_command(process, command);
  usage.real = process.now() - usage.real;
  usage.user = process.scheduler().cpu_time() - usage.user;

  if (usage.status != 0 && !options.quiet && !options.portable)
    report->print("Command exited with non-zero status {}\n", usage.status);
  const String format = options.portable ? "real %e\nuser %U\nsys %S"
                        : options.format ? String(*options.format)
                                         : process.getenv("TIME").value_or(
                                               "%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata %Mmaxresident)k\n"
                                               "%Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps");
  for (size_t at = 0; at < format.size(); ++at) {
    charge(price::kStep);
    const char c = format[at];
    if ((c != '%' && c != '\\') || at + 1 == format.size()) report->put(c);
    else if (c == '%') report->write(figure(format[++at], usage));
    else report->put(format[++at] == 'n' ? '\n' : format[at] == 't' ? '\t' : format[at]);
  }
  report->put('\n');
  report->flush();
  return usage.status;
}

}  // namespace

extern constexpr Utility kTime = utility<run_time, kTimeOptions>(
    "time", "COMMAND [ARG]...", "run a command and report how long it took", {"GNU time 1.9", 125, true});

}  // namespace fuelsh
