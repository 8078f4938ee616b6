#include "client/admin/topic_alternatives.h"

#include "base/text.h"
#include "protocol/topic_name.h"

#include <algorithm>

namespace beck::client {
namespace {

std::vector<std::string> split_alternatives(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool is_escaped = false;
  bool is_in_class = false;
  for (const char next : text) {
    const bool is_syntax = !is_escaped && !is_in_class;
    if (is_syntax && depth == 0 && (next == ',' || next == '|')) {
      items.emplace_back();
      continue;
    }
    if (next != ' ') {
      items.back() += next;
    }
    if (is_syntax) {
      depth += (next == '(' || next == '{' ? 1 : 0) - (next == ')' || next == '}' ? 1 : 0);
    }
    is_in_class = is_escaped ? is_in_class : next == '[' || (is_in_class && next != ']');
    is_escaped = !is_escaped && next == '\\';
  }
  return items;
}

} // namespace

TopicAlternatives TopicAlternatives::of(std::string_view text,
                                        const Callback<bool(const std::string&)>& is_name) {
  constexpr std::string_view padding = "\"' ";
  text = trim(text);
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  text = text.substr(0, text.find_last_not_of(padding) + 1);
  TopicAlternatives parted;
  for (const std::string& item : split_alternatives(text)) {
    if (is_name(item)) {
      parted.names.insert(item);
    } else if (!item.empty()) {
      parted.pattern += (parted.pattern.empty() ? "" : "|") + item;
    }
  }
  return parted;
}

bool reads_as_name(std::string_view text) {
  return protocol::check_topic_name(text) && !text.starts_with('.') && !text.ends_with('.');
}

} // namespace beck::client
