#include "cmd/records/count_flags.h"

#include "base/terminal_text.h"

#include <algorithm>
#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr Flag count_flags[] = {
    {.name = "count", .help = "Print only the number of records. It implies --exit-at-end."},
    {.name = "count-by",
     .value = "PATH",
     .help =
         "Print how many records have each value of a field, such as .state, the commonest first. "
         "PATH may also be key, topic, partition or header:NAME. It implies --exit-at-end.",
     .choices = "key,topic,partition,header:"},
};

/// A string without its quotes, unless it could then be taken for something else.
std::string label_of(const std::string& json) {
  if (json.empty()) {
    return "<none>";
  }
  const std::string_view inner = std::string_view(json).substr(1, json.size() - 2);
  const bool is_bare = json.starts_with('"') && !inner.empty() && trim(inner) == inner &&
                       inner != "<none>" && inner.find('\\') == std::string_view::npos &&
                       !JsonDocument().parse(inner);
  return is_bare ? std::string(inner) : json;
}

} // namespace

FlagGroup count_group() {
  return {search_group().heading, count_flags};
}

bool is_counting(const Arguments& arguments) {
  return arguments.has_any({"count", "count-by"});
}

Result<std::unique_ptr<Count>> Count::from(const Arguments& arguments, const Search& search) {
  BECK_TRY(arguments.at_most_one_of({"count", "count-by", "exec", "format", "show-producer"}));
  auto count = std::make_unique<Count>();
  count->is_json_ = arguments.has("json");
  if (const auto field = arguments.value("count-by")) {
    auto counts = pipeline::RecordCounts::by(*field, search.decoder());
    if (!counts) {
      return usage_error("--count-by '{}': {}", *field, counts.error().message);
    }
    count->by_field_.emplace(*std::move(counts));
  }
  return count;
}

pipeline::Formatter Count::formatter() {
  return [this](const client::ConsumedRecord& record, std::string&) {
    ++total_;
    return by_field_ ? by_field_->add(record) : Status();
  };
}

void Count::print_bars(Output& output, const std::vector<pipeline::RecordCounts::Row>& rows) const {
  constexpr std::string_view eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  constexpr size_t percent_width = 6;
  constexpr size_t gaps = 6;
  constexpr size_t longest_bar = 60;
  std::vector<std::string> labels;
  size_t label_width = 0;
  for (const auto& row : rows) {
    labels.push_back(harmless(label_of(row.value)));
    label_width = std::max(label_width, display_width(labels.back()));
  }
  const size_t count_width = fmt::formatted_size("{}", rows.front().count);
  const size_t room =
      std::max(window_columns(STDOUT_FILENO), 2 * (count_width + percent_width + gaps)) -
      count_width - percent_width - gaps;
  label_width = std::min(label_width, room * 2 / 3);
  const auto bar_width = static_cast<double>(std::min(room - label_width, longest_bar));
  for (size_t index = 0; index < rows.size(); ++index) {
    const auto count = static_cast<double>(rows[index].count);
    const auto length = std::max<size_t>(
        static_cast<size_t>(8 * bar_width * count / static_cast<double>(rows.front().count)), 1);
    const std::string label = shortened(labels[index], label_width);
    output.print("{}{:{}}  {:>{}}  {:5.1f}%  ", label, "", label_width - display_width(label),
                 rows[index].count, count_width, 100 * count / static_cast<double>(total_));
    for (size_t left = length / 8; left > 0; --left) {
      output.write("█");
    }
    output.line("{}", eighths[length % 8]);
  }
}

void Count::print(Output& output) const {
  if (!by_field_) {
    is_json_ ? output.json_line([&](JsonWriter& json) { json.key("count").number(total_); })
             : output.line("{}", total_);
    return;
  }
  const std::vector<pipeline::RecordCounts::Row> rows = by_field_->rows();
  if (!is_json_ && !rows.empty() && Output::is_terminal()) {
    print_bars(output, rows);
  } else {
    for (const auto& [value, count] : rows) {
      const size_t start = output.buffer().size();
      output.buffer() += !is_json_ ? fmt::format("{}\t{}", count, label_of(value))
                         : value.empty()
                             ? fmt::format(R"({{"count":{}}})", count)
                             : fmt::format(R"({{"value":{},"count":{}}})", value, count);
      if (Output::is_terminal()) {
        escape_for_terminal(output.buffer(), start, Escapes::json);
      }
      output.write("\n");
    }
  }
  if (by_field_->has_found_no_json()) {
    output.notice("--count-by could read no record's value as JSON");
  } else if (rows.size() == 1 && rows.front().value.empty()) {
    output.notice("no record has the field of --count-by");
  }
}

} // namespace beck::cmd
