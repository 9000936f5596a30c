#include "host/net/gateway.h"

#include "host/api/embedding.h"
#include "host/api/running_script.h"
#include "host/pause/journal.h"
#include "runtime/net/address.h"

namespace fuelsh {
namespace {

using Failure = HttpResponse::Failure;

// A request takes threads, a connection and buffers, whatever its size.
constexpr int64_t kRequestFuel = 100 * price::kHostCall;
constexpr size_t kRequestBytes = 64 << 10;

uint64_t size_of(const HttpHeaders& headers) {
  uint64_t size = 0;
  for (const auto& [name, value] : headers) size += name.size() + value.size();
  return size;
}

HttpResponse failing(Failure failure, std::string_view error) {
  return {.failure = failure, .error = std::string(error)};
}

// For a transport that gives only the number.
std::string_view usual_reason(int status) {
  constexpr std::pair<int, std::string_view> kReasons[] = {
      {200, "OK"},
      {201, "Created"},
      {202, "Accepted"},
      {204, "No Content"},
      {301, "Moved Permanently"},
      {302, "Found"},
      {304, "Not Modified"},
      {400, "Bad Request"},
      {401, "Unauthorized"},
      {403, "Forbidden"},
      {404, "Not Found"},
      {429, "Too Many Requests"},
      {502, "Bad Gateway"},
      {503, "Service Unavailable"},
      {500, "Internal Server Error"},
  };
  for (const auto& [known, reason] : kReasons) {
    if (known == status) return reason;
  }
  return {};
}

net::Failure inside_failure(Failure failure) {
  switch (failure) {
    case Failure::None: return net::Failure::None;
    case Failure::Connect: return net::Failure::Connect;
    case Failure::Timeout: return net::Failure::Timeout;
    case Failure::Tls: return net::Failure::Tls;
    case Failure::TooLarge: return net::Failure::TooLarge;
    default: return net::Failure::Other;
  }
}

}  // namespace

// One request's way out, and its response's way in.
class Passage {
 public:
  Passage(Gateway& gateway, const net::Request& asked)
      : gateway_(gateway), run_(*gateway.core_.current), asked_(asked) {}

  net::Response go() {
    copy_request();
    const Embedding* const added = gateway_.core_.added.get();
    Journal* const journal = run_.journal();
    // The headers that a hook adds may be secret, so the journal gets none; nor the query, which messages would show.
    const std::string_view place = std::string_view(request_.url).substr(0, request_.url.find('?'));
    const uint64_t digest =
        journal != nullptr ? digest_of(packed(request_.method, request_.url, request_.headers, request_.body)) : 0;
    std::pair<Denial, bool> verdict;  // and whether a hook gave it
    bool judged_now = false;
    consult(
        journal, [&] { return Question{Event::Request, place, digest}; }, verdict,
        [&] {
          judged_now = true;
          if (added != nullptr && added->hooks.before_request) verdict = {ask(added->hooks), true};
        });
    const MemoryHold hooks_copy(verdict.second ? request_.body.size() : 0);
    if (verdict.first)
      return net::Response::failing(net::Failure::Denied, formatted("denied by the host: {}", *verdict.first));
    const auto exchange = [&] {
      if (journal != nullptr) journal->expect(judged_now, "a request is allowed in it, and not sent");
      if (!gateway_.transport_) refuse(net::Failure::Connect, "the host has given this sandbox no HTTP transport");
      else if (find_addresses()) send();
    };
    bool sent = true;
    if (journal == nullptr) exchange();
    else
      sent = journal->run_errand({Event::Exchange, place, digest}, *this, exchange,
                                 [&](uint64_t bytes) { pay_with_spare(bytes); });
    if (!sent) journal->expect(is_sound(), "a response is out of range");
    if (sent && added != nullptr && added->hooks.after_request)
      run_.call_deferrable([&] { added->hooks.after_request(request_, response_); });
    return copy_response();
  }

  // What an exchange leaves, for a journal.
  static void fields(auto& io, auto& self) {
    auto& got = self.response_;
    io(got.status, got.headers, got.body, got.failure, got.error, got.curl_status, got.version, got.reason,
       got.address);
    io(self.refusal_, self.elapsed_, self.live_);
  }

 private:
  // What a call of the transport works on. It is the call's alone, unless that has ended.
  struct Parcel {
    std::shared_ptr<HttpTransport> transport;
    HttpRequest request;
    HttpResponse response;
    bool live = false;
  };

  void copy_request() {
    const String url = asked_.url.text();
    const std::string_view body = asked_.body ? asked_.body->view() : "";
    size_t size = asked_.method.size() + url.size() + body.size();
    for (const auto& [name, value] : asked_.headers) size += name.size() + value.size() + sizeof(net::Header);
    charge(kRequestFuel + current_meter->fuel_for(size, price::kByteLoop));
    held_.add(kRequestBytes + size);
    request_ = {.method = std::string(asked_.method),
                .url = std::string(url),
                .body = std::string(body),
                .timeout_ns = std::min(asked_.timeout, net::kLongestTimeout),
                .connect_timeout_ns = asked_.connect_timeout};
    for (const auto& [name, value] : asked_.headers) request_.headers.emplace_back(name, value);
    // The response is held twice while it is copied in.
    request_.most_bytes = std::min<uint64_t>(current_meter->memory_room() / 2, asked_.largest_body);
  }

  // Of the hook's changes only the headers count, so what was checked is what is sent.
  Denial ask(const Hooks& hooks) {
    HttpRequest shown = request_;
    Denial denial;
    if (std::optional<Verdict> later = run_.call_deferrable([&] { denial = hooks.before_request(shown); })) {
      denial = std::move(later->denial);
      if (later->headers) shown.headers = std::move(*later->headers);
    }
    request_.headers = std::move(shown.headers);
    const Prepaid free;  // a hook changes no bill, and a replay does not come here
    for (const auto& [name, value] : request_.headers) {
      if (const String problem = net::header_problem(name, value); !denial && !problem.empty())
        denial = std::string(problem);
    }
    return denial;
  }

  bool is_sound() const {
    const bool has_status = response_.status >= 100 && response_.status <= 999;
    return (has_status || response_.failure != Failure::None) && elapsed_ >= 0 &&
           elapsed_ <= 100 * net::kLongestTimeout && refusal_.value_or(net::Failure::None) <= net::Failure::Other;
  }

  bool refuse(net::Failure why, std::string_view error) {
    refusal_ = why;
    response_ = failing(Failure::Connect, error);
    return false;
  }

  // Gives the parcel back, unless the call is late. A failure is left in `response_`.
  template <class F>
  std::shared_ptr<Parcel> call_transport(HttpRequest request, Nanoseconds timeout, F call) {
    auto parcel = std::make_shared<Parcel>(Parcel{gateway_.transport_, std::move(request)});
    const auto work = [parcel, call](const Errand& errand) {
      try {
        call(*parcel, errand);
      } catch (const std::exception& error) {
        parcel->response = failing(Failure::Other, error.what());
      } catch (...) {
        parcel->response = failing(Failure::Other, "the host's transport threw an exception");
      }
      parcel->request.may_hold = nullptr;
      parcel->live = used_real_network;
    };
    const auto [ending, elapsed] = gateway_.courier_.carry(run_, timeout, work, [&](uint64_t bytes) {
      if (Journal* journal = run_.journal())
        journal->pay_on_errand(bytes, [&](uint64_t size) { pay_with_spare(size); });
      else pay_with_spare(bytes);
      return room_;
    });
    elapsed_ += elapsed;
    if (ending == Courier::Ending::Done) {
      response_ = std::move(parcel->response);
      live_ |= parcel->live;
    }
    if (ending == Courier::Ending::NotStarted) response_ = failing(Failure::Other, "the host could not start a thread");
    const bool gave_up = response_.failure != Failure::None || response_.status == 0;
    if (elapsed >= timeout && gave_up && response_.failure != Failure::Timeout) {
      response_.failure = Failure::Timeout;
      response_.error = std::string(formatted("Operation timed out after {} milliseconds", elapsed_ / 1'000'000));
      response_.curl_status = 0;
    }
    return ending == Courier::Ending::Late ? nullptr : parcel;
  }

  // An address that the allowlist spells out is the host's own choice. A name may lead only to public ones.
  bool find_addresses() {
    const std::string host(asked_.url.bare_host());
    if (asked_.url.numeric) {
      request_.addresses.push_back(host);
      return true;
    }
    const Nanoseconds timeout =
        std::min(request_.timeout_ns, request_.connect_timeout_ns > 0 ? request_.connect_timeout_ns : kNever);
    const auto parcel = call_transport({}, timeout, [host](Parcel& own, const Errand& /*errand*/) {
      own.request.addresses = own.transport->resolve(host);
    });
    if (response_.failure != Failure::None) return false;
    if (parcel->request.addresses.empty()) return refuse(net::Failure::Unresolved, "Could not resolve host: " + host);
    for (const std::string& text : parcel->request.addresses) {
      const std::optional<net::Address> address = net::Address::parse(text);
      if (!address || !address->is_public()) {
        return refuse(net::Failure::Private,
                      host + " resolves to a private address (to reach one, give --allow-net the address itself)");
      }
      net::Address::Text room;
      request_.addresses.emplace_back(address->spell(room));
    }
    return true;
  }

  void send() {
    std::string body = std::exchange(request_.body, {});
    HttpRequest sent = request_;
    sent.body = std::move(body);
    sent.timeout_ns = std::max<Nanoseconds>(sent.timeout_ns - elapsed_, 1);
    const Nanoseconds timeout = sent.timeout_ns;
    const auto parcel = call_transport(std::move(sent), timeout, [](Parcel& own, const Errand& errand) {
      own.request.may_hold = errand.may_hold;
      own.response = own.transport->send(own.request, errand.abandoned);
    });
    if (parcel) request_.body = std::move(parcel->request.body);
    if (response_.body.size() > request_.most_bytes) response_ = failing(Failure::TooLarge, {});
    if (response_.failure == Failure::None && (response_.status < 100 || response_.status > 999))
      response_ = failing(Failure::Other, "the host's transport gave no HTTP status");
  }

  // Counts a response of this size in all, with `spare` more bytes of memory.
  void pay_for(uint64_t bytes, uint64_t spare = 0) {
    if (bytes > current_meter->memory_room() + room_) trap(TrapKind::Memory);
    if (bytes > room_) {
      spare = std::min(spare, (current_meter->memory_room() + room_ - bytes) / 2);
      held_.add(bytes + spare - room_);
      room_ = bytes + spare;
    }
    if (bytes > paid_) charge_bytes(bytes - std::exchange(paid_, bytes), price::kByteLoop);
  }

  // So that the transport seldom waits.
  void pay_with_spare(uint64_t bytes) { pay_for(bytes, bytes / 8 + kRequestBytes); }

  net::Response copy_response() {
    if (response_.failure == Failure::TooLarge) {
      if (request_.most_bytes < asked_.largest_body) trap(TrapKind::Memory);
      response_.error = "Maximum file size exceeded";
    }
    pay_for(size_of(response_.headers) + response_.body.size());
    const bool bare = response_.version.empty();
    net::Response response{.status = response_.status,
                           .version = String(bare ? "1.1" : response_.version),
                           .reason = String(bare && response_.reason.empty() ? usual_reason(response_.status)
                                                                             : std::string_view(response_.reason)),
                           .body = Bytes(response_.body),
                           .address = String(response_.address),
                           .failure = refusal_.value_or(inside_failure(response_.failure)),
                           .error = String(response_.error),
                           .curl_status = response_.curl_status & 255,
                           .elapsed = elapsed_,
                           .live = live_};
    if (response.failed() && response.error.empty()) response.error = "the request failed";
    for (const auto& [name, value] : response_.headers) response.headers.add(name, value);
    return response;
  }

  Gateway& gateway_;
  RunningScript& run_;
  const RunHold hold_{run_.scheduler()};
  const net::Request& asked_;
  HttpRequest request_;
  HttpResponse response_;
  std::optional<net::Failure> refusal_;
  MemoryHold held_;
  uint64_t room_ = 0;  // the part of that which is for the response
  uint64_t paid_ = 0;
  Nanoseconds elapsed_ = 0;
  bool live_ = false;
};

Gateway::Gateway(SandboxCore& core, const SandboxOptions& options)
    : core_(core),
      allowlist_(options.allow_net),
      transport_(options.transport ? options.transport : libcurl_transport()) {}

net::Response Gateway::send(const net::Request& request) { return Passage(*this, request).go(); }

bool Gateway::pause(Nanoseconds delay) {
  using Clock = std::chrono::steady_clock;
  RunningScript& run = *core_.current;
  const RunHold hold(run.scheduler());
  const Clock::time_point start = Clock::now();
  const Clock::time_point end = start + std::chrono::nanoseconds(std::min(delay, 2 * net::kLongestTimeout));
  // Waiting is free, so fuel does not bound it. The real clock is the host's consent to long sleeps.
  bool allowed = true;
  consult(
      run.journal(), [] { return Question{Event::Retry}; }, allowed,
      [&] {
        if (core_.options.real_clock) return;
        if (pauses_.run.lock() != run.mailbox()) pauses_ = {run.mailbox(), start};
        const Clock::time_point last_end = std::max(pauses_.last_end, end);
        const auto total =
            pauses_.total + (last_end - std::max(pauses_.last_end, start));  // those that overlap count once
        allowed = total.count() <= net::kLongestTimeout;
        if (allowed) pauses_ = {run.mailbox(), last_end, total};
      });
  if (!allowed) return false;
  // The sandbox's clock goes first, so that `timeout 1 curl --retry 9` ends on time.
  run.scheduler().sleep_until(later(run.scheduler().now(), delay));
  const auto really_wait = [&] {
    if (const std::chrono::nanoseconds left = end - Clock::now(); left.count() > 0) courier_.idle(run, left.count());
  };
  if (Journal* journal = run.journal()) journal->run_errand({Event::Retry}, allowed, really_wait);
  else really_wait();
  return true;
}

}  // namespace fuelsh
