// The default transport. libcurl takes longer to load than most scripts do to run, so it is loaded at the first
// request.
#include <curl/curl.h>
#include <dlfcn.h>
#include <netdb.h>

#include <algorithm>
#include <charconv>
#include <fuelsh/http.hpp>
#include <mutex>
#include <semaphore>
#include <system_error>

#include "host/api/host_descriptors.h"
#include "host/net/courier.h"
#include "runtime/base/platform.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

using Failure = HttpResponse::Failure;

constexpr int kPollMilliseconds = 20;  // how soon an abandoned request is noticed
constexpr size_t kMostHeaderBytes = 300 << 10;

struct Library {
  void* const handle = platform::load(platform::Library::Curl);
  bool usable = handle != nullptr;

  void* find(const char* name) {
    void* const found = usable ? dlsym(handle, name) : nullptr;
    usable = found != nullptr;
    return found;
  }
#define FUELSH_BIND(name) \
  decltype(&curl_##name) const name = reinterpret_cast<decltype(&curl_##name)>(find("curl_" #name))
  FUELSH_BIND(global_init);
  FUELSH_BIND(easy_init);
  FUELSH_BIND(easy_setopt);
  FUELSH_BIND(easy_getinfo);
  FUELSH_BIND(easy_strerror);
  FUELSH_BIND(easy_cleanup);
  FUELSH_BIND(multi_init);
  FUELSH_BIND(multi_add_handle);
  FUELSH_BIND(multi_perform);
  FUELSH_BIND(multi_poll);
  FUELSH_BIND(multi_info_read);
  FUELSH_BIND(multi_remove_handle);
  FUELSH_BIND(multi_cleanup);
  FUELSH_BIND(slist_append);
  FUELSH_BIND(slist_free_all);
#undef FUELSH_BIND

  Library() { usable = usable && global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK; }
};

const Library* loaded_library = nullptr;

const Library& curl() { return *loaded_library; }

// Gives why it failed, or nothing. The host may only be short of descriptors or memory, so each request tries afresh.
std::string load_library() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (loaded_library != nullptr) return {};
  auto library = std::make_unique<Library>();
  if (library->usable) {
    loaded_library = library.release();
    return {};
  }
  const char* const reason = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
  return std::string("the host cannot load libcurl (7.66 or later): ") +
         (reason != nullptr ? reason : "it failed to start");
}

// One of the connections that the whole process may have open, so that requests cannot take all its descriptors.
class Turn {
 public:
  explicit Turn(const std::function<bool()>& abandoned) {
    while (!(taken_ = turns().try_acquire_for(std::chrono::milliseconds(kPollMilliseconds)))) {
      if (abandoned && abandoned()) break;
    }
  }
  ~Turn() {
    if (taken_) turns().release();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  explicit operator bool() const { return taken_; }

 private:
  static std::counting_semaphore<>& turns() {
    constexpr size_t kDescriptorsEach = 3;  // its socket, and the pair by which libcurl wakes itself
    static std::counting_semaphore<> shared(static_cast<ptrdiff_t>(descriptor_share() / kDescriptorsEach + 1));
    return shared;
  }

  bool taken_ = false;
};

bool is_named(std::string_view name, std::string_view wanted) {
  return std::ranges::equal(name, wanted, {}, to_lower, to_lower);
}

// trim_space charges, and this thread has no meter.
std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

long milliseconds(int64_t nanoseconds) { return (nanoseconds + 999'999) / 1'000'000; }

Failure failure_of(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT: return Failure::Connect;
    case CURLE_OPERATION_TIMEDOUT: return Failure::Timeout;
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_PEER_FAILED_VERIFICATION: return Failure::Tls;
    default: return Failure::Other;
  }
}

// One request, on a connection of its own: sandboxes share no connections, cookies or TLS sessions.
class Connection {
 public:
  Connection(const HttpRequest& request, const std::string& ca_file) : request_(request) {
    if (easy_ == nullptr || multi_ == nullptr) return;
    set(CURLOPT_ERRORBUFFER, error_);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NETRC, long{CURL_NETRC_IGNORED});
    set(CURLOPT_HTTP_CONTENT_DECODING, 0L);  // the sandbox unpacks, under its meter
    set(CURLOPT_TIMEOUT_MS, milliseconds(request.timeout_ns));
    set(CURLOPT_CONNECTTIMEOUT_MS, milliseconds(request.connect_timeout_ns));
    if (!ca_file.empty()) set(CURLOPT_CAINFO, ca_file.c_str()), set(CURLOPT_CAPATH, static_cast<char*>(nullptr));
    set(CURLOPT_HEADERFUNCTION, &receive<&Connection::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &receive<&Connection::take_body>);
    set(CURLOPT_WRITEDATA, this);
    pin_addresses();
    set_message();
  }
  ~Connection() {
    curl().multi_remove_handle(multi_, easy_);
    curl().easy_cleanup(easy_);
    curl().multi_cleanup(multi_);
    for (curl_slist* const list : {headers_, route_, addresses_}) curl().slist_free_all(list);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  HttpResponse perform(const std::function<bool()>& abandoned) {
    const CURLcode code = ready_ ? drive(abandoned) : CURLE_FAILED_INIT;
    const char* address = nullptr;
    if (ready_ && curl().easy_getinfo(easy_, CURLINFO_PRIMARY_IP, &address) == CURLE_OK && address != nullptr)
      response_.address = address;
    if (code != CURLE_OK && response_.failure == Failure::None) {
      response_.failure = failure_of(code);
      response_.curl_status = code;
      response_.error = error_[0] != 0 ? error_ : curl().easy_strerror(code);
      if (const size_t at = response_.error.find(kPinned); at != kNowhere)
        response_.error.replace(at, kPinned.size(), host());
    }
    return std::move(response_);
  }

 private:
  static constexpr std::string_view kPinned = "pinned.invalid";

  // A guard that could not be set must not be done without.
  template <class T>
  void set(CURLoption option, T value) {
    ready_ = curl().easy_setopt(easy_, option, value) == CURLE_OK && ready_;
  }
  void append(curl_slist*& list, const std::string& line) {
    curl_slist* const longer = curl().slist_append(list, line.c_str());
    if (longer != nullptr) list = longer;
    else ready_ = false;
  }

  std::string_view authority() const {
    const std::string_view rest = std::string_view(request_.url).substr(request_.url.find("//") + 2);
    return rest.substr(0, rest.find('/'));
  }
  std::string_view host() const {
    const std::string_view both = authority();
    return both.substr(0, both.find(':', both.rfind(']') + 1));
  }

  // Whatever libcurl makes of the host, it connects to a name whose addresses are these, and it looks nothing up.
  void pin_addresses() {
    const std::string_view given = authority().substr(host().size());
    const std::string place = std::string(kPinned).append(!given.empty()                       ? given
                                                          : request_.url.starts_with("https:") ? ":443"
                                                                                               : ":80");
    std::string entry = place;
    for (const std::string& address : request_.addresses)
      entry += (entry == place ? ":" : ",") + (contains(address, ':') ? '[' + address + ']' : address);
    append(route_, "::" + place);
    append(addresses_, entry);
    set(CURLOPT_CONNECT_TO, route_);
    set(CURLOPT_RESOLVE, addresses_);
    set(CURLOPT_RESOLVER_START_FUNCTION, +[](void*, void*, void*) { return 1; });
  }

  void set_message() {
    const auto has = [&](std::string_view name) {
      return std::ranges::any_of(request_.headers, [&](const auto& header) { return is_named(header.first, name); });
    };
    // To libcurl, "Name;" is an empty header, and "Name:" takes away one of its own.
    for (const auto& [name, value] : request_.headers)
      append(headers_, value.empty() ? name + ';' : name + ": " + value);
    for (const std::string name : {"Accept", "Content-Type", "Expect"}) {
      if (!has(name)) append(headers_, name + ':');
    }
    set(CURLOPT_HTTPHEADER, headers_);
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    if (request_.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (!request_.body.empty() || has("Content-Length")) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.data());
    }
  }

  CURLcode drive(const std::function<bool()>& abandoned) {
    if (curl().multi_add_handle(multi_, easy_) != CURLM_OK) return CURLE_FAILED_INIT;
    for (int count = 0;;) {
      const bool last = abandoned && abandoned();  // one more turn lets libcurl report a time-out itself
      if (curl().multi_perform(multi_, &count) != CURLM_OK) return CURLE_FAILED_INIT;
      if (const CURLMsg* const message = curl().multi_info_read(multi_, &count)) return message->data.result;
      if (last) return CURLE_ABORTED_BY_CALLBACK;
      curl().multi_poll(multi_, nullptr, 0, kPollMilliseconds, nullptr);
    }
  }

  // Nothing may be thrown through libcurl.
  template <bool (Connection::*Take)(std::string_view)>
  static size_t receive(char* bytes, size_t /*one*/, size_t count, void* self) {
    try {
      return (static_cast<Connection*>(self)->*Take)({bytes, count}) ? count : 0;
    } catch (...) {
      return 0;
    }
  }

  bool fail(Failure failure, const char* error) {
    response_.failure = failure;
    response_.error = error;
    return false;
  }

  bool make_room(uint64_t body_bytes) {
    if (body_bytes > request_.most_bytes) return fail(Failure::TooLarge, "the response is too large");
    return !request_.may_hold || request_.may_hold(header_bytes_ + body_bytes);
  }

  bool take_header(std::string_view line) {
    if ((header_bytes_ += line.size()) > kMostHeaderBytes)
      return fail(Failure::Other, "the response's headers are too large");
    if (!make_room(response_.body.size())) return false;
    const std::string_view text = trimmed(line);
    if (text.empty()) {
      in_head_ = false;
    } else if (!in_head_ && text.starts_with("HTTP/") && response_.status < 200) {
      take_status(text.substr(5));
    } else if (is_blank(line[0]) && !response_.headers.empty()) {
      response_.headers.back().second.append(" ").append(text);
    } else if (const size_t colon = text.find(':'); colon != kNowhere && in_head_) {
      response_.headers.emplace_back(text.substr(0, colon), trimmed(text.substr(colon + 1)));
    }
    return true;
  }

  // Interim responses, such as 100 Continue, are forgotten.
  void take_status(std::string_view text) {
    in_head_ = true;
    response_ = {.version = std::string(text.substr(0, text.find(' ')))};
    text = trimmed(text.substr(response_.version.size()));
    response_.reason = trimmed({std::from_chars(text.begin(), text.end(), response_.status).ptr, text.end()});
  }

  bool take_body(std::string_view bytes) {
    curl_off_t promised = 0;
    if (response_.body.empty() &&
        curl().easy_getinfo(easy_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &promised) == CURLE_OK && promised > 0) {
      if (!make_room(static_cast<uint64_t>(promised))) return false;
      response_.body.reserve(static_cast<size_t>(promised));
    }
    if (!make_room(response_.body.size() + bytes.size())) return false;
    response_.body += bytes;
    return true;
  }

  const HttpRequest& request_;
  HttpResponse response_;
  CURL* const easy_ = curl().easy_init();
  CURLM* const multi_ = curl().multi_init();
  bool ready_ = easy_ != nullptr && multi_ != nullptr;
  bool in_head_ = false;
  curl_slist* headers_ = nullptr;
  curl_slist* route_ = nullptr;
  curl_slist* addresses_ = nullptr;
  size_t header_bytes_ = 0;
  char error_[CURL_ERROR_SIZE] = {};
};

class CurlTransport final : public HttpTransport {
 public:
  explicit CurlTransport(std::string ca_file) : ca_file_(std::move(ca_file)) {}

  std::vector<std::string> resolve(const std::string& host) override {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    used_real_network = true;
    errno = 0;
    const int failure = getaddrinfo(host.c_str(), nullptr, &hints, &first);
    if (failure != 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
      throw std::system_error(errno, std::generic_category(), "the host could not look up " + host);
    if (failure != 0) return {};
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(first, freeaddrinfo);
    std::vector<std::string> addresses;
    for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
      char text[NI_MAXHOST];
      if (getnameinfo(each->ai_addr, each->ai_addrlen, text, sizeof text, nullptr, 0, NI_NUMERICHOST) == 0)
        addresses.emplace_back(text);
    }
    return addresses;
  }

  HttpResponse send(const HttpRequest& request, const std::function<bool()>& abandoned) override {
    if (std::string error = load_library(); !error.empty())
      return {.failure = Failure::Connect, .error = std::move(error)};
    if (!request.url.starts_with("http://") && !request.url.starts_with("https://"))
      return {.failure = Failure::Other, .error = "the URL must start with http:// or https://"};
    if (request.addresses.empty()) return {.failure = Failure::Connect, .error = "the request has no addresses"};
    const Turn turn(abandoned);
    if (!turn) return {.failure = Failure::Timeout, .error = "the host had no connection to spare in time"};
    used_real_network = true;
    return Connection(request, ca_file_).perform(abandoned);
  }

 private:
  const std::string ca_file_;
};

}  // namespace

std::shared_ptr<HttpTransport> libcurl_transport(std::string ca_file) {
  return std::make_shared<CurlTransport>(std::move(ca_file));
}

}  // namespace fuelsh
