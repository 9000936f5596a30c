#include "host/serve/confined_table.h"

#include <cstring>

namespace fuelsh::serve {
namespace {

// A slice takes milliseconds, and the largest export a few seconds.
constexpr int kLongestSilenceMs = 60'000;

template <class T>
std::string_view bytes_of_plain(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// The reply has the progress last, since it is known last.
void answer_order(Backend& table, std::string_view message, std::string& reply) {
  Order order;
  std::memcpy(&order, message.data(), sizeof order);
  const Progress progress = table.advance(order, message.substr(sizeof order), reply);
  reply += bytes_of_plain(progress);
}

// A worker that a script has taken over must not be able to write a line for another session.
std::optional<Progress> take_progress(std::string_view& message) {
  Progress progress;
  if (message.size() < sizeof progress) return std::nullopt;
  std::memcpy(&progress, message.data() + message.size() - sizeof progress, sizeof progress);
  message.remove_suffix(sizeof progress);
  const bool sound = progress.state <= Progress::State::Waiting && progress.sleep_ns >= 0 &&
                     progress.sleep_ns <= 1'000'000'000 &&
                     (progress.state != Progress::State::Done || message.find('\n') == std::string_view::npos);
  return sound ? std::optional(progress) : std::nullopt;
}

}  // namespace

ConfinedTable::ConfinedTable(Backend& empty, const Confinement& confinement, std::vector<int> descriptors)
    : options_{[&empty](const std::string& message, std::string& reply) { answer_order(empty, message, reply); },
               std::move(descriptors), &confinement},
      worker_(std::make_unique<WorkerProcess>(options_)) {}

std::optional<Progress> ConfinedTable::exchange(const Order& order, std::string_view request, std::string& reply) {
  std::optional<Progress> progress;
  worker_->send({bytes_of_plain(order), order.continues ? "" : request});
  while (!progress && worker_->ending().empty()) {
    worker_->flush();
    pollfd ends[] = {worker_->wait_to_receive(), worker_->wait_to_flush()};
    if (poll(ends, std::size(ends), kLongestSilenceMs) == 0) worker_->kill("did not answer for a minute");
    worker_->receive([&](std::string_view message) {
      if ((progress = take_progress(message))) reply += message;
      else worker_->kill("sent nonsense");
    });
  }
  return progress;
}

Progress ConfinedTable::advance(const Order& order, std::string_view request, std::string& reply) {
  std::optional<Progress> progress;
  // If the first worker had died before this came, the second is asked.
  for (int tries = 0; !progress && tries < 2; ++tries) {
    try {
      if (!worker_) worker_ = std::make_unique<WorkerProcess>(options_);
    } catch (const Error& error) {
      reply += error.what();
      return {.state = Progress::State::Lost};
    }
    if ((progress = exchange(order, request, reply))) break;
    last_ending_ = worker_->ending();
    if (std::exchange(worker_, nullptr)->take_back() == 0) break;
  }
  if (progress && progress->state != Progress::State::Lost) return *progress;
  reply.append("the session was lost: its worker process ").append(last_ending_);
  return progress.value_or(Progress{.state = Progress::State::Lost});
}

}  // namespace fuelsh::serve
