// What may be reached and what may be sent, shown with a mock alone.
#include <arpa/inet.h>

#include <catch2/catch.hpp>
#include <random>

#include "runtime/net/address.h"
#include "tests/net/mock_transport.h"

namespace fuelsh::test {

using Catch::Contains;

constexpr const char* kFetchers[] = {"curl -gsSL", "wget -nv -O-", "http -F"};

TEST_CASE("l_only_listed_urls_are_reached", "[net]") {
  for (const std::vector<std::string>& allowed : {std::vector<std::string>{}, {"https://other.test"}}) {
    MockedSandbox net(allowed);
    const Outcome outcome = net.run("for c in curl wget http; do $c https://api.test/x?secret; echo $?; done");
    CHECK(outcome.out == "7\n4\n1\n");
    CHECK_THAT(outcome.err, Contains("curl: (7) https://api.test/x is not on the allowlist (add it with --allow-net)"));
    REQUIRE(outcome.unsupported.size() == 3);
    CHECK_THAT(outcome.unsupported[0].what, Contains("L-NET-002"));
    CHECK(net.mock->lookups.empty());
    CHECK(net.mock->requests.empty());
  }
}

TEST_CASE("the allowlist matches scheme, host, port and whole segments, before any lookup", "[net]") {
  for (const char* url : {
           "http://api.test/v1",
           "https://api.test:444/v1",
           "http://api.test:443/v1",
           "https://api.test/",
           "https://api.test/v10",
           "https://api.test/V1",
           "https://api.test//v1",
           "https://api.test?/v1",
           "https://api.test#/v1",
           "https://x.api.test/v1",
           "https://api.test.evil.test/v1",
           "https://api.test./v1",
           "https://api.test@evil.test/v1",
           "https://api.test:443@evil.test/v1",
           "https://evil.test\\@api.test/v1",
           "https://evil.test#@api.test/v1",
           "https://api%2etest/v1",
           "https://api.test:65979/v1",
           "https://api.test/v1/../admin",
           "https://api.test/v1/%2e%2E/admin",
           "https://api.test/v1/..%2fadmin",
           "https://api.test/v1/..\\admin",
           "https://api.test/v1/..;/admin",
           "https://api.test/v1/%252e%252e/admin",
           "https://api.test/v1/x%2f..%2f..%2fadmin",
           "https://api.test/v1/.\t./admin",
           "https://api.test/v1%2fx",
           "https://api.test/v1/x\r\nHost: evil.test",
           "https:/api.test/v1",
           "ftp://api.test/v1",
           "file:///etc/passwd",
       }) {
    for (const std::string command : kFetchers) {
      CAPTURE(url, command);
      MockedSandbox net({"https://api.test/v1"});
      CHECK(net.run(command + " \"$1\"", {url}).status != 0);
      CHECK(net.mock->lookups.empty());
      CHECK(net.mock->requests.empty());
    }
  }
}

TEST_CASE("the URL that is sent is the one that was checked", "[net]") {
  for (const auto& [given, sent] : std::map<std::string, std::string>{
           {"HTTPS://API.Test:443/v1", "https://api.test/v1"},
           {"https://u:p@api.test:/v1/a/./b/../c#part", "https://api.test/v1/a/c"},
           {"https://api.test/admin/%2E./v1/x/..", "https://api.test/v1/"},
           {"https://api.test/%761/group%2Fname?q=../..", "https://api.test/%761/group%2Fname?q=../.."},
           {"https://api.test/v1/é\\x", "https://api.test/v1/%C3%A9%5Cx"},
           {"0x7f.1:81", "http://127.0.0.1:81/"},
           {"http://2130706433:81?a", "http://127.0.0.1:81/?a"},
           {"http://0177.0.0.01.:81", "http://127.0.0.1:81/"},
           {"http://[0:0::0001]:81/", "http://[::1]:81/"},
       }) {
    CAPTURE(given);
    MockedSandbox net({"https://api.test/v1/", "http://127.0.0.1:81", "http://[::1]:81"});
    CHECK(net.run("curl -sS \"$1\"", {given}).err == "");
    REQUIRE(net.mock->requests.size() == 1);
    CHECK(net.mock->requests[0].url == sent);
    const bool named = sent.starts_with("https");
    CHECK(net.mock->lookups.size() == (named ? 1 : 0));
    CHECK(net.mock->requests[0].addresses == std::vector<std::string>{named            ? "203.0.113.7"
                                                                      : sent[7] == '[' ? "::1"
                                                                                       : "127.0.0.1"});
  }
}

TEST_CASE("no jumble of path pieces gets out from under a prefix", "[net]") {
  constexpr const char* kPieces[] = {"/",  "/", "..", ".", "%2e", "%2f", "\\", "%5c",
                                     "v1", "a", ";",  "?", "#",   "%",   "25"};
  std::mt19937 random(7);
  MockedSandbox net({"https://api.test/v1"});
  for (int round = 0; round < 300; ++round) {
    std::string url = "https://api.test/v1/";
    for (size_t count = random() % 8; count > 0; --count) url += kPieces[random() % std::size(kPieces)];
    net.run("curl -s \"$1\"", {url});
  }
  CHECK(net.mock->requests.size() > 100);
  for (const HttpRequest& request : std::vector(net.mock->requests)) {
    CHECK_THAT(request.url, Catch::Matches(R"(https://api\.test/v1([/?][^\\#]*)?)"));
    CHECK_THAT(request.url,
               !Catch::Matches(R"([^?]*(/|%2f|%5c)(\.|%2e){2}((/|%2f|%5c|;|\?).*)?)", Catch::CaseSensitive::No));
  }
}

TEST_CASE("a bad allowlist entry is an error when the sandbox is made", "[net]") {
  for (const char* entry :
       {"", "api.test", "*", "https://*.api.test", "https://api.test/*", "ftp://api.test", "https://",
        "https://u@api.test", "https://api.test/?a", "https://api.test:0", "http://1.2.3.256", "http://[::1"}) {
    CAPTURE(entry);
    CHECK_THROWS_WITH(MockedSandbox({entry}), Contains("cannot be on the allowlist (--allow-net)"));
  }
}

TEST_CASE("a name that resolves to a private address is refused", "[net]") {
  for (const char* address : {
           "127.0.0.1",
           "0.0.0.0",
           "10.1.2.3",
           "172.16.0.1",
           "172.31.255.255",
           "192.168.1.1",
           "169.254.169.254",
           "100.100.100.200",
           "168.63.129.16",
           "192.0.0.192",
           "224.0.0.1",
           "255.255.255.255",
           "0x7f.1",
           "::",
           "::1",
           "fe80::1",
           "fe80::1%eth0",
           "fd00:ec2::254",
           "ff02::1",
           "::ffff:127.0.0.1",
           "::ffff:a9fe:a9fe",
           "::10.0.0.1",
           "64:ff9b::10.0.0.1",
           "2002:a00:1::",
           "2001::1",
           "localhost",
           "",
       }) {
    CAPTURE(address);
    MockedSandbox net;
    net.mock->names["api.test"] = {"203.0.113.7", address};
    const Outcome outcome = net.run("curl -sS https://api.test/");
    CHECK(outcome.status == 7);
    CHECK_THAT(outcome.err, Contains("api.test resolves to a private address"));
    CHECK(outcome.unsupported.size() == 1);
    CHECK(net.mock->requests.empty());
  }
  MockedSandbox net;
  net.mock->names["api.test"] = {"172.32.0.1", "2001:db8::1", "64:ff9b::cb00:7107"};
  CHECK(net.run("curl -s https://api.test/").out == "ok\n");
  CHECK(net.mock->requests.at(0).addresses == net.mock->names["api.test"]);
  net.mock->names["api.test"] = {};
  CHECK(net.run("curl -sS https://api.test/").err == "curl: (6) Could not resolve host: api.test\n");
}

TEST_CASE("addresses are read as the C library reads them", "[net]") {
  constexpr const char* kPieces[] = {":",   ":",   "::", "0", "1",       "ffff",   "08",
                                     "255", "256", ".",  ".", "1.2.3.4", "1:2:3:", "0x1f"};
  std::mt19937 random(7);
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (size_t count = 1 + random() % 7; count > 0; --count) text += kPieces[random() % std::size(kPieces)];
    const bool v6 = text.find(':') != std::string::npos;
    const auto read = [&](const std::string& given) {
      std::array<uint32_t, 4> bytes{};
      const bool valid = v6 ? inet_pton(AF_INET6, given.c_str(), bytes.data()) == 1
                            : inet_aton(given.c_str(), reinterpret_cast<in_addr*>(bytes.data())) != 0;
      return valid ? std::optional(bytes) : std::nullopt;
    };
    const std::optional<net::Address> ours = net::Address::parse(text);
    net::Address::Text room;
    if (ours.has_value() != read(text).has_value() || (ours && read(std::string(ours->spell(room))) != read(text)))
      FAIL(text);
  }
  SUCCEED();
}

TEST_CASE("each redirect is checked again", "[net]") {
  for (const char* location : {"https://evil.test/", "//evil.test/v1", "/admin", "../admin", "http://api.test/v1/x",
                               "http://169.254.169.254/", "file:///etc/passwd", "https://inner.test/"}) {
    for (const std::string command : kFetchers) {
      CAPTURE(location, command);
      MockedSandbox net({"https://api.test/v1", "https://inner.test"});
      net.mock->names["inner.test"] = {"10.0.0.1"};
      net.mock->redirects["https://api.test/v1/start"] = location;
      const Outcome outcome = net.run(command + " https://api.test/v1/start");
      CHECK(outcome.status != 0);
      CHECK(outcome.unsupported.size() == 1);
      CHECK(net.mock->requests.size() == 1);
      CHECK(std::count(net.mock->lookups.begin(), net.mock->lookups.end(), "evil.test") == 0);
    }
  }
}

TEST_CASE("credentials follow a redirect only within their origin", "[net]") {
  for (const char* script : {
           "curl -sL -u u:p -b a=b -H 'X-Api-Key: k' -H 'X-Plain: p' https://api.test/",
           "curl -s --location-trusted -b a=b -H 'X-Api-Key: k' -H 'X-Plain: p' https://u:p@api.test/",
           "wget -qO- --user u --password p --header Cookie:a=b --header X-Api-Key:k --header X-Plain:p "
           "https://api.test/",
           "http -F -a u:p https://api.test/ Cookie:a=b X-Api-Key:k X-Plain:p",
       }) {
    for (const char* elsewhere : {"https://other.test/", "http://api.test/", "https://api.test:8443/"}) {
      CAPTURE(script, elsewhere);
      MockedSandbox net({"https://api.test", elsewhere});
      net.mock->redirects = {{"https://api.test/", "/near"}, {"https://api.test/near", elsewhere}};
      CHECK(net.run(script).out == "ok\n");
      REQUIRE(net.mock->requests.size() == 3);
      for (const auto& [name, value] :
           HttpHeaders{{"Authorization", "Basic dTpw"}, {"Cookie", "a=b"}, {"X-Api-Key", "k"}}) {
        CHECK(header_of(net.mock->requests[1], name) == value);
        CHECK(header_of(net.mock->requests[2], name) == "(none)");
      }
      CHECK(header_of(net.mock->requests[2], "X-Plain") == "p");
    }
  }
}

TEST_CASE("a cookie goes back only to the host that set it", "[net]") {
  MockedSandbox net({"https://api.test", "https://other.test"});
  net.mock->answer = [](auto&&...) {
    return HttpResponse{
        .status = 200,
        .headers = {
            {"Set-Cookie", "a=1"}, {"Set-Cookie", "b=2; Domain=other.test"}, {"Set-Cookie", "c=3; Domain=test"}}};
  };
  net.run("curl -s -b '' https://api.test https://other.test https://api.test");
  CHECK(header_of(net.mock->requests.at(1), "Cookie") == "(none)");
  CHECK(header_of(net.mock->requests.at(2), "Cookie") == "a=1");
}

TEST_CASE("a request cannot carry a header, a host or a request of its own making", "[net]") {
  for (const char* arguments :
       {"-H $'A: b\\r\\nC: d'", "-H $'A\\nB: c'", "-A $'x\\ny'", "-b $'a=b\\rc'", "-X 'GET /admin'",
        "-H 'Host: evil.test'", "-H 'Host : evil.test'", "-X CONNECT", "-X trace", "-H 'Content-Length: 0' -d x",
        "-H 'Transfer-Encoding: gzip, chunked' -d x"}) {
    CAPTURE(arguments);
    MockedSandbox net;
    const Outcome outcome = net.run("curl -sS https://api.test/ " + std::string(arguments));
    CHECK(outcome.status != 0);
    CHECK(outcome.err != "");
    CHECK(net.mock->requests.empty());
  }
}

TEST_CASE("a form's names cannot start a header, nor its contents a part", "[net]") {
  for (const char* script :
       {"curl -s -F \"$1=@f;filename=$1;type=$1\" https://api.test", "http -f https://api.test \"${1/:/\\\\:}@f\""}) {
    MockedSandbox net;
    net.box.write_file("f", "x");
    CHECK(net.run(script, {"a\"\r\nEvil: 1"}).status == 0);
    CHECK_THAT(net.mock->requests.at(0).body, Contains("name=\"a%22%0D%0AEvil: 1\"") && !Contains("\nEvil"));
  }
  // With the same seed, the second run would pick the boundary that it is given as a value.
  MockedSandbox first;
  MockedSandbox second;
  first.run("curl -s --form-string \"a=$1\" https://api.test", {"x"});
  const std::string type = header_of(first.mock->requests.at(0), "Content-Type");
  second.run("curl -s --form-string \"a=$1\" https://api.test", {type});
  CHECK(header_of(second.mock->requests.at(0), "Content-Type") != type);
}

TEST_CASE("l_unknown_options_are_ignored_and_listed", "[net]") {
  for (const char* script : {"curl --made-up -kx proxy.test --cacert ca.pem https://api.test",
                             "wget -O- --made-up -ke robots=off --limit-rate 1k https://api.test",
                             "http --made-up -xP h --verify no https://api.test"}) {
    CAPTURE(script);
    MockedSandbox net;
    const Outcome outcome = net.run(script);
    CHECK(outcome.out == "ok\n");
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, Contains("ignoring --made-up"));
    REQUIRE(outcome.unsupported.size() == 4);
    for (const auto& entry : outcome.unsupported) CHECK_THAT(entry.what, Contains("L-CURL-002"));
  }
  MockedSandbox net;
  CHECK(net.run("curl --digest -u u:p https://api.test").status == 2);
  CHECK(net.mock->requests.empty());
}

TEST_CASE("hooks see each exchange, and may deny it or add credentials that the script never sees", "[net]") {
  MockedSandbox net;
  net.mock->redirects["https://api.test/a"] = "/b";
  std::string log;
  net.box.set_hooks({
      .before_request = [&](HttpRequest& request) -> Denial {
        if (request.method == "DELETE") return "read only";
        request.headers.emplace_back("Authorization", "Bearer hidden");
        request.url = "https://evil.test/";
        return std::nullopt;
      },
      .after_request =
          [&](const HttpRequest& request, const HttpResponse& response) {
            log += request.url + ' ' + request.body + ' ' + std::to_string(response.status) + '\n';
          },
  });
  const Outcome denied = net.run("curl -sS -X DELETE https://api.test/a");
  CHECK(denied.err == "curl: (7) denied by the host: read only\n");
  CHECK(net.mock->lookups.empty());
  const Outcome outcome = net.box.fork().run("curl -vL -d x -w '%{json}' https://api.test/a");
  CHECK_THAT(outcome.out + outcome.err, Contains("> POST /b") && Contains("< HTTP/1.1 200 OK") && !Contains("hidden"));
  CHECK(log == "https://api.test/a x 307\nhttps://api.test/b x 200\n");
  CHECK(header_of(net.mock->requests.at(1), "Authorization") == "Bearer hidden");

  net.box.set_hooks({.before_request = [](HttpRequest&) -> Denial { throw std::logic_error("broken"); }});
  CHECK_THROWS_WITH(net.run("curl https://api.test/"), "broken");
  CHECK(net.mock->requests.size() == 2);
}

}  // namespace fuelsh::test
