// The C API of paused runs.
#include "tests/c/owned.h"

namespace fuelsh::test {
namespace {

auto options_with(std::initializer_list<int> flags) {
  auto options = new_run_options();
  for (const int flag : flags) fuelsh_run_options_set_flag(options.get(), flag, 1);
  return options;
}

std::string variable_of(const fuelsh_run* run, const char* name) {
  return fuelsh_value_text(own(fuelsh_run_variable(run, name), fuelsh_value_free).get(), 0);
}

}  // namespace

TEST_CASE("C: a run is refuelled, inspected, saved and resumed", "[c][paused]") {
  const char* script = "f() { local n=1; cd /tmp; echo text > made; for i in {1..5000}; do :; done; echo $i; }; f";
  const auto options = options_with({FUELSH_RUN_REFUEL, FUELSH_RUN_RECORD});
  fuelsh_run_options_set_limit(options.get(), FUELSH_LIMIT_FUEL, 20'000);
  const auto run = start_in(new_sandbox(), script, options.get());
  REQUIRE(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_OUT_OF_FUEL);
  CHECK(fuelsh_run_fuel_left(run.get()) == 0);
  CHECK(take(fuelsh_run_cwd(run.get())) + take(fuelsh_files_read(fuelsh_run_files(run.get()), "made")) == "/tmptext\n");
  const auto locals = own(fuelsh_run_locals(run.get()), fuelsh_variables_free);
  REQUIRE(fuelsh_variables_count(locals.get()) == 1);
  CHECK(std::string(fuelsh_variables_name(locals.get(), 0)) +
            fuelsh_value_text(fuelsh_variables_value(locals.get(), 0), 0) ==
        "n1");
  CHECK(fuelsh_run_variable(run.get(), "unset") == nullptr);

  const std::string saved = take(fuelsh_run_checkpoint(run.get()));
  const auto other = new_sandbox();
  CHECK(fuelsh_sandbox_resume(other.get(), saved.data(), saved.size() - 1, nullptr) == nullptr);
  CHECK_THAT(last_error(), Catch::Contains("cut short"));
  const auto resumed = own(fuelsh_sandbox_resume(other.get(), saved.data(), saved.size(), nullptr), fuelsh_run_free);
  REQUIRE(fuelsh_run_step(resumed.get(), FUELSH_NO_LIMIT) == FUELSH_DONE);
  CHECK(output_of(fuelsh_run_outcome(resumed.get())) == "5000\n");
  CHECK(fuelsh_run_fuel(resumed.get()) == fuelsh_outcome_fuel(run_in(new_sandbox(), script).get()));

  fuelsh_run_stop_refuelling(run.get());
  CHECK(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_DONE);
  CHECK(fuelsh_run_add_fuel(run.get(), 1) == FUELSH_TOO_LATE);
}

TEST_CASE("C: a hook looks at its run and answers later, which wakes the host", "[c][paused]") {
  struct Review {
    std::string seen;
    fuelsh_deferral* deferral = nullptr;
    int wakes = 0;
  } review;
  const auto hook = [](void* user, fuelsh_event* /*event*/) -> int {
    static_cast<Review*>(user)->seen = variable_of(fuelsh_run_current(), "x");
    static_cast<Review*>(user)->deferral = fuelsh_run_defer();
    return FUELSH_OK;
  };
  const auto box = new_sandbox();
  fuelsh_sandbox_set_hook(box.get(), FUELSH_HOOK_BEFORE_COMMAND, hook, &review, nullptr);
  const auto run = start_in(box, "x=1; rm f");
  fuelsh_run_on_wake(run.get(), [](void* user) { ++static_cast<Review*>(user)->wakes; }, &review, nullptr);
  REQUIRE(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_WAITING);
  CHECK(fuelsh_run_due_ns(run.get()) == FUELSH_NEVER);
  CHECK(review.seen + std::to_string(review.wakes) == "10");
  fuelsh_deferral_finish(own(review.deferral, fuelsh_deferral_free).get(), "not now");
  CHECK(review.wakes == 1);
  REQUIRE(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_DONE);
  CHECK_THAT(output_of(fuelsh_run_outcome(run.get())), Catch::Contains("denied by the host: not now"));
  CHECK(fuelsh_run_defer() == nullptr);
}

TEST_CASE("C: a command streams for as long as the tenant can pay", "[c][paused]") {
  static constexpr fuelsh_command_fn kMore = [](void* user, fuelsh_call* call) {
    if (fuelsh_call_try_charge(call, 40'000) == 0) {
      fuelsh_call_finish(call, 3, nullptr, 0, nullptr, 0);
    } else if (fuelsh_call_write(call, 1, "more\n", 5) == 1) {
      fuelsh_call_when_drained(call, *static_cast<fuelsh_command_fn*>(user), user, nullptr);
    }
  };
  fuelsh_command_fn more = kMore;
  const auto box = new_sandbox();
  fuelsh_sandbox_add_command(box.get(), "more", FUELSH_COMMAND_NO_INPUT, more, static_cast<void*>(&more), nullptr);
  const auto options = new_run_options();
  fuelsh_run_options_set_limit(options.get(), FUELSH_LIMIT_FUEL, 100'000);
  CHECK(output_in(box, "more; echo $?", options.get()) == "more\nmore\n3\n");
}

TEST_CASE("C: a run stops at a breakpoint, and steps by line", "[c][paused]") {
  const char* script = "f() {\n  x=1\n}\nf\nx=2";
  const auto run = start_in(new_sandbox(), script, options_with({FUELSH_RUN_DEBUG}).get());
  const int line = 2;
  fuelsh_run_set_breakpoints(run.get(), "", &line, 1);
  REQUIRE(fuelsh_run_step(run.get(), FUELSH_NO_LIMIT) == FUELSH_STOPPED);
  CHECK(fuelsh_run_lines_reached(run.get()) == 2);
  CHECK(take(fuelsh_run_source(run.get(), take(fuelsh_run_file(run.get())).c_str())) == script);
  REQUIRE(fuelsh_run_step_line(run.get(), FUELSH_STEP_OUT, FUELSH_NO_LIMIT) == FUELSH_STOPPED);
  CHECK(std::to_string(fuelsh_run_line(run.get())) + variable_of(run.get(), "x") == "51");
  CHECK(fuelsh_run_step_line(run.get(), 9, 1) == FUELSH_ERROR);
}

}  // namespace fuelsh::test
