#include "host/pause/event.h"

#include "host/profile/display.h"

namespace fuelsh {

std::optional<JournalEntry> JournalEntry::read(Unpacker& in, const JournalEntry& previous) {
  if (in.at_end()) return std::nullopt;
  JournalEntry entry = previous;
  int64_t fuel = 0;
  uint64_t output = 0;
  in(entry.event, fuel, output);
  if (output != 0) in(entry.output_hash);
  in(entry.subject, entry.digest, entry.answer);
  expect_sound(entry.event <= Event::Seam, "it has an unknown kind of event");
  expect_sound(!__builtin_add_overflow(entry.fuel, fuel, &entry.fuel) && entry.fuel > INT64_MIN / 2,
               "an event's fuel is out of range");
  entry.output += output;
  return entry;
}

void JournalEntry::write(std::string& journal, const JournalEntry& previous) const {
  Packer out(journal);
  out(event, fuel - previous.fuel, output - previous.output);
  if (output != previous.output) out(output_hash);
  out(subject.substr(0, kLongestSubject), digest, answer);
}

std::string JournalEntry::describe(const Question& question) {
  const std::string_view subject = question.subject.substr(0, kLongestSubject);
  const std::string named = subject.empty() ? "" : " '" + printable(subject) + "'";
  switch (question.event) {
    case Event::Wake:
    case Event::IdleWake: return "news from the host";
    case Event::Clock:
    case Event::Timer: return "a reading of the clock";
    case Event::Command: return "a call of the host command" + named;
    case Event::Reply: return "the reply of the host command" + named;
    case Event::FileUse:
    case Event::IdleFileUse:
    case Event::PausedFileUse:
    case Event::FileFound: return "a host command's use of the file" + named;
    case Event::Denial: return "a hook's verdict on" + named;
    case Event::Input:
    case Event::FedInput: return "a read of standard input";
    case Event::WriteError: return "output";
    case Event::Request:
    case Event::Exchange: return "a request for" + named;
    case Event::Retry: return "a pause between requests";
    case Event::MountedFolder: return "a listing of the mounted folder" + named;
    case Event::MountedFile:
    case Event::MountedRead: return "a read of the mounted file" + named;
    default: return "the progress of a request or a mounted read";
  }
}

std::string JournalEntry::misfit(const Question& question) const {
  if (event != question.event || subject != question.subject.substr(0, kLongestSubject))
    return "now there is " + describe(question);
  if (digest == question.digest) return {};
  switch (event) {
    case Event::Command: return "it is not given the same arguments";
    case Event::Reply: return "it is not given the same input, environment and directory";
    case Event::FileFound: return "the file is not as it was";
    case Event::Request: return "it does not have the same method, query, headers and body";
    default: return "now there is another";
  }
}

}  // namespace fuelsh
