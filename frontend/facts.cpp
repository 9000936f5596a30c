#include "frontend/facts.h"

#include <algorithm>

namespace fuelsh {

Facts::Id Facts::about(Kind kind, std::string_view name) {
  Id& known = named_[String(1, static_cast<char>(kind)).append(name)];
  if (known == 0) known = unnamed() + 1;
  return known - 1;
}

Facts::Id Facts::unnamed() {
  charge(price::kItem);
  facts_.emplace_back();
  return static_cast<Id>(facts_.size() - 1);
}

void Facts::derive(Id conclusion, Id premise) { facts_[premise].conclusions.push_back(conclusion); }

void Facts::derive_here(Id conclusion, Id premise) {
  derive(conclusion, premise);
  if (facts_[premise].established_in == body_.number) return;
  if (in_function()) left_to_callers_.push_back({conclusion, premise, body_.function});
  else refute(conclusion);
}

void Facts::establish(Id fact) {
  Fact& entry = facts_[fact];
  if (entry.established_in == body_.number) return;
  if (!in_function()) entry.periods.push_back({.first = static_cast<Time>(top_level_calls_.size())});
  established_.push_back({fact, entry.established_in});
  entry.established_in = body_.number;
}

void Facts::forget(size_t kept) noexcept {
  for (; established_.size() > kept; established_.pop_back()) {
    Fact& entry = facts_[established_.back().fact];
    if (entry.established_in == kTopLevel) entry.periods.back().last = static_cast<Time>(top_level_calls_.size());
    entry.established_in = established_.back().before;
  }
  if (outlast_line_ != kNowhere) outlast_line_ = std::min(outlast_line_, kept);
}

void Facts::call(std::string_view name) {
  const Id callee = about(Kind::NoFunction, name);
  (in_function() ? facts_[body_.function].callees : top_level_calls_).push_back(callee);
  if (!holds(callee)) may_abandon();
}

void Facts::may_abandon() {
  if (!in_function()) outlast_line_ = std::min(outlast_line_, established_.size());
}

void Facts::end_line() {
  forget(outlast_line_);
  outlast_line_ = kNowhere;
}

// Gives `time` to each function that its call can reach and that has none yet.
void Facts::spread_call(Time time, Time Period::* bound) {
  for (Vector<Id> reached{top_level_calls_[time]}; !reached.empty();) {
    charge(price::kItem);
    Fact& function = facts_[reached.back()];
    reached.pop_back();
    if (function.calls.*bound != kEnd) continue;
    function.calls.*bound = time;
    reached.insert(reached.end(), function.callees.begin(), function.callees.end());
  }
}

// A function that is never called is judged as if it were called at the end.
bool Facts::established_for(Id fact, Period calls) const {
  const Vector<Period>& periods = facts_[fact].periods;
  const auto after = std::ranges::upper_bound(periods, calls.first, {}, &Period::first);
  return after != periods.begin() && (after[-1].last == kEnd || calls.last < after[-1].last);
}

void Facts::solve() {
  const auto calls = static_cast<Time>(top_level_calls_.size());
  for (Time time = 0; time < calls; ++time) {
    spread_call(time, &Period::first);
    spread_call(calls - 1 - time, &Period::last);
  }
  for (const LeftToCallers& each : left_to_callers_) {
    if (!established_for(each.premise, facts_[each.function].calls)) refute(each.conclusion);
  }
  Vector<Id> fallen;
  for (Id fact = 0; fact < facts_.size(); ++fact) {
    if (!holds(fact)) fallen.push_back(fact);
  }
  while (!fallen.empty()) {
    const Fact& premise = facts_[fallen.back()];
    fallen.pop_back();
    charge(price::kItem + std::ssize(premise.conclusions));
    for (const Id conclusion : premise.conclusions) {
      if (!std::exchange(facts_[conclusion].refuted, true)) fallen.push_back(conclusion);
    }
  }
}

}  // namespace fuelsh
