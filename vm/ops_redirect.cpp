// Redirections.
#include "frontend/ast.h"
#include "runtime/state/dash.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

using ast::RedirectKind;

constexpr int kFirstNamedDescriptor = 10;

class Redirection {
 public:
  Redirection(Vm& vm, int fd, std::string_view spelled)
      : vm_(vm),
        fd_(fd),
        variable_(fd == kNamedDescriptor ? spelled : ""),
        source_(fd == kNamedDescriptor ? "" : spelled) {}

  bool apply(RedirectKind kind, Value target) {
    if (kind == RedirectKind::HereString) target.append("\n");
    if (kind >= RedirectKind::HereDocument) return install(stream_of(target.bytes()));
    const std::string_view word = target.str();
    if (kind != RedirectKind::CopyInput && kind != RedirectKind::CopyOutput) return open(kind, word);
    if (word == "-") return close();
    if (vm_.is_dash()) return copy_as_dash(word);
    const bool moves = word.ends_with('-');
    const std::string_view digits = word.substr(0, word.size() - static_cast<size_t>(moves));
    if (all_digits(digits)) return copy(digits, moves);
    if (kind == RedirectKind::CopyOutput && fd_ == 1 && !word.empty()) return open(RedirectKind::Both, word);
    return fail(word, word.empty() ? describe(Errno::BadDescriptor) : "ambiguous redirect");
  }

 private:
  bool fail(std::string_view subject, std::string_view reason) {
    vm_.error("{}: {}", subject, reason);
    return false;
  }

  bool install(Ref<Stream> stream) {
    if (variable_.empty()) {
      if (fd_ >= vm_.descriptor_limit()) return fail(Decimal(fd_), describe(Errno::BadDescriptor));
      vm_.set_descriptor(fd_, std::move(stream));
      return true;
    }
    // {name}>file outlives its command.
    const int fd = vm_.process.descriptors.lowest_free(kFirstNamedDescriptor);
    if (fd < 0 || fd >= vm_.descriptor_limit())
      return fail("redirection error: cannot duplicate fd", describe(Errno::TooManyOpen));
    const std::optional<Reference> reference = vm_.variables.parse_reference(variable_);
    if (!reference || !vm_.variables.assign(*reference, Value::of(fd)))
      return fail(variable_, "cannot assign fd to variable");
    if (vm_.option(ShellOption::VarredirClose)) vm_.set_descriptor(fd, std::move(stream));
    else vm_.process.descriptors.set(fd, std::move(stream));
    return true;
  }

  bool close() {
    if (!variable_.empty()) {
      const std::optional<Reference> reference = vm_.variables.parse_reference(variable_);
      int64_t fd = -1;
      if (!reference || !vm_.variables.read(*reference).to_integer(fd) || fd < 0)
        return fail(variable_, "ambiguous redirect");
      fd_ = static_cast<int>(std::min<int64_t>(fd, Descriptors::kLimit));
    }
    if (fd_ < Descriptors::kLimit) vm_.set_descriptor(fd_, nullptr);
    return true;
  }

  bool copy(std::string_view digits, bool moves) {
    const auto from = static_cast<int>(std::min<int64_t>(parse_integer(digits).value_or(INT32_MAX), INT32_MAX));
    if (from == fd_) return true;
    Ref<Stream> stream(vm_.process.descriptors[from]);
    if (!stream) return fail(source_.empty() || moves ? digits : source_, describe(Errno::BadDescriptor));
    const bool was_open = vm_.process.descriptors[fd_] != nullptr;
    if (!install(std::move(stream))) return false;
    // bash gives the source back afterwards only if it had the target to give back too.
    if (moves && was_open) vm_.set_descriptor(from, nullptr);
    else if (moves) vm_.process.descriptors.set(from, nullptr);
    return true;
  }

  bool copy_as_dash(std::string_view word) {
    source_ = {};
    if (word.size() == 1 && is_digit(word[0])) return copy(word, false);
    vm_.error("Syntax error: Bad fd number");
    vm_.fatal();
    return false;
  }

  bool fail_to_open(RedirectKind kind, std::string_view path, Errno error) {
    if (!vm_.is_dash()) return fail(path, error == Errno::Exists ? "cannot overwrite existing file" : describe(error));
    vm_.error("{}", dash_open_failure(path, error, kind != RedirectKind::Input));
    return false;
  }

  bool open(RedirectKind kind, std::string_view path) {
    if ((path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/")) && !vm_.is_dash()) {  // L-NET-001
      vm_.process.kernel().note_unsupported(path.substr(0, 8), "raw sockets (L-NET-001)");
      return fail(path, "raw sockets are not supported by fuelsh");
    }
    if (kind != RedirectKind::Input && vm_.is_restricted()) return fail(path, "restricted: cannot redirect output");
    const bool appends = kind == RedirectKind::Append || kind == RedirectKind::BothAppend;
    const OpenMode how = kind == RedirectKind::Input       ? Open::Read
                         : kind == RedirectKind::ReadWrite ? Open::ReadWrite
                         : appends                         ? Open::Append
                                                           : Open::Truncate;
    if (how.truncate && kind != RedirectKind::Clobber && vm_.option(ShellOption::NoClobber)) {
      const Result<Stat> existing = vm_.process.files.stat(path);
      if (existing && existing->is_regular()) return fail_to_open(kind, path, Errno::Exists);
    }
    const Result<Ref<Stream>> stream =
        vm_.process.signals.caught == 0 ? vm_.process.open(path, how) : open_heeding_signals(path, how);
    if (vm_.flow != Flow::None) return false;
    if (!stream) return fail_to_open(kind, path, stream.error());
    if (kind == RedirectKind::Both || kind == RedirectKind::BothAppend) vm_.set_descriptor(2, *stream);
    return install(*stream);
  }

  // Opening a FIFO waits for its other end.
  Result<Ref<Stream>> open_heeding_signals(std::string_view path, OpenMode how) {
    while (true) {
      Result<Ref<Stream>> stream = [&] {
        const SignalTarget::Interruptible scope(vm_.process.signals);
        return vm_.process.open(path, how);
      }();
      if (stream.error() != Errno::Interrupted) return stream;
      vm_.run_signal_handlers();
      if (vm_.flow != Flow::None) return stream;
    }
  }

  Vm& vm_;
  int fd_;
  std::string_view variable_;
  std::string_view source_;  // the word after >& as it was written
};

}  // namespace

void op_Redirect(Vm& vm, Frame& frame, const Instruction& in) {
  Value target = vm.take(frame, in.b);
  const Value spelled = vm.get(frame, in.c);
  if (vm.flow != Flow::None) return;
  if (!Redirection(vm, in.a, spelled.view()).apply(static_cast<RedirectKind>(in.mode()), std::move(target)) &&
      vm.flow == Flow::None) {
    vm.flow = Flow::RedirectError;
  }
}

}  // namespace fuelsh
