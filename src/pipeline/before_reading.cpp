#include "pipeline/before_reading.h"

#include "base/readable.h"
#include "base/standard_streams.h"

#include <fmt/ranges.h>

namespace beck::pipeline {
namespace {

constexpr int32_t max_retry_ms = 5'000;

} // namespace

Result<std::unique_ptr<client::Admin>> connect_before_reading(client::ClientSettings settings) {
  settings.default_api_timeout_ms = std::min(settings.default_api_timeout_ms, max_retry_ms);
  return client::Admin::connect(std::move(settings));
}

void print_skipped_by_group(const Result<client::SkippedRecords>& skipped, std::string_view group,
                            std::string_view tool) {
  // Any other failure stops the consumer too, which then reports it.
  if (!skipped &&
      (client::is_transient(skipped.code()) || skipped.code() == ErrorCode::request_timed_out)) {
    print_notice(
        fmt::format("where group '{}' has no offset it starts at the end, and how many records "
                    "that skips is not known: {}",
                    group, skipped.error().message));
  } else if (skipped && skipped->count > 0) {
    print_notice(fmt::format(
        "where group '{}' has no offset it starts at the end, skipping {}. To get them, "
        "stop it and run 'beck {} reset-offsets {} --topic {} --to-earliest "
        "--execute'",
        group, counted(skipped->count, "earlier record"), tool, group,
        fmt::join(skipped->topics, " --topic ")));
  }
}

} // namespace beck::pipeline
