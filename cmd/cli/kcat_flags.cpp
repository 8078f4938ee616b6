#include "cmd/cli/kcat_flags.h"

#include "base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <optional>

namespace beck::cmd {
namespace {

/// The command lines to which a row applies, as bits.
enum KcatScope : uint8_t {
  in_consume = 1,
  in_share_consume = 2,
  in_produce = 4,
  without_subcommand = 8,
  in_consumers = in_consume | in_share_consume,
  in_record_tools = in_consumers | in_produce,
  everywhere = in_record_tools | without_subcommand,
};

struct KcatFlag {
  uint8_t scope;
  char letter;
  /// The value that the row is for, or empty for any value. A # at its end stands for a number.
  std::string_view value;
  /// Follows "for kcat's -X, ". A # stands for the number in the value.
  std::string_view advice;
};

/// The first row that applies gives the advice.
// clang-format off
constexpr KcatFlag kcat_flags[] = {
    // Modes.
    {in_consumers, 'C', "", "leave it out: this subcommand always consumes"},
    {everywhere, 'C', "", "use 'beck consume TOPIC'"},
    {in_produce, 'P', "", "leave it out: this subcommand always produces"},
    {everywhere, 'P', "", "use 'beck produce TOPIC'"},
    {everywhere, 'L', "", "use 'beck topics describe' and 'beck cluster list-endpoints'"},
    {everywhere, 'Q', "", "use 'beck get-offsets TOPIC --time TIME'"},
    {in_consumers, 'G', "", "use --group GROUP"},
    {everywhere, 'G', "", "use 'beck consume TOPIC --group GROUP'"},
    {everywhere, 'M', "", "use 'beck serve --ephemeral --nodes COUNT'"},
    {everywhere, 'V', "", "use --version"},

    // Flags for every mode.
    {in_record_tools, 't', "", "use --topic TOPIC, or give the topic as an argument"},
    {without_subcommand, 't', "", "use 'beck consume TOPIC' or 'beck produce TOPIC'"},
    {in_record_tools, 'F', "", "use --command-config FILE"},
    {in_record_tools, 'J', "", "use --json"},
    {in_consumers, 'c', "#", "use --max-messages #"},
    {in_consumers, 'c', "", "use --max-messages COUNT"},
    {in_produce, 'c', "", "pipe the input through head"},
    {in_consumers, 'D', "", "end a --format with the delimiter, as in --format '%s;'"},
    {in_produce, 'D', "", "use --delimiter TEXT"},
    {in_consumers, 'm', "", "use --command-property default.api.timeout.ms=MS"},
    {in_produce, 'm', "", "use --max-block-ms MS"},
    {in_consume | in_produce, 'q', "", "use --no-progress"},
    {in_share_consume, 'q', "", "leave it out: only records go to standard output"},
    {in_record_tools, 'd', "", "there is no equivalent: beck's client has no debug log"},
    {in_record_tools, 'v', "", "there is no equivalent: beck's client has no debug log"},
    {in_record_tools, 'E', "", "leave it out: beck retries after errors that may pass"},

    // Flags for consuming.
    {in_consumers, 'o', "beginning", "use --from-beginning"},
    {in_consume, 'o', "end", "use --tail 0, or nothing: without --exit-at-end, the end is the default"},
    {in_consume, 'o', "stored", "use --group GROUP"},
    {in_consume, 'o', "-#", "use --tail #"},
    {in_consume, 'o', "#", "use --offset #"},
    {in_consume, 'o', "s@#", "use --since #"},
    {in_consume, 'o', "e@#", "use --until #"},
    {in_consume, 'o', "", "use --from-beginning, --tail COUNT, --offset OFFSET, --since TIME or --until TIME"},
    {in_share_consume, 'o', "", "move the group's start with 'beck share-groups reset-offsets'"},
    {in_share_consume, 'p', "", "use 'beck consume TOPIC --partition NUMBER': a share group reads every partition"},
    {in_consumers, 'O', "", R"(use --format '%o %s\n')"},
    {in_consumers, 's', "", "use --decode for Avro, or --key-format FORMAT and --value-format FORMAT"},
    {in_record_tools, 'r', "", "use --registry URL"},
    {in_consumers, 'Z', "", "use --formatter-property null.literal=NULL"},
    {in_record_tools, 'u', "", "leave it out: beck passes records on as they arrive"},
    {in_produce, 'e', "", "leave it out: produce exits at the end of its input"},
    {in_produce, 'o', "", "use 'beck consume': only a consumer starts at an offset"},
    {in_produce, 'O', "", "use 'beck consume': produce prints no offsets"},
    {in_produce, 'f', "", "use 'beck consume TOPIC --format FORMAT': produce prints no records"},
    {in_produce, 's', "", "use --value-schema SCHEMA or --value-format FORMAT"},

    // Flags for producing.
    {in_produce, 'k', "", "start each line with the key, and use --key-separator TEXT"},
    {in_produce, 'l', "", "redirect the file to standard input, as in 'beck produce TOPIC <FILE'"},
    {in_produce, 'T', "", "pipe the input through tee"},
    {in_consumers, 'k', "", "use 'beck produce'; to print keys, use --key-separator TEXT"},
    {in_consumers, 'H', "", R"(use 'beck produce'; to print headers, use --format '%h %s\n')"},
    {in_consumers, 'z', "", "leave it out: a consumer decompresses every codec"},
    {in_consumers, 'l', "", "use 'beck produce TOPIC <FILE'"},
    {in_consumers, 'T', "", "pipe the output through tee"},
};
// clang-format on

uint8_t kcat_scope_of(std::string_view subcommand) {
  if (subcommand == "consume") {
    return in_consume;
  }
  if (subcommand == "share-consume") {
    return in_share_consume;
  }
  if (subcommand == "produce") {
    return in_produce;
  }
  return 0;
}

/// Nothing if the row is for another value.
std::optional<std::string> advice_of(const KcatFlag& row, std::string_view value) {
  std::string advice(row.advice);
  if (row.value.ends_with('#')) {
    const std::string_view prefix = row.value.substr(0, row.value.size() - 1);
    if (!value.starts_with(prefix) || !parse_number<uint64_t>(value.substr(prefix.size()))) {
      return std::nullopt;
    }
    advice.replace(advice.find('#'), 1, value.substr(prefix.size()));
  } else if (!row.value.empty() && row.value != value) {
    return std::nullopt;
  }
  return row.value.empty() ? fmt::format("for kcat's -{}, {}", row.letter, advice)
                           : fmt::format("for kcat's -{} {}, {}", row.letter, value, advice);
}

} // namespace

std::string advice_on_kcat_flag(std::string_view subcommand, char letter, std::string_view value) {
  for (const KcatFlag& row : kcat_flags) {
    if ((row.scope & kcat_scope_of(subcommand)) != 0 && row.letter == letter) {
      if (const auto advice = advice_of(row, value)) {
        return *advice;
      }
    }
  }
  return "";
}

std::string advice_on_kcat_mode(std::span<const std::string> words) {
  for (const KcatFlag& row : kcat_flags) {
    const auto is_flag = [&](const std::string& word) {
      return word.size() > 1 && word[0] == '-' && word[1] == row.letter;
    };
    if ((row.scope & without_subcommand) != 0 && std::ranges::any_of(words, is_flag)) {
      return advice_of(row, "").value_or("");
    }
  }
  return "";
}

} // namespace beck::cmd
