#include "base/local_time.h"

#include "base/time_text.h"

#include <ctime>

namespace beck {
namespace {

/// How many seconds ahead of UTC this machine's clock is when it shows what UTC's shows at
/// `utc_ms`.
int64_t local_offset_seconds(int64_t utc_ms) {
  const time_t utc = utc_ms / 1000;
  tm fields{};
  ::gmtime_r(&utc, &fields);
  fields.tm_isdst = -1;
  return utc - ::mktime(&fields);
}

} // namespace

Status check_time_is_unambiguous(std::string_view text) {
  constexpr size_t date_length = std::string_view("2025-10-18").size();
  const auto utc_ms = parse_iso_time(text);
  if (!utc_ms || text.find_first_of("Z+-", date_length) != std::string_view::npos) {
    return {};
  }
  const int64_t minutes = local_offset_seconds(*utc_ms) / 60;
  if (minutes == 0) {
    return {};
  }
  const std::string moment =
      fmt::format("{}T{}", text.substr(0, date_length),
                  text.size() > date_length ? text.substr(date_length + 1) : "00:00");
  return failure("'{0}' has no time zone, and this machine is not on UTC; write "
                 "{1}{2}{3:02}:{4:02} for local time, or {1}Z for UTC",
                 text, moment, minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                 std::abs(minutes) % 60);
}

} // namespace beck
