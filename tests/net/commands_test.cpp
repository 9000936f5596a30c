// curl, wget and http through libcurl, against a server of the test's own.
#include <catch2/catch.hpp>

#include "tests/host_variable.h"
#include "tests/net/loopback_server.h"
#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

std::string reply(const std::string& status, const std::string& body, const std::string& headers = "") {
  return "HTTP/1.1 " + status + "\r\n" + headers + "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

std::string serve_test_site(const std::string& request) {
  const size_t start = request.find(' ') + 1;
  const std::string path = request.substr(start, request.find_first_of(" ?", start) - start);
  if (path.starts_with("/echo")) return reply("200 OK", request);
  if (path.starts_with("/30")) return reply(path.substr(1) + " Moved", "moved\n", "Location: /echo\r\n");
  if (path.starts_with("/40") || path.starts_with("/50")) return reply(path.substr(1) + " No", "no\n");
  if (path == "/loop") return reply("302 Found", "", "Location: loop\r\n");
  if (path == "/login") return reply("302 Found", "", "Set-Cookie: id=7; Path=/\r\nLocation: /echo\r\n");
  if (path == "/named") return reply("200 OK", "x\n", "Content-Disposition: attachment; filename=\"../up.txt\"\r\n");
  if (path == "/json") return reply("200 OK", R"({"b":1,"a":[2]})", "Content-Type: application/json\r\n");
  if (path == "/gzip") return reply("200 OK", Sandbox().run("echo packed | gzip").out, "Content-Encoding: gzip\r\n");
  if (path == "/plain") return reply("200 OK", "plain\n", "Content-Encoding: none\r\n");
  if (path == "/big") return reply("200 OK", std::string(3'000'000, 'x'));
  if (path == "/short") return "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf";
  if (path == "/huge") return "HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\nstart";
  if (path == "/chunks")
    return "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: "
           "chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n";
  if (path == "/silent") return "";
  if (request.find("Range: bytes=2-") != std::string::npos)
    return reply("206 Partial", "llo\n", "Content-Range: bytes 2-5/6\r\n");
  return reply("200 OK", "hello\n");
}

struct Served {
  Outcome run(const std::string& script, const Limits& limits = {}) const {
    return Sandbox({.limits = limits,
                    .env = {{"U", server.url()}},
                    .files = {{"f.txt", "a b\nc\n"}},
                    .allow_net = {server.url()}})
        .run(script);
  }

  // Each script's output, with no carriage returns and no port, and then its status.
  void check(std::initializer_list<std::pair<const char*, const char*>> cases) const {
    for (const auto& [script, expected] : cases) {
      const Outcome outcome =
          run("{ " + std::string(script) + "; echo \"[$?]\"; } | tr -d '\\r' | sed \"s/${U#*//}/HOST/g\"");
      CAPTURE(script, outcome.err);
      CHECK(outcome.out == std::string(expected) + '\n');
      CHECK(outcome.unsupported.empty());
    }
  }

  LoopbackServer server{serve_test_site};
};

}  // namespace

TEST_CASE_METHOD(Served, "curl sends what its options say", "[net]") {
  check({
      {"curl -s $U/echo", "GET /echo HTTP/1.1\nHost: HOST\nUser-Agent: curl/7.88.1\nAccept: */*\n\n[0]"},
      {"curl -sX PATCH -u u:p -A me -H Accept: -H 'E;' -d a=1 -d @f.txt $U/echo",
       "PATCH /echo HTTP/1.1\nHost: HOST\nAuthorization: Basic dTpw\nUser-Agent: me\nE:\nContent-Length: 8\n"
       "Content-Type: application/x-www-form-urlencoded\n\na=1&a bc[0]"},
      {"echo '{}' | curl -s --json @- $U/echo | tail -5",
       "Content-Type: application/json\nAccept: application/json\nContent-Length: 3\n\n{}\n[0]"},
      {"curl -sG --data-urlencode 'q=a b&' -d n=1 $U/echo?x | head -1", "GET /echo?x&q=a+b%26&n=1 HTTP/1.1\n[0]"},
      {"curl -sT f.txt $U/echo/ | sed -n '1p;$p'", "PUT /echo/f.txt HTTP/1.1\nc\n[0]"},
      {"curl -sF a=b -F up=@f.txt $U/echo | sed '1,/^\\r$/d; s/^--.*/--/'",
       "--\nContent-Disposition: form-data; name=\"a\"\n\nb\n--\nContent-Disposition: form-data; name=\"up\"; "
       "filename=\"f.txt\"\nContent-Type: text/plain\n\na b\nc\n\n--\n[0]"},
      {"head -c 2M /dev/urandom > r; curl -s --data-binary @r $U/echo | tail -c 2M | cmp - r", "[0]"},
      {"curl -sL -d x $U/{302,303,307} | grep -o '[A-Z]* /echo'", "GET /echo\nGET /echo\nPOST /echo\n[0]"},
      {"curl -s \"$U/echo/[08-10:2]{a,b}\" | grep -o '/echo/...'", "/echo/08a\n/echo/08b\n/echo/10a\n/echo/10b\n[0]"},
      {"curl -sc jar $U/login; curl -sb jar $U/echo | grep Cookie", "Cookie: id=7\n[0]"},
      {"curl -sd x $U/echo --next $U/echo | grep -o '[A-Z]* /echo'", "POST /echo\nGET /echo\n[0]"},
      {"curl -sd @missing $U/echo", "[26]"},
  });
}

TEST_CASE_METHOD(Served, "curl delivers answers and failures", "[net]") {
  check({
      {"curl -si $U/chunks", "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\nabc[0]"},
      {"curl -sI $U", "HTTP/1.1 200 OK\nContent-Length: 6\n\n[0]"},
      {"curl -s $U/404", "no\n[0]"},
      {"curl -fsS -o out $U/404 2>&1 || ls out", "curl: (22) The requested URL returned error: 404\n[2]"},
      {"curl -s --fail-with-body $U/500", "no\n[22]"},
      {"curl -s $U/short", "half[18]"},
      {"curl -sL --max-redirs 3 -w '%{num_redirects}' $U/loop", "3[47]"},
      {"curl -s -o /dev/null -w '%{http_code} %{size_download} %{redirect_url}\\n' $U/301",
       "301 6 http://HOST/echo\n[0]"},
      {"curl -s -w '%{json}' -o x $U/json | jq -r '.content_type, .filename_effective'", "application/json\nx\n[0]"},
      {"curl -s -O $U/a.bin -o d/b --create-dirs $U/big -D h; wc -c < a.bin; wc -c < d/b; grep -c ^HTTP h",
       "6\n3000000\n2\n[0]"},
      {"curl -sOJ $U/named; cat up.txt; curl -sOJ $U/named", "x\n[23]"},
      {"printf he > part; curl -sC - -o part $U; cat part", "hello\n[0]"},
      {"curl -s --compressed $U/gzip", "packed\n[0]"},
      {"curl -s --retry 1 $U/503; echo $SECONDS", "no\nno\n1\n[0]"},
      {"curl -s --compressed $U/plain", "plain\n[0]"},
      {"curl -s --max-filesize 1M $U/huge", "[63]"},
      {"curl -s --proto =https $U", "[1]"},
      {"curl -sm 1 -w '%{http_code}' $U/silent", "000[28]"},
  });
}

TEST_CASE_METHOD(Served, "wget saves files", "[net]") {
  check({
      {"wget -q $U/ $U/ $U/a%20b?c=/ && ls", "a b?c=%2F\nf.txt\nindex.html\nindex.html.1\n[0]"},
      {"wget -qO- $U $U", "hello\nhello\n[0]"},
      {"wget -nv -P d $U/x 2>&1 | cut -c21-", "URL:http://HOST/x [6/6] -> \"d/x\" [1]\n[0]"},
      {"wget -qnc $U/f.txt; cat f.txt", "a b\nc\n[0]"},
      {"printf he > part; wget -qc $U/part; cat part", "hello\n[0]"},
      {"wget -qO- --post-data a=b --header 'X: y' $U/307 | grep -e ^POST -e ^X -e =",
       "POST /echo HTTP/1.1\nX: y\na=b\n[0]"},
      {"wget -qO- $U/login | grep Cookie", "Cookie: id=7\n[0]"},
      {"printf '\\xef\\xbb\\xbf%s\\r\\n\\r\\n' $U | wget -qO- -i -", "hello\n[0]"},
      {"wget -qS --spider $U 2>&1; ls", "  HTTP/1.1 200 OK\n  Content-Length: 6\nf.txt\n[0]"},
      {"wget -q $U/404", "[8]"},
      {"wget -q $U/404 $U/401", "[6]"},
      {"wget -qO- -t2 $U/short", "half[4]"},
  });
}

TEST_CASE_METHOD(Served, "http sends items and prints the parts asked for", "[net]") {
  check({
      {"http $U/echo 'q==a b' n:=1 s=x | sed -n '1p;$p'", "POST /echo?q=a+b HTTP/1.1\n{\"n\": 1, \"s\": \"x\"}[0]"},
      {"http -f PUT $U/echo 'a=b c' | sed -n '1p;$p'", "PUT /echo HTTP/1.1\na=b+c[0]"},
      {"http $U/echo < f.txt | sed -n '1p;$p'", "POST /echo HTTP/1.1\nc\n[0]"},
      {"http -A bearer -a t $U/echo | grep Auth", "Authorization: Bearer t\n[0]"},
      {"http -h $U", "HTTP/1.1 200 OK\nContent-Length: 6\n\n[0]"},
      {"http --pretty=format $U/json", "{\n    \"a\": [\n        2\n    ],\n    \"b\": 1\n}[0]"},
      {"http $U/gzip", "packed\n[0]"},
      {"http -do out $U; cat out", "hello\n[0]"},
      {"http --check-status $U/302", "moved\n[3]"},
      {"http --check-status $U/503", "no\n[5]"},
      {"http -F $U/loop", "[6]"},
  });
}

TEST_CASE_METHOD(Served, "libcurl stops for a run's limits", "[net][threads]") {
  CHECK(trap_kind(run("curl $U/huge")) == "memory");
  CHECK(trap_kind(run("curl $U/big", {.fuel = 500'000})) == "fuel");
  // The server takes one connection at a time, so the second is answered only if the first was dropped.
  CHECK(trap_kind(run("curl $U/silent", {.timeout_ns = 200'000'000})) == "timeout");
  CHECK(run("curl -sm 60 $U").out == "hello\n");
}

TEST_CASE("libcurl connects to the addresses that it is given, whatever the URL's host", "[net]") {
  const LoopbackServer named([](const std::string&) { return reply("200 OK", "the URL's host"); });
  const LoopbackServer pinned(serve_test_site, 2, named.port());
  const HttpResponse response = libcurl_transport()->send(
      {.method = "GET", .url = named.url() + "/echo", .addresses = {"127.0.0.2"}, .most_bytes = 1000},
      [] { return false; });
  CHECK(response.address == "127.0.0.2");
  CHECK_THAT(response.body, Catch::Contains("Host: 127.0.0.1:"));
}

TEST_CASE_METHOD(Served, "the host's proxy settings and .netrc are ignored", "[net]") {
  const LoopbackServer proxy([](const std::string&) { return reply("200 OK", "proxied"); });
  const Scratch home;
  home.write(".netrc", "machine 127.0.0.1 login u password p\n");
  const HostVariable settings[] = {
      {"http_proxy", proxy.url()}, {"no_proxy", ""}, {"NO_PROXY", ""}, {"HOME", home.folder}};
  const Outcome outcome =
      run_command({"--allow-net", server.url(), "-c", "curl -sn -x $1 $0/echo", server.url(), proxy.url()});
  CHECK_THAT(outcome.out, Catch::StartsWith("GET /echo ") && !Catch::Contains("Authorization"));
}

}  // namespace fuelsh::test
