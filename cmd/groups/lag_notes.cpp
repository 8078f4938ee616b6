#include "cmd/groups/lag_notes.h"

#include "base/readable.h"
#include "client/admin/partition_lag.h"
#include "cmd/cli/output.h"

namespace beck::cmd::groups {
namespace {

using client::Backlog;

/// The first partition that a sentence is about, and how many there are.
struct Cases {
  const Backlog* first = nullptr;
  int64_t count = 0;

  Cases(std::span<const Backlog> backlog, bool (Backlog::*applies)() const) {
    for (const Backlog& each : backlog) {
      if ((each.*applies)() && count++ == 0) {
        first = &each;
      }
    }
  }

  std::string others() const {
    return count > 1 ? fmt::format(" (and likewise in {})", counted(count - 1, "other partition"))
                     : "";
  }
};

} // namespace

std::string note_on(const Backlog& backlog) {
  if (backlog.is_past_end()) {
    return "past the end";
  }
  std::vector<std::string_view> notes;
  if (backlog.is_before_start()) {
    notes.emplace_back("before the start");
  }
  if (backlog.is_held_back()) {
    notes.emplace_back("open transaction");
  }
  if (backlog.is_upper_bound()) {
    notes.emplace_back("upper bound");
  }
  return fmt::format("{}", fmt::join(notes, ", "));
}

Status check_not_past_end(const std::string& group, std::span<const Backlog> backlog) {
  const Cases past(backlog, &Backlog::is_past_end);
  if (past.first == nullptr) {
    return {};
  }
  return failure("offset {} of group '{}' is past the end of {}, which is {}{}, so new records "
                 "may be skipped; reset-offsets moves it back",
                 past.first->committed, group, past.first->partition, past.first->end,
                 past.others());
}

std::vector<std::string> explain_lag(const std::string& group, std::span<const Backlog> backlog) {
  std::vector<std::string> sentences;
  if (const Status within = check_not_past_end(group, backlog); !within) {
    sentences.push_back(within.error().message);
  }
  if (const Cases early(backlog, &Backlog::is_before_start); early.first != nullptr) {
    sentences.push_back(fmt::format("offset {} of group '{}' is before the start of {}, which is "
                                    "{}{}; any records between were deleted unread",
                                    early.first->committed, group, early.first->partition,
                                    early.first->position, early.others()));
  }
  if (const Cases open(backlog, &Backlog::is_held_back); open.first != nullptr) {
    sentences.push_back(fmt::format(
        "an open transaction holds back {} of {}{}, which the lag of group '{}' leaves out",
        counted(open.first->held_back, "offset"), open.first->partition, open.others(), group));
  }
  if (const Cases rough(backlog, &Backlog::is_upper_bound); rough.first != nullptr) {
    sentences.push_back(fmt::format("the lag of group '{}' is an upper bound in {}{}: {}", group,
                                    rough.first->partition, rough.others(),
                                    rough.first->read_failure
                                        ? rough.first->read_failure->message
                                        : "the backlog is too large to read through, so markers "
                                          "and aborted records may be counted"));
  }
  return sentences;
}

void write_lag_notes(JsonWriter& json, std::span<const Backlog> backlog) {
  constexpr std::pair<std::string_view, bool (Backlog::*)() const> notes[] = {
      {"past_end", &Backlog::is_past_end},
      {"before_start", &Backlog::is_before_start},
      {"open_transaction", &Backlog::is_held_back},
      {"lag_is_upper_bound", &Backlog::is_upper_bound}};
  for (const auto& [key, applies] : notes) {
    if (std::ranges::any_of(backlog, applies)) {
      json.key(key).boolean(true);
    }
  }
}

void count_records(client::LagCounter& counter, const std::string& group,
                   std::vector<client::PartitionLag>& rows, const Arguments& arguments,
                   Output& output) {
  if (arguments.has("offset-lag") && !arguments.has("json")) {
    return;
  }
  for (const std::string& sentence : explain_lag(group, client::count_lag(counter, rows))) {
    output.notice(sentence);
  }
}

} // namespace beck::cmd::groups
