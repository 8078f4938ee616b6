#pragma once

#include "base/result.h"

#include <array>
#include <span>

namespace beck::config {

/// The numbers are those that DescribeConfigs reports.
enum class Type : uint8_t {
  boolean = 1,
  string = 2,
  int32 = 3,
  int16 = 4,
  int64 = 5,
  real = 6,
  list = 7,
  class_name = 8,
  password = 9,
};

enum class Support : uint8_t {
  honoured,
  /// Kafka has it, and beck has nothing for it to change. Setting it earns a warning.
  inert,
  /// It promises something that beck cannot give, so only its default is accepted.
  refused,
};

/// The name of a setting, with the type that its value is read as. broker_keys.h and topic_keys.h
/// have them.
template <class Value> struct Key {
  std::string_view name;
};
using FlagKey = Key<bool>;
using NumberKey = Key<int64_t>;
using TextKey = Key<std::string>;

/// One row of the table of settings. Names, types, defaults and ranges are Kafka's.
struct Setting {
  std::string_view name;
  Type type = Type::string;
  /// Null when there is none.
  const char* default_value = nullptr;
  std::string_view summary;
  Support support = Support::honoured;
  int64_t min = INT64_MIN;
  int64_t max = INT64_MAX;
  /// The values allowed for a string or a list's items, separated by commas.
  std::string_view choices;
  /// Whether `beck configs` can change it while the broker runs.
  bool is_dynamic = false;
  /// Left out of descriptions unless it is set.
  bool is_hidden = false;
  /// The broker setting that supplies this topic setting's default.
  std::string_view inherits;

  template <class T> constexpr Setting with(T Setting::* member, T value) const {
    Setting changed = *this;
    changed.*member = value;
    return changed;
  }

  constexpr Setting at_least(int64_t least) const { return with(&Setting::min, least); }
  constexpr Setting within(int64_t least, int64_t most) const {
    return at_least(least).with(&Setting::max, most);
  }
  constexpr Setting one_of(std::string_view all) const { return with(&Setting::choices, all); }
  constexpr Setting dynamic() const { return with(&Setting::is_dynamic, true); }
  constexpr Setting hidden() const { return with(&Setting::is_hidden, true); }
  constexpr Setting from(std::string_view parent) const { return with(&Setting::inherits, parent); }
  constexpr Setting inert() const { return with(&Setting::support, Support::inert); }
  constexpr Setting refused() const { return with(&Setting::support, Support::refused); }
};

/// The row of a setting that has a key. It does not compile unless the two types agree.
template <class Value>
consteval Setting row(Key<Value> key, Type type, const char* default_value,
                      std::string_view summary = {}) {
  const bool is_number = type == Type::int16 || type == Type::int32 || type == Type::int64;
  BECK_INVARIANT((std::is_same_v<Value, int64_t>) == is_number);
  BECK_INVARIANT((std::is_same_v<Value, bool>) == (type == Type::boolean));
  return {key.name, type, default_value, summary};
}

/// The table, in four parts, each sorted by name.
std::span<const Setting> topic_settings();
std::span<const Setting> honoured_broker_settings();
std::span<const Setting> security_settings();
std::span<const Setting> other_broker_settings();
/// The last three.
std::array<std::span<const Setting>, 3> broker_setting_tables();

const Setting* find_topic_setting(std::string_view name);
const Setting* find_broker_setting(std::string_view name);
/// The same, and the setting behind a name that starts with listener.name.LISTENER., and perhaps a
/// SASL mechanism after that.
const Setting* find_prefixed_setting(std::string_view name);

/// "; did you mean 'x'?" for a name that is not in the table, or nothing.
std::string suggest_topic_setting(std::string_view name);
std::string suggest_broker_setting(std::string_view name);

/// The value as Kafka prints it once parsed, or INVALID_CONFIG naming the setting and the rule.
Result<std::string> parse_value(const Setting& setting, std::string_view text);

/// parse_value(), and INVALID_CONFIG too for what a `refused` setting must not be.
Status check_value(const Setting& setting, std::string_view text);

} // namespace beck::config
