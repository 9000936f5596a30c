// What a journal is made of: the things that came to a run from outside.
#pragma once

#include "host/pause/packing.h"

namespace fuelsh {

// These numbers are stored, so new ones go last.
enum class Event : uint8_t {
  Wake,      // the tasks that waited for the host were woken at the end of a turn
  IdleWake,  // or while every task waited
  Clock,
  Timer,  // the real clock reached a timer while every task waited
  Command,
  Reply,
  // A host command used the sandbox's files: from its callback, while every task waited, or while the run was paused.
  // The digest is the call's number.
  FileUse,
  IdleFileUse,
  PausedFileUse,
  FileFound,  // what such a use read
  Denial,
  Input,
  FedInput,
  WriteError,
  Request,
  // An errand is work outside that may wait and pay as it goes. It is one of these, then any Waits and Payments, and
  // a Return. The digest of those three is the errand's number.
  Exchange,
  Retry,
  MountedFolder,
  MountedFile,
  MountedRead,
  Wait,
  Payment,
  Return,
  Seam,  // the events before it are an earlier release's; the answer is what the host had been told by then
};

// These come in the middle of an operation on the files, which nothing else may touch until it is over.
inline bool reads_mount(Event event) { return event >= Event::MountedFolder && event <= Event::MountedRead; }

inline constexpr size_t kLongestSubject = 80;

struct Question {
  Event event;
  std::string_view subject;  // for messages, such as a command's name
  uint64_t digest = 0;       // of all else that was asked
};

struct JournalEntry {
  // Fuel and output are stored as their change since the previous entry. Throws Error if the bytes are no entry.
  static std::optional<JournalEntry> read(Unpacker& in, const JournalEntry& previous);
  void write(std::string& journal, const JournalEntry& previous) const;

  std::string describe() const { return describe({event, subject}); }
  static std::string describe(const Question& question);
  // Why this is not the answer to the question. Empty if it is.
  std::string misfit(const Question& question) const;

  Event event = Event::Wake;
  int64_t fuel = 0;
  uint64_t output = 0;  // bytes so far
  uint32_t output_hash = 0;
  std::string_view subject;
  uint64_t digest = 0;
  std::string_view answer;
};

}  // namespace fuelsh
