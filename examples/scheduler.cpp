// Shares one thread fairly among 1,000 sandboxes, and bills each for the work that it did.
//
//   c++ -std=c++20 scheduler.cpp $(pkg-config --cflags --libs fuelsh) -o scheduler
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <fuelsh/fuelsh.hpp>

namespace {

constexpr int kTenants = 1000;
constexpr uint64_t kSlice = 5'000;
constexpr uint64_t kCredit = 200'000;  // the most that a tenant can be billed

struct Job {
  const char* name;
  fuelsh::Program program;
};

struct Tenant {
  const char* job;
  fuelsh::Run run;
  uint64_t rounds = 0;
};

// Each tenant gets a fork of one prepared sandbox, and one of a few scripts that are compiled once.
std::vector<Tenant> admit_tenants() {
  const Job jobs[] = {
      {"greet", fuelsh::Program(R"(echo "tenant $1")")},
      {"sum", fuelsh::Program(R"(for ((i = 1; i <= $1; i++)); do ((sum += i)); done; echo "$sum")")},
      {"sort", fuelsh::Program(R"(head -n "$1" numbers | sort -rn | head -n 1)")},
      {"spin", fuelsh::Program("while :; do :; done")},
  };
  fuelsh::Sandbox base;
  base.run("seq 1000 > numbers");

  std::vector<Tenant> tenants;
  for (int id = 1; id <= kTenants; ++id) {
    const Job& job = jobs[id % std::size(jobs)];
    fuelsh::RunOptions options;
    options.args = {std::to_string(id)};
    options.limits = {.fuel = kCredit, .memory = 4 << 20};
    tenants.push_back({job.name, base.fork().start(job.program, options)});
  }
  return tenants;
}

// Each round gives each unfinished tenant one slice. Returns the largest lead in fuel that one of them had over another
// after any round.
uint64_t share_thread(std::vector<Tenant>& tenants) {
  std::vector<Tenant*> unfinished;
  for (Tenant& tenant : tenants) unfinished.push_back(&tenant);
  uint64_t largest_lead = 0;
  while (true) {
    std::erase_if(unfinished, [](Tenant* tenant) {
      ++tenant->rounds;
      return tenant->run.step(kSlice) == fuelsh::Step::Done;
    });
    if (unfinished.empty()) return largest_lead;
    const auto [last, first] = std::ranges::minmax(unfinished, {}, [](Tenant* tenant) { return tenant->run.fuel(); });
    largest_lead = std::max(largest_lead, first->run.fuel() - last->run.fuel());
  }
}

}  // namespace

int main() {
  std::vector<Tenant> tenants = admit_tenants();
  const uint64_t largest_lead = share_thread(tenants);

  std::puts("tenant job   rounds   fuel result");
  int id = 0;
  for (Tenant& tenant : tenants) {
    const fuelsh::Outcome& outcome = tenant.run.outcome();
    const std::string result = outcome.trap ? "trap: " + outcome.trap->kind + '\n' : outcome.out;
    std::printf("%6d %-5s %6" PRIu64 " %6" PRIu64 " %s", ++id, tenant.job, tenant.rounds, outcome.fuel, result.c_str());
  }
  std::printf("largest lead: %" PRIu64 " fuel\n", largest_lead);
}
