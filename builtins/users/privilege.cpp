#include "builtins/users/privilege.h"

#include "runtime/base/override.h"
#include "runtime/process/image.h"
#include "runtime/process/spawn.h"

namespace fuelsh::users {
namespace {

constexpr int kSigUser1 = 10, kSigUser2 = 12;

// It has a task of its own, and copies of all that it needs, since it may outlive the command that launched it.
class LaunchedTask final : public Task {
 public:
  LaunchedTask(Process& parent, const Launch& what)
      : child(std::in_place, parent, Process::Child{}), environment_(what.environment), path_(what.path) {
    for (const std::string_view word : what.words) {
      charge(price::kItem + current_meter->fuel_for(word.size(), price::kCopy));
      words_.emplace_back(word);
    }
    child->files.who = what.who;
    child->environment = &environment_;
    child->signals.assign_to(*this);
    if (!what.closes_descriptors) return;
    child->descriptors = Descriptors();
    for (int fd = 0; fd < 3; ++fd) child->descriptors.set(fd, Ref(parent.descriptors[fd]));
  }

  std::optional<Process> child;
  Errno failure = Errno::Ok;

 private:
  int run() override {
    const Vector<std::string_view> words(words_.begin(), words_.end());
    return child->signals.run([&] {
      const Result<Status> ran = execute_file(*child, path_, words);
      failure = ran.error();
      return *ran;
    });
  }
  void finish() override { child.reset(); }

  OwnedEnvironment environment_;
  String path_;
  Vector<String> words_;
};

}  // namespace

bool has_users(Process& process) {
  if (!process.kernel().as_linux) process.lack(kNeedsLinux);
  return process.kernel().as_linux;
}

Password kind_of_password(std::string_view hash) {
  return hash.empty() ? Password::None : hash[0] == '!' || hash[0] == '*' ? Password::Locked : Password::Set;
}

Password password_of(Files& files, std::string_view user) {
  AccountFile accounts(files, kPasswdFile, AccountFile::kPasswdFields);
  const AccountFile::Row* row = accounts.find(user);
  if (row == nullptr) return Password::Locked;
  if ((*row)[AccountFile::kPassword] != "x") return kind_of_password((*row)[AccountFile::kPassword]);
  AccountFile shadows(files, kShadowFile, AccountFile::kShadowFields);
  row = shadows.find(user);
  return row != nullptr ? kind_of_password((*row)[AccountFile::kPassword]) : Password::Locked;
}

std::string_view shell_of(const UserEntry& user) { return user.shell.empty() ? "/bin/sh" : user.shell; }

void describe_user(OwnedEnvironment& environment, const UserEntry& user, std::string_view shell) {
  environment.set("LOGNAME", user.name);
  environment.set("USER", user.name);
  environment.set("HOME", user.home);
  environment.set("SHELL", shell);
}

Result<Status> launch(Process& process, const Launch& what) {
  constexpr uint64_t kPassedOn = signal_bit(kSigHup) | signal_bit(kSigInt) | signal_bit(kSigQuit) |
                                 signal_bit(kSigUser1) | signal_bit(kSigUser2) | signal_bit(kSigAlarm) |
                                 signal_bit(kSigTerm);
  process.out().flush();
  const Ref<LaunchedTask> task = make<LaunchedTask>(process, what);
  if (const Errno error = what.directory.empty() ? Errno::Ok : task->child->files.change_directory(what.directory);
      failed(error))
    process.warn("warning: cannot change directory to {}: {}", what.directory, describe(error));
  process.scheduler().start(task);

  SignalTarget& signals = process.signals;
  const Override caller(process.files.who, what.caller);
  const Override handlers(signals.caught, kPassedOn & ~signals.ignored);
  const Override<uint64_t> none_left(signals.pending, 0);
  const auto has_ended = [&] {
    const SignalTarget::Interruptible scope(signals);
    return process.scheduler().join(*task);
  };
  while (!has_ended()) {
    const int signal = signals.first_due();
    signals.pending &= ~signal_bit(signal);
    if (task->child) task->child->signals.deliver(signal);
  }
  if (failed(task->failure)) return task->failure;
  return task->status();
}

}  // namespace fuelsh::users
