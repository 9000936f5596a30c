// The only sockets that work are a socketpair's, which asyncio and multiprocessing need. Others can be made, since
// libraries make one just to ask, and fail when they are used.
#include "wasi/linux_calls.h"

namespace fuelsh::wasi {

class Socket final : public Stream {
 public:
  Socket(int its_domain, int its_type) : domain(its_domain), type(its_type) {}

  void unread(const Bytes& rest) override {
    if (in) in->unread(rest);
  }
  bool ready() const override { return !in || in->ready(); }
  size_t room() const override { return out ? out->room() : SIZE_MAX; }
  WaitQueue* changes(bool writing) override {
    const Ref<Stream>& end = writing ? out : in;
    return end ? end->changes(writing) : nullptr;
  }

  const int domain, type;
  bool paired = false;
  Ref<Stream> in, out;  // null once shut down

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds deadline) override {
    return in ? in->read(most, deadline) : Bytes();
  }
  Errno write_all(std::string_view text) override { return out ? out->write(text) : Errno::BrokenPipe; }
};

namespace {

constexpr int kLocalDomain = 1, kStreamType = 1, kSocketTypes = 15, kDoNotWait = 0x40;

Opened open_socket(int domain, int type) {
  const Ref<Socket> socket = make<Socket>(domain, type & kSocketTypes);
  Opened opened = opened_as(socket, kReadWrite | (type & kNonBlocking));
  opened.file->socket = socket.get();
  return opened;
}

template <class F>
Reply with_socket(Caller& caller, int fd, const F& action) {
  const Opened opened = caller.program.files[fd];
  if (!opened) return Errno::BadDescriptor;
  return opened.file->socket != nullptr ? Reply(action(*opened.file->socket)) : Fail::NotSocket;
}

}  // namespace

Reply sys_socket(Caller& caller, int domain, int type) {
  return caller.program.files.add(open_socket(domain, type), (type & kCloseOnExec) != 0);
}

Reply sys_socketpair(Caller& caller, int domain, int type, int /*protocol*/, Pointer<Pair> ends) {
  if (domain != kLocalDomain || (type & kSocketTypes) != kStreamType) return caller.lack("sockets", Fail::NoSupport);
  const Opened first = open_socket(domain, type), second = open_socket(domain, type);
  for (const auto& [from, to] :
       {std::pair(first.file->socket, second.file->socket), std::pair(second.file->socket, first.file->socket)}) {
    const Ref<Pipe> pipe = make<Pipe>(caller.process.scheduler());
    from->paired = true;
    from->out = pipe->open(false, true);
    to->in = pipe->open(true, false);
  }
  return add_pair(caller, first, second, type, ends);
}

Reply sys_connect(Caller& caller, int fd, uint64_t address) {
  return with_socket(caller, fd, [&](const Socket& socket) -> Reply {
    // Nothing listens here, and the C library asks for a name service that way.
    if (socket.domain == kLocalDomain && !caller.process.files.stat(caller.program.memory->text(address + 2)))
      return Errno::NotFound;
    return caller.lack("sockets", Fail::NetworkUnreachable);
  });
}

Reply sys_sendto(Caller& caller, int fd, Span text, int flags) {
  return with_socket(caller, fd, [&](const Socket& socket) {
    if (!socket.paired) return caller.lack("sockets", Fail::NetworkUnreachable);
    const Reply reply = sys_write(caller, fd, text);
    if (!reply.blocked() || (flags & kDoNotWait) == 0) return reply;
    return caller.thread.wait.progress > 0 ? Reply(caller.thread.wait.progress) : Fail::Again;
  });
}

Reply sys_recvfrom(Caller& caller, int fd, Span into, int flags, uint64_t /*address*/, Pointer<int> size) {
  constexpr int kPeek = 2;
  return with_socket(caller, fd, [&](Socket& socket) -> Reply {
    if (!socket.paired) return Fail::NotConnected;
    if ((flags & ~(kPeek | kDoNotWait)) != 0) return caller.lack("this flag of recv", Fail::NoSupport);
    const Reply reply = sys_read(caller, fd, into);
    if (reply.ok()) size.set_if_given(0);
    if (reply.value > 0 && (flags & kPeek) != 0) socket.unread(Bytes(view(into.first(reply.value))));
    return reply.blocked() && (flags & kDoNotWait) != 0 ? Fail::Again : reply;
  });
}

Reply sys_shutdown(Caller& caller, int fd, int how) {
  return with_socket(caller, fd, [&](Socket& socket) -> Reply {
    if (!socket.paired) return Fail::NotConnected;
    if (how != 1) socket.in = nullptr;
    if (how != 0) socket.out = nullptr;
    return 0;
  });
}

Reply sys_getsockname(Caller& caller, int fd, uint64_t address, Pointer<uint32_t> size) {
  return with_socket(caller, fd, [&](const Socket& socket) {
    const Span name = caller.bytes(address, std::min(size.get(), socket.domain == kLocalDomain ? 2U : 28U));
    std::ranges::fill(name, 0);
    if (!name.empty()) name[0] = static_cast<char>(socket.domain);
    size.set(static_cast<uint32_t>(name.size()));
    return 0;
  });
}

Reply sys_getpeername(Caller& caller, int fd, uint64_t address, Pointer<uint32_t> size) {
  return with_socket(caller, fd, [&](const Socket& socket) {
    return socket.paired ? sys_getsockname(caller, fd, address, size) : Fail::NotConnected;
  });
}

Reply sys_setsockopt(Caller& caller, int fd) {
  return with_socket(caller, fd, [](const Socket& /*socket*/) { return 0; });
}

Reply sys_getsockopt(Caller& caller, int fd, int level, int name, Pointer<int> value, Pointer<int> size) {
  constexpr int kSocketLevel = 1, kTypeOption = 3, kSendBuffer = 7, kReceiveBuffer = 8, kDomainOption = 39;
  return with_socket(caller, fd, [&](const Socket& socket) {
    switch (level == kSocketLevel ? name : 0) {
      case kTypeOption: value.set(socket.type); break;
      case kDomainOption: value.set(socket.domain); break;
      case kSendBuffer:
      case kReceiveBuffer: value.set(Pipe::kCapacity); break;
      default: value.set(0);
    }
    size.set(sizeof(int));
    return 0;
  });
}

}  // namespace fuelsh::wasi
