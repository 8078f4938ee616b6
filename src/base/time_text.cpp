#include "base/time_text.h"

#include "base/text.h"

#include <algorithm>
#include <chrono>
#include <span>

namespace beck {
namespace {

constexpr int64_t second = 1000;
constexpr int64_t minute = 60 * second;
constexpr int64_t hour = 60 * minute;
constexpr int64_t day = 24 * hour;

struct Unit {
  std::string_view name;
  int64_t milliseconds;
};

/// Reads text from the front. As with ByteReader, a failure lasts and is checked at the end.
class Cursor {
public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool succeeded() const { return at_end() && !failed_; }
  void require(bool condition) { failed_ = failed_ || !condition; }

  bool accept(std::string_view text) {
    const bool found = rest_.starts_with(text);
    rest_.remove_prefix(found ? text.size() : 0);
    return found;
  }

  /// A number of exactly so many digits.
  int field(size_t digits, int max) {
    const std::string_view text = rest_.substr(0, digits);
    rest_.remove_prefix(text.size());
    const unsigned number = parse_number<unsigned>(text).value_or(max + 1);
    require(text.size() == digits && text[0] != '+' && number <= static_cast<unsigned>(max));
    return static_cast<int>(number);
  }

  /// The thousandths in ".123456", or 0 if no fraction comes next.
  int64_t fraction() {
    if (!accept(".") && !accept(",")) {
      return 0;
    }
    std::string digits(take("0123456789"));
    digits.resize(3, '0');
    return parse_number<int64_t>(digits).value_or(0);
  }

  /// Adds up numbers with units. Those come in the given order, and seconds may have a fraction.
  void add_terms(std::span<const Unit> units, int64_t& total) {
    do {
      const std::string_view whole = take("+-0123456789");
      const std::optional<int64_t> count = parse_number<int64_t>(whole);
      const int64_t thousandths = whole.starts_with('-') ? -fraction() : fraction();
      const auto unit = std::ranges::find(units, take("wdhms"), &Unit::name);
      int64_t term = 0;
      require(count && unit != units.end() && (thousandths == 0 || unit->milliseconds == second) &&
              !__builtin_mul_overflow(*count, unit->milliseconds, &term) &&
              !__builtin_add_overflow(total, term, &total) &&
              !__builtin_add_overflow(total, thousandths, &total));
      units = {failed_ ? units.end() : unit + 1, units.end()};
    } while (!units.empty() && !at_end());
  }

  bool is_at(char character) const { return rest_.starts_with(character); }

private:
  std::string_view take(std::string_view characters) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  bool failed_ = false;
};

constexpr Unit all_units[] = {{"w", 7 * day}, {"d", day},    {"h", hour},
                              {"m", minute},  {"s", second}, {"ms", 1}};
constexpr auto iso_date_units = std::span(all_units).subspan(1, 1);
constexpr auto iso_time_units = std::span(all_units).subspan(2, 3);

int64_t read_time_of_day(Cursor& in) {
  int64_t time = in.field(2, 23) * hour;
  in.require(in.accept(":"));
  time += in.field(2, 59) * minute;
  if (in.accept(":")) {
    time += in.field(2, 59) * second;
    time += in.fraction();
  }
  return time;
}

int64_t read_zone_offset(Cursor& in) {
  if (in.at_end() || in.accept("Z")) {
    return 0;
  }
  const bool is_behind = in.accept("-");
  in.require(is_behind || in.accept("+"));
  int64_t offset = in.field(2, 23) * hour;
  if (in.accept(":") || !in.at_end()) {
    offset += in.field(2, 59) * minute;
  }
  return is_behind ? -offset : offset;
}

} // namespace

std::optional<int64_t> parse_iso_duration(std::string_view text) {
  const std::string lowered = to_lower(text);
  Cursor in(lowered);
  const bool is_negative = !in.accept("+") && in.accept("-");
  in.require(in.accept("p"));
  int64_t total = 0;
  if (!in.is_at('t')) {
    in.add_terms(iso_date_units, total);
  }
  if (in.accept("t")) {
    in.add_terms(iso_time_units, total);
  }
  if (!in.succeeded() || total == INT64_MIN) {
    return std::nullopt;
  }
  return is_negative ? -total : total;
}

std::optional<int64_t> parse_duration(std::string_view text) {
  Cursor in(text);
  int64_t total = 0;
  in.require(text.find_first_of("+-") == std::string_view::npos);
  in.add_terms(all_units, total);
  return in.succeeded() ? total : parse_iso_duration(text);
}

std::optional<int64_t> parse_iso_time(std::string_view text) {
  Cursor in(text);
  const std::chrono::year year(in.field(4, 9999));
  in.require(in.accept("-"));
  const int month = in.field(2, 12);
  in.require(in.accept("-"));
  const std::chrono::year_month_day date = year / month / in.field(2, 31);
  int64_t time = 0;
  if (in.accept("T") || in.accept(" ")) {
    time = read_time_of_day(in);
    time -= read_zone_offset(in);
  }
  if (!in.succeeded() || !date.ok()) {
    return std::nullopt;
  }
  return std::chrono::sys_days(date).time_since_epoch().count() * day + time;
}

std::optional<int64_t> parse_time(std::string_view text, int64_t now_ms) {
  if (const auto age = parse_duration(text); age && *age >= 0) {
    return std::max<int64_t>(0, now_ms - *age);
  }
  if (const auto time = parse_iso_time(text)) {
    return std::max<int64_t>(0, *time);
  }
  const auto number = parse_number<int64_t>(text);
  return number >= 0 ? number : std::nullopt;
}

} // namespace beck
