#include "cmd/cli/search_flags.h"

#include "base/readable.h"
#include "base/terminal_text.h"
#include "cmd/cli/decode_flags.h"
#include "cmd/cli/registry_flags.h"

#include <fmt/ranges.h>
#include <set>

namespace beck::cmd {
namespace {

constexpr Flag search_flags[] = {
    {.name = "key",
     .value = "KEY",
     .help = "Keep the records with this key, from every partition. Repeat it for any of several.",
     .repeats = true},
    {.name = "header",
     .value = "NAME[=VALUE]",
     .help = "Keep the records that have this header, with this value if one is given.",
     .repeats = true},
    {.name = "grep",
     .value = "REGEX",
     .help = "Keep the records whose value, decoded if it has a schema, contains a match of this "
             "regular expression.",
     .repeats = true},
    {.name = "where",
     .value = "TEST",
     .help = "Keep the records whose value is JSON, or has a schema, and passes a test such as "
             "'.customer.id == 42'. The operators are ==, !=, <, <=, >, >= and ~ for a regular "
             "expression.",
     .repeats = true},
};

Result<pipeline::SearchTerms> terms_from(const Arguments& arguments) {
  pipeline::SearchTerms terms{.keys = arguments.values("key")};
  for (const std::string& text : arguments.values("header")) {
    const size_t equals = text.find('=');
    terms.headers.push_back({text.substr(0, equals), equals == std::string::npos
                                                         ? std::nullopt
                                                         : std::optional(text.substr(equals + 1))});
  }
  for (const std::string& text : arguments.values("grep")) {
    auto pattern = pipeline::TextPattern::compile(text);
    if (!pattern) {
      return usage_error("--grep: {}", pattern.error().message);
    }
    terms.patterns.push_back(*std::move(pattern));
  }
  for (const std::string& text : arguments.values("where")) {
    auto test = pipeline::FieldTest::parse(text);
    if (!test) {
      return usage_error("--where '{}': {}", text, test.error().message);
    }
    terms.fields.push_back(*std::move(test));
  }
  return terms;
}

} // namespace

FlagGroup search_group() {
  return {"Finding records", search_flags};
}

bool has_search_terms(const Arguments& arguments) {
  return arguments.has_any({"key", "header", "grep", "where"});
}

std::string search_text(const Arguments& arguments) {
  std::set<std::string> terms;
  for (const Flag& flag : search_flags) {
    for (const std::string& value : arguments.values(flag.name)) {

      terms.insert(fmt::format("--{} '{}'", flag.name, harmless(value)));
    }
  }
  for (const Flag& flag : terms.empty() ? std::span<const Flag>() : search_formats_group().flags) {
    if (const auto value = arguments.value(flag.name)) {
      terms.insert(fmt::format("--{}{}{}", flag.name, value->empty() ? "" : "=", harmless(*value)));
    }
  }
  return fmt::format("{}", fmt::join(terms, " "));
}

Result<Search> Search::from(const Arguments& arguments, Result<registry::RegistryClient> registry) {
  BECK_ASSIGN(pipeline::SearchTerms terms, terms_from(arguments));
  BECK_ASSIGN(pipeline::DecodeOptions options, decode_options_for_search(arguments));
  Search search;
  search.decoder_ = std::make_unique<pipeline::RecordDecoder>(
      std::move(options), failing_only_if_asked(std::move(registry)));
  if (!terms.keys.empty()) {
    search.key_selector_ = std::make_unique<pipeline::RecordSearch>(
        pipeline::SearchTerms{.keys = terms.keys}, *search.decoder_);
  }
  if (!terms.empty()) {
    search.selector_ = std::make_unique<pipeline::RecordSearch>(std::move(terms), *search.decoder_);
  }
  return search;
}

Status Search::conclude(Status outcome, Output& output) const {
  const bool fails = decoder_->fault_count() > 0;
  if (fails) {
    output.notice(fmt::format("{} could not be decoded, and may have been missed",
                              counted(decoder_->fault_count(), "record")));
  }
  for (const std::string& doubt : selector_ ? selector_->doubts() : std::vector<std::string>()) {
    output.notice(doubt);
  }
  return outcome && fails ? silent_exit() : std::move(outcome);
}

} // namespace beck::cmd
