#pragma once

#include <cstdint>
#include <string>

namespace beck::metrics {

/// `name="value"`, for any bytes. Different values give different labels, or their series would
/// collide.
std::string label(std::string_view name, std::string_view value);

/// One metric in Prometheus's text format, which wants all of its samples together.
class Family {
public:
  /// `name` is a literal.
  static Family gauge(std::string_view name, std::string_view help) {
    return {name, "gauge", help};
  }
  static Family counter(std::string_view name, std::string_view help) {
    return {name, "counter", help};
  }
  static Family histogram(std::string_view name, std::string_view help) {
    return {name, "histogram", help};
  }

  /// `labels` come from label(), with commas between. A histogram's samples have a suffix.
  Family& add(int64_t value, std::string_view labels = {}, std::string_view suffix = {});
  Family& add_seconds(int64_t microseconds, std::string_view labels = {},
                      std::string_view suffix = {});

  const std::string& text() const { return text_; }

private:
  Family(std::string_view name, std::string_view type, std::string_view help);

  Family& add_text(std::string_view value, std::string_view labels, std::string_view suffix);

  std::string_view name_;
  std::string text_;
};

/// A whole gauge or counter with no labels.
std::string gauge_text(std::string_view name, std::string_view help, int64_t value);
std::string counter_text(std::string_view name, std::string_view help, int64_t value);

/// "0.00025" for 250.
std::string seconds_text(int64_t microseconds);

} // namespace beck::metrics
