// The C API, called as C would call it.
#include <thread>

#include "tests/c/owned.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

using namespace std::string_literals;

std::string joined(const fuelsh_strings* strings) {
  std::string text;
  for (size_t i = 0; i < fuelsh_strings_count(strings); ++i)
    text += "["s + fuelsh_strings_at(strings, i, nullptr) + ']';
  return text;
}

std::string value_of(const fuelsh_pairs* pairs, const std::string& name) {
  std::string values;
  for (size_t i = 0; i < fuelsh_pairs_count(pairs); ++i) {
    if (fuelsh_pairs_name(pairs, i, nullptr) == name) values += fuelsh_pairs_value(pairs, i, nullptr);
  }
  return values;
}

std::string& text_at(void* user) { return *static_cast<std::string*>(user); }
void count_release(void* user) { ++*static_cast<int*>(user); }
void ignore_call(void* /*user*/, fuelsh_call* /*call*/) {}

}  // namespace

TEST_CASE("C: a sandbox takes its options, and a run its own", "[c]") {
  const auto options = new_options();
  fuelsh_options_add_env(options.get(), "GREETING", "hi");
  fuelsh_options_set_cwd(options.get(), "/job");
  fuelsh_options_set_user(options.get(), "ann");
  fuelsh_options_set_hostname(options.get(), "desk");
  fuelsh_options_set_epoch_ns(options.get(), 86'400'000'000'000);
  fuelsh_options_set_seed(options.get(), 7);
  fuelsh_options_set_follow_symlinks(options.get(), 1);
  fuelsh_options_add_file(options.get(), "in", "a\0b", 3);
  fuelsh_options_add_mount(options.get(), "examples", "/examples", FUELSH_MOUNT_READ_ONLY);
  const auto box = new_sandbox(options.get());
  CHECK(output_in(box, "echo $RANDOM") == Sandbox({.seed = 7}).run("echo $RANDOM").out);
  CHECK(output_in(box, "echo $GREETING $PWD $USER $HOSTNAME $(date +%F); ln -s in link; cat link") ==
        "hi /job ann desk 1970-01-02\na\0b"s);
  CHECK_THAT(output_in(box, "rm /examples/shop.c"), Catch::Contains("Read-only"));
  CHECK(take(fuelsh_sandbox_cwd(box.get())) == "/job");

  const auto given = new_run_options();
  fuelsh_run_options_set_name(given.get(), "job");
  fuelsh_run_options_add_arg(given.get(), "one two");
  fuelsh_run_options_set_shell_option(given.get(), "nullglob", 1);
  fuelsh_run_options_set_input(given.get(), "\0\xff", 2);
  fuelsh_run_options_set_flag(given.get(), FUELSH_RUN_MERGE_OUTPUT, 1);
  fuelsh_run_options_set_flag(given.get(), FUELSH_RUN_STDERR_IS_TERMINAL, 1);
  const auto outcome = run_in(box, "echo $0 \"$1\" no* >&2; cat; [[ -t 2 && ! -t 1 ]] && exit 3", given.get());
  CHECK(bytes_of(fuelsh_outcome_stdout, outcome.get()) == "job one two\n\0\xff"s);
  CHECK(fuelsh_outcome_status(outcome.get()) == 3);
  CHECK(fuelsh_outcome_exited(outcome.get()) == 1);
  CHECK(fuelsh_outcome_trap_kind(outcome.get()) == nullptr);
}

TEST_CASE("C: each limit is the one that its constant names, and a run's leaves the sandbox's others", "[c]") {
  const auto [limit, value, script, message] = GENERATE(table<int, uint64_t, const char*, std::string>({
      {FUELSH_LIMIT_FUEL, 500, "while :; do :; done", "limit 500; raise it with --fuel"},
      {FUELSH_LIMIT_MEMORY, 500'000, "x=x; while :; do x+=$x; done", "--memory"},
      {FUELSH_LIMIT_OUTPUT, 5, "yes", "--max-output"},
      {FUELSH_LIMIT_TIMEOUT_NS, 1, "while :; do :; done", "--timeout"},
      {FUELSH_LIMIT_DEPTH, 5, "f() { f; }; f", "limit 5; raise it with --max-depth"},
      {FUELSH_LIMIT_TASKS, 2, "yes | cat | cat | cat", "--max-tasks"},
      {FUELSH_LIMIT_FILES, 1, "touch a b", "--max-files"},
      {FUELSH_LIMIT_SCRIPT, 2, "true", "--max-script"},
      {FUELSH_LIMIT_NESTING, 2, "{ { { { :; }; }; }; }", "--max-nesting"},
  }));
  const auto options = new_options();
  const auto own_limit = new_run_options();
  const auto other_limit = new_run_options();
  fuelsh_options_set_limit(options.get(), limit, value);
  fuelsh_run_options_set_limit(own_limit.get(), limit, value);
  fuelsh_run_options_set_limit(other_limit.get(), limit == FUELSH_LIMIT_FILES ? FUELSH_LIMIT_DEPTH : FUELSH_LIMIT_FILES,
                               99);
  CHECK_THAT(output_in(new_sandbox(), script, own_limit.get()), Catch::Contains(message));
  CHECK_THAT(output_in(new_sandbox(options.get()), script, other_limit.get()), Catch::Contains(message));
}

TEST_CASE("C: an outcome tells what the C++ one does", "[c]") {
  const char* script = "nosuchtool\nf() {\nwhile :; do :; done; }\nf";
  const Outcome expected = run_within({.fuel = 50'000}, script);
  const auto options = new_options();
  fuelsh_options_set_limit(options.get(), FUELSH_LIMIT_FUEL, 50'000);
  const auto outcome = run_in(new_sandbox(options.get()), script);
  CHECK(take(fuelsh_outcome_json(outcome.get())) == to_json(expected));
  CHECK(fuelsh_outcome_fuel(outcome.get()) == 50'000);
  CHECK(fuelsh_outcome_peak_memory(outcome.get()) == expected.peak_memory);
  CHECK(fuelsh_outcome_trap_kind(outcome.get()) == "fuel"s);
  CHECK(fuelsh_outcome_trap_line(outcome.get()) == 3);
  CHECK(fuelsh_outcome_trap_message(outcome.get()) == expected.trap->message);
  CHECK(fuelsh_stack_function(fuelsh_outcome_trap_stack(outcome.get()), 0) == "f"s);
  REQUIRE(fuelsh_outcome_unsupported_count(outcome.get()) == 1);
  CHECK(fuelsh_outcome_unsupported_line(outcome.get(), 0) == 1);
  CHECK(fuelsh_outcome_unsupported_command(outcome.get(), 0) == "nosuchtool"s);
  CHECK(fuelsh_outcome_unsupported_what(outcome.get(), 0) == expected.unsupported[0].what);
  CHECK(fuelsh_outcome_orphans(run_in(new_sandbox(), "sleep 9 &").get()) == 1);
  CHECK(fuelsh_version() == version());
  CHECK(fuelsh_fuel_version() == fuel_version());
}

TEST_CASE("C: misuse is an error that names its cause, and the next call clears it", "[c]") {
  const auto options = new_options();
  CHECK(fuelsh_options_set_limit(options.get(), 99, 1) == FUELSH_ERROR);
  CHECK(last_error() == "there is no limit 99");
  CHECK(fuelsh_options_add_env(options.get(), "A", nullptr) == FUELSH_ERROR);
  CHECK(last_error() == "the value is NULL");
  CHECK(fuelsh_sandbox_run(nullptr, ":", 1, nullptr) == nullptr);
  CHECK(last_error() == "the fuelsh_sandbox is NULL");
  CHECK(fuelsh_options_add_mount(options.get(), "no/such/folder", "/m", FUELSH_MOUNT_OVERLAY) == FUELSH_ERROR);
  CHECK_THAT(last_error(), Catch::Contains("no/such/folder"));
  CHECK(fuelsh_options_set_user(options.get(), "two words") == FUELSH_OK);
  CHECK(last_error() == "(none)");
  CHECK(fuelsh_sandbox_new(options.get()) == nullptr);
  CHECK_THAT(last_error(), Catch::Contains("the user's name"));
  fuelsh_sandbox_free(nullptr);

  const auto box = new_sandbox();
  CHECK(fuelsh_outcome_unsupported_what(run_in(box, ":").get(), 0) == nullptr);
  CHECK(last_error() == "there is no item 0 among 0");
  const auto look = [](void*, fuelsh_event* event) -> int {
    return fuelsh_event_outcome(event) != nullptr ? FUELSH_OK : FUELSH_ERROR;
  };
  fuelsh_sandbox_set_hook(box.get(), FUELSH_HOOK_AT_EXIT, look, nullptr, nullptr);
  auto run = start_in(box, ":");
  CHECK(fuelsh_run_outcome(run.get()) == nullptr);
  CHECK(fuelsh_sandbox_fork(box.get()) == nullptr);
  run.reset();  // which runs the hook
  CHECK(last_error() == "the sandbox is in the middle of a run");
}

TEST_CASE("C: a run is stepped, refuelled and cancelled, and outlives what made it", "[c]") {
  const std::string script = "f() {\nwhile :; do :; done\n}\nf";
  const auto options = new_options();
  fuelsh_options_set_limit(options.get(), FUELSH_LIMIT_FUEL, 20'000);
  auto box = new_sandbox(options.get());
  auto program = own(fuelsh_program_new(script.data(), script.size(), nullptr), fuelsh_program_free);
  CHECK(bytes_of(fuelsh_program_source, program.get()) == script);
  CHECK(fuelsh_program_has_syntax_error(program.get()) == 0);
  const auto whole = own(fuelsh_sandbox_run_program(box.get(), program.get(), nullptr), fuelsh_outcome_free);
  CHECK(fuelsh_outcome_fuel(whole.get()) == 20'000);
  const auto run = own(fuelsh_sandbox_start_program(box.get(), program.get(), nullptr), fuelsh_run_free);
  box.reset();
  program.reset();

  CHECK(fuelsh_run_step(run.get(), 10'000) == FUELSH_PAUSED);
  CHECK(fuelsh_run_line(run.get()) == 2);
  const auto stack = own(fuelsh_run_stack(run.get()), fuelsh_stack_free);
  CHECK(fuelsh_stack_count(stack.get()) == 1);
  CHECK(fuelsh_stack_line(stack.get(), 0) == 4);
  fuelsh_run_add_fuel(run.get(), 100'000);
  CHECK(fuelsh_run_step(run.get(), 50'000) == FUELSH_PAUSED);
  CHECK(fuelsh_run_fuel(run.get()) > 50'000);
  fuelsh_run_cancel(run.get());
  CHECK(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_DONE);
  CHECK(fuelsh_outcome_trap_kind(fuelsh_run_outcome(run.get())) == "cancelled"s);

  fuelsh_options_set_real_clock(options.get(), 1);
  const auto sleeper = start_in(new_sandbox(options.get()), "sleep 1000");
  CHECK(fuelsh_run_step(sleeper.get(), FUELSH_NO_LIMIT) == FUELSH_SLEEPING);
  CHECK(fuelsh_run_sleep_ns(sleeper.get()) > 0);
}

TEST_CASE("C: input is fed or read lazily, and output streams", "[c]") {
  const auto box = new_sandbox();
  const auto options = new_run_options();
  std::string written;
  const auto write = [](void* user, int fd, const char* data, size_t size) -> int {
    const std::string bytes(data, size);
    if (bytes == "full") return FUELSH_WRITE_FAILED;
    if (bytes == "stop") return FUELSH_ERROR;
    text_at(user) += std::to_string(fd) + bytes;
    return FUELSH_OK;
  };
  fuelsh_run_options_set_writer(options.get(), write, &written, nullptr);

  SECTION("fed") {
    fuelsh_run_options_set_flag(options.get(), FUELSH_RUN_INPUT_STAYS_OPEN, 1);
    const auto run = start_in(box, "cat; printf . >&2", options.get());
    fuelsh_run_feed(run.get(), "a\0b", 3);
    CHECK(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_WAITING);
    CHECK(written == "1a\0b"s);
    fuelsh_run_close_input(run.get());
    CHECK(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_DONE);
    CHECK(written == "1a\0b2."s);
  }
  SECTION("read") {
    std::string unread = "xy";
    const auto read = [](void* user, char* buffer, size_t) -> ptrdiff_t {
      if (text_at(user).empty()) return FUELSH_ERROR;
      *buffer = text_at(user).back();
      text_at(user).pop_back();
      return 1;
    };
    fuelsh_run_options_set_reader(options.get(), read, &unread, nullptr);
    run_in(box, "head -c 1", options.get());
    CHECK(written + unread == "1yx");
    CHECK(fuelsh_sandbox_run(box.get(), "cat", 3, options.get()) == nullptr);
    CHECK(last_error() == "the host's reader failed");
  }
  SECTION("refused") {
    CHECK(fuelsh_outcome_status(run_in(box, "printf full", options.get()).get()) == 1);
    CHECK(fuelsh_run_step(start_in(box, "printf stop", options.get()).get(), FUELSH_NO_LIMIT) == FUELSH_ERROR);
    CHECK(last_error() == "the host's writer failed");
  }
}

TEST_CASE("C: the host reads and writes files", "[c]") {
  const auto box = new_sandbox();
  const fuelsh_files* files = fuelsh_sandbox_files(box.get());
  CHECK(fuelsh_files_write(files, "a/b", "x\0y", 3, 0600, 5'000'000'000) == FUELSH_OK);
  CHECK(fuelsh_files_make_directory(files, "a/c", FUELSH_NO_MODE, FUELSH_NO_TIME) == FUELSH_OK);
  CHECK(output_in(box, "stat -c '%a %Y' a/b; cp a/b copy") == "600 5\n");
  CHECK(take(fuelsh_files_read(files, "copy")) == "x\0y"s);

  const auto info = own(fuelsh_files_stat(files, "a/b"), fuelsh_listing_free);
  CHECK(fuelsh_listing_mode(info.get(), 0) == 0600);
  CHECK(fuelsh_listing_size(info.get(), 0) == 3);
  CHECK(fuelsh_listing_modified_ns(info.get(), 0) == 5'000'000'000);
  const auto listing = own(fuelsh_files_list(files, "a"), fuelsh_listing_free);
  CHECK(fuelsh_listing_count(listing.get()) == 2);
  CHECK(fuelsh_listing_name(listing.get(), 1) == "c"s);
  CHECK(fuelsh_listing_type(listing.get(), 1) == FUELSH_TYPE_DIRECTORY);

  CHECK(fuelsh_files_remove(files, "copy") == 1);
  CHECK(fuelsh_files_remove(files, "copy") == 0);
  CHECK(fuelsh_files_read(files, "a") == nullptr);
  CHECK(last_error() == "cannot read a: Is a directory");
  CHECK(fuelsh_files_read(files, "copy") == nullptr);
  CHECK(last_error() == "(none)");
}

TEST_CASE("C: the host reads and writes variables", "[c]") {
  const auto box = new_sandbox();
  const auto list = own(fuelsh_value_new_indexed(), fuelsh_value_free);
  const auto table = own(fuelsh_value_new_associative(), fuelsh_value_free);
  fuelsh_value_add_indexed(list.get(), 5, "old");
  fuelsh_value_add_indexed(list.get(), 5, "five");
  fuelsh_value_add_keyed(table.get(), "k", "v");
  CHECK(fuelsh_value_add_keyed(list.get(), "k", "v") == FUELSH_ERROR);
  fuelsh_sandbox_set_variable(box.get(), "list", list.get(), 0);
  fuelsh_sandbox_set_variable(box.get(), "table", table.get(), 0);
  fuelsh_sandbox_set_variable(box.get(), "a", own(fuelsh_value_new_string("1"), fuelsh_value_free).get(), 0);
  fuelsh_sandbox_set_string(box.get(), "b", "2", 1);
  CHECK(output_in(box, "echo ${list[5]} ${table[k]} $a; printenv a b; list+=(six); table[z]=y") == "five v 1\n2\n");

  const auto get = [&](const char* name) { return own(fuelsh_sandbox_variable(box.get(), name), fuelsh_value_free); };
  CHECK(fuelsh_value_kind(get("a").get()) == FUELSH_VALUE_STRING);
  CHECK(fuelsh_value_count(get("list").get()) == 2);
  CHECK(fuelsh_value_index(get("list").get(), 1) == 6);
  CHECK(std::string(fuelsh_value_text(get("list").get(), 1)) == "six");
  CHECK(std::string(fuelsh_value_key(get("table").get(), 1)) == "z");
  fuelsh_sandbox_unset_variable(box.get(), "a");
  CHECK(fuelsh_sandbox_variable(box.get(), "a") == nullptr);
  fuelsh_sandbox_reset_shell(box.get());
  CHECK(fuelsh_sandbox_variable(box.get(), "b") == nullptr);
}

TEST_CASE("C: forks and restored snapshots go their own ways", "[c]") {
  const auto box = new_sandbox();
  run_in(box, "x=1; echo kept > file");
  const std::string snapshot = take(fuelsh_sandbox_snapshot(box.get()));
  const auto child = own(fuelsh_sandbox_fork(box.get()), fuelsh_sandbox_free);
  run_in(box, "x=2; rm file");
  CHECK(output_in(child, "echo $x; cat file") == "1\nkept\n");
  const auto again = own(fuelsh_sandbox_restore(snapshot.data(), snapshot.size(), nullptr), fuelsh_sandbox_free);
  CHECK(output_in(again, "echo $x; cat file") == "1\nkept\n");
  CHECK(fuelsh_sandbox_restore(snapshot.data(), snapshot.size() - 1, nullptr) == nullptr);
  CHECK_THAT(last_error(), Catch::Contains("snapshot"));
}

TEST_CASE("C: a host command works in a pipeline, uses files and charges fuel", "[c]") {
  const auto box = new_sandbox();
  const auto describe = [](void*, fuelsh_call* call) {
    const std::string out = fuelsh_call_name(call) + joined(fuelsh_call_args(call)) +
                            value_of(fuelsh_call_env(call), "V") + fuelsh_call_cwd(call) +
                            std::to_string(fuelsh_call_line(call)) + bytes_of(fuelsh_call_input, call);
    fuelsh_files_write(fuelsh_call_files(call), "note", "!", 1, FUELSH_NO_MODE, FUELSH_NO_TIME);
    fuelsh_call_charge(call, 1'000'000);
    fuelsh_call_finish(call, 4, out.data(), out.size(), "warning", FUELSH_STRLEN);
  };
  const auto refuse = [](void*, fuelsh_call* call) { fuelsh_call_fail(call, "no"); };
  fuelsh_sandbox_add_command(box.get(), "describe", 0, describe, nullptr, nullptr);
  fuelsh_sandbox_add_command(box.get(), "refuse", FUELSH_COMMAND_NO_INPUT, refuse, nullptr, nullptr);
  fuelsh_sandbox_add_command(box.get(), "forget", 0, ignore_call, nullptr, nullptr);
  const auto outcome =
      run_in(box, "cd /tmp\nprintf 'a\\0b' | V=v describe 1 '2 3' | cat; echo ${PIPESTATUS[1]} $(<note)");
  CHECK(output_of(outcome.get()) == "describe[1][2 3]v/tmp2a\0b4 !\nwarning"s);
  CHECK(fuelsh_outcome_fuel(outcome.get()) > 1'000'000);
  CHECK(output_in(box, "yes | refuse; echo $?") == "1\nrefuse: no\n");
  CHECK_THAT(output_in(box, "forget"), Catch::Contains("without finishing"));
}

TEST_CASE("C: another thread finishes a kept call, and has its own errors", "[c][threads]") {
  const auto box = new_sandbox();
  fuelsh_call* kept = nullptr;
  const auto keep = [](void* user, fuelsh_call* call) { *static_cast<fuelsh_call**>(user) = fuelsh_call_keep(call); };
  fuelsh_sandbox_add_command(box.get(), "later", 0, keep, &kept, nullptr);
  auto run = start_in(box, "later; later");
  REQUIRE(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_WAITING);
  CHECK(fuelsh_call_abandoned(kept) == 0);
  CHECK(fuelsh_run_outcome(run.get()) == nullptr);
  std::thread([&] {
    fuelsh_call_finish(kept, 0, "first", FUELSH_STRLEN, nullptr, 0);
    fuelsh_call_free(kept);
  }).join();
  CHECK(last_error() == "the run has not finished");
  CHECK(fuelsh_run_wait(run.get()) == FUELSH_OK);
  REQUIRE(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_WAITING);
  fuelsh_run_cancel(run.get());
  REQUIRE(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_DONE);
  CHECK_THAT(output_of(fuelsh_run_outcome(run.get())), Catch::StartsWith("first"));
  run.reset();
  CHECK(fuelsh_call_abandoned(kept) == 1);
  fuelsh_call_free(kept);
}

TEST_CASE("C: a callback's data is released once, after its last use", "[c]") {
  int released = 0;
  auto box = new_sandbox();
  CHECK(fuelsh_sandbox_add_command(box.get(), "cd", 0, ignore_call, &released, count_release) == FUELSH_ERROR);
  CHECK(fuelsh_sandbox_set_hook(nullptr, FUELSH_HOOK_AT_EXIT, nullptr, &released, count_release) == FUELSH_ERROR);
  CHECK(released == 2);
  fuelsh_sandbox_add_command(box.get(), "mine", 0, ignore_call, &released, count_release);
  auto run = start_in(own(fuelsh_sandbox_fork(box.get()), fuelsh_sandbox_free), "mine");
  box.reset();
  CHECK(released == 2);
  run.reset();
  CHECK(released == 3);
}

TEST_CASE("C: hooks see commands, deny them, and are replaced one at a time", "[c]") {
  const auto box = new_sandbox();
  std::string log;
  const auto before = [](void*, fuelsh_event* event) -> int {
    if (fuelsh_event_name(event) == "rm"s) return fuelsh_event_deny(event, "not here");
    return fuelsh_event_name(event) == "sync"s ? fuelsh_event_status(event) : FUELSH_OK;  // it has none yet
  };
  const auto after = [](void* user, fuelsh_event* event) -> int {
    text_at(user) += fuelsh_event_name(event) + joined(fuelsh_event_args(event));
    for (const int each : {fuelsh_event_kind(event), fuelsh_event_line(event), fuelsh_event_status(event)})
      text_at(user) += std::to_string(each);
    return fuelsh_event_fuel(event) > 0 ? FUELSH_OK : FUELSH_ERROR;
  };
  const auto at_exit = [](void* user, fuelsh_event* event) -> int {
    text_at(user) += " exit " + std::to_string(fuelsh_outcome_status(fuelsh_event_outcome(event)));
    return FUELSH_OK;
  };
  fuelsh_sandbox_set_hook(box.get(), FUELSH_HOOK_BEFORE_COMMAND, before, nullptr, nullptr);
  fuelsh_sandbox_set_hook(box.get(), FUELSH_HOOK_AFTER_COMMAND, after, &log, nullptr);
  fuelsh_sandbox_set_hook(box.get(), FUELSH_HOOK_AT_EXIT, at_exit, &log, nullptr);
  CHECK_THAT(output_in(box, "\n\ngrep x /dev/null; rm y"), Catch::EndsWith("rm: denied by the host: not here\n"));
  CHECK(log == "grep[x][/dev/null]231 exit 126");

  const auto child = own(fuelsh_sandbox_fork(box.get()), fuelsh_sandbox_free);
  fuelsh_sandbox_set_hook(child.get(), FUELSH_HOOK_AFTER_COMMAND, nullptr, nullptr, nullptr);
  log.clear();
  CHECK(fuelsh_sandbox_run(child.get(), "true; sync", FUELSH_STRLEN, nullptr) == nullptr);
  CHECK(last_error() == "the host's hook failed");
  CHECK(log == " exit 125");
}

TEST_CASE("C: requests go through the hooks and the host's transport", "[c]") {
  const auto resolve = [](void*, const char* /*host*/, fuelsh_addresses* addresses) {
    fuelsh_addresses_add(addresses, "203.0.113.5");
  };
  const auto send = [](void*, const fuelsh_request* request, fuelsh_response* response) {
    const std::string url = fuelsh_request_url(request);
    if (url.ends_with("/silent") || fuelsh_request_abandoned(request) != 0) return;
    if (url.ends_with("/down") || fuelsh_request_timeout_ns(request) <= 0 || fuelsh_request_most_bytes(request) == 0) {
      fuelsh_response_fail(response, FUELSH_HTTP_CONNECT, "refused");
      return;
    }
    const std::string body = fuelsh_request_method(request) + joined(fuelsh_request_addresses(request)) +
                             value_of(fuelsh_request_headers(request), "Key") +
                             value_of(fuelsh_request_headers(request), "key") + bytes_of(fuelsh_request_body, request);
    if (fuelsh_request_may_hold(request, body.size()) != 1) return;
    fuelsh_response_set_status(response, 201);
    fuelsh_response_set_detail(response, FUELSH_DETAIL_REASON,
                               std::to_string(fuelsh_request_connect_timeout_ns(request)).c_str());
    fuelsh_response_add_header(response, "Served", "yes");
    fuelsh_response_add_body(response, body.data(), body.size());
  };
  const auto before = [](void*, fuelsh_event* event) {
    if (std::string_view(fuelsh_request_url(fuelsh_event_request(event))).ends_with("/admin"))
      return fuelsh_event_deny(event, "staff only");
    return fuelsh_event_set_header(event, "Key", "host's");
  };
  const auto after = [](void* user, fuelsh_event* event) -> int {
    const fuelsh_response* response = fuelsh_event_response(event);
    text_at(user) = fuelsh_response_failure(response) != FUELSH_HTTP_OK
                        ? fuelsh_response_error(response)
                        : std::to_string(fuelsh_response_status(response)) +
                              value_of(fuelsh_response_headers(response), "Served") +
                              bytes_of(fuelsh_response_body, response);
    return FUELSH_OK;
  };
  const auto options = new_options();
  fuelsh_options_allow_net(options.get(), "https://api.test/");
  REQUIRE(fuelsh_options_set_transport(options.get(), resolve, send, nullptr, nullptr) == FUELSH_OK);
  const auto box = new_sandbox(options.get());
  std::string seen;
  fuelsh_sandbox_set_hook(box.get(), FUELSH_HOOK_BEFORE_REQUEST, before, nullptr, nullptr);
  fuelsh_sandbox_set_hook(box.get(), FUELSH_HOOK_AFTER_REQUEST, after, &seen, nullptr);

  const std::string echoed = "POST[203.0.113.5]host'sa\0b"s;
  CHECK(output_in(box, "printf 'a\\0b' | curl -sS -H 'key: mine' --data-binary @- https://api.test/") == echoed);
  CHECK(seen == "201yes" + echoed);
  CHECK_THAT(output_in(box, "curl -si --connect-timeout 2 https://api.test/"), Catch::Contains(" 201 2000000000"));
  CHECK(fuelsh_outcome_status(run_in(box, "curl -sS https://api.test/down").get()) == 7);
  CHECK(seen == "refused");
  CHECK_THAT(output_in(box, "curl -sS https://api.test/silent"), Catch::Contains("gave no response"));
  CHECK_THAT(output_in(box, "curl -sS https://api.test/admin"), Catch::Contains("staff only"));
}

TEST_CASE("C: a sandbox is refused if its pack cannot be loaded", "[c]") {
  const auto options = new_options();
  REQUIRE(fuelsh_options_add_pack(options.get(), "missing.so") == FUELSH_OK);
  CHECK(fuelsh_sandbox_new(options.get()) == nullptr);
  CHECK_THAT(fuelsh_error(), Catch::Contains("cannot load a pack"));
}

TEST_CASE("C: analyses and profiles are those of the C++ API", "[c]") {
  const char* script = "f() { seq 9 > out; }; f";
  CHECK(take(fuelsh_analyze(script, FUELSH_STRLEN, nullptr)) == to_json(analyze(script)));
  CHECK(take(fuelsh_disassemble(script, FUELSH_STRLEN, nullptr)) == disassemble(script));

  CHECK(fuelsh_outcome_profile(run_in(new_sandbox(), script).get(), FUELSH_PROFILE_JSON) == nullptr);
  CHECK_THAT(last_error(), Catch::Contains("FUELSH_RUN_PROFILE"));
  const auto options = new_run_options();
  fuelsh_run_options_set_flag(options.get(), FUELSH_RUN_PROFILE, 1);
  const auto outcome = run_in(new_sandbox(), script, options.get());
  const auto profile = Sandbox().run(script, {.profile = true}).profile;
  REQUIRE(profile != nullptr);
  CHECK(take(fuelsh_outcome_profile(outcome.get(), FUELSH_PROFILE_TEXT)) == annotated_source(*profile));
  CHECK(take(fuelsh_outcome_profile(outcome.get(), FUELSH_PROFILE_JSON)) == to_json(*profile));
  CHECK(take(fuelsh_outcome_profile(outcome.get(), FUELSH_PROFILE_FLAME_GRAPH)) == flame_graph(*profile));
}

TEST_CASE("C: a batch answers jobs in order, within the ceilings of its options", "[c][threads]") {
  const auto options = new_options();
  const bool unlimited = GENERATE(false, true);
  if (unlimited) fuelsh_options_set_limit(options.get(), FUELSH_LIMIT_TIMEOUT_NS, FUELSH_NO_LIMIT);
  const auto batch = own(fuelsh_batch_new(options.get(), 2, FUELSH_BATCH_TIMING), fuelsh_batch_free);
  CHECK(fuelsh_batch_full(batch.get()) == 0);
  fuelsh_batch_submit(batch.get(), R"({"script": "echo hi"})", FUELSH_STRLEN, 1);
  fuelsh_batch_submit(batch.get(), R"({"script": ":", "limits": {"timeout": 31}})", FUELSH_STRLEN, 2);
  CHECK(fuelsh_batch_pending(batch.get()) == 2);
  CHECK_THAT(take(fuelsh_batch_take(batch.get(), FUELSH_NO_LIMIT)),
             Catch::Contains("hi\\n") && Catch::Contains("wall_ns"));
  CHECK_THAT(take(fuelsh_batch_take(batch.get(), FUELSH_NO_LIMIT)),
             Catch::Contains(unlimited ? "\"status\"" : "\"error\""));
  CHECK(fuelsh_batch_take(batch.get(), FUELSH_NO_LIMIT) == nullptr);
  CHECK(last_error() == "(none)");
}

}  // namespace fuelsh::test
