#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/decode_flags.h"
#include "cmd/cli/output.h"
#include "cmd/records/count_flags.h"
#include "pipeline/reading.h"

// The flags that consume and share-consume have in common.

namespace beck::cmd {

constexpr Flag max_messages_flag = {.name = "max-messages",
                                    .letter = 'n',
                                    .value = "COUNT",
                                    .help = "Exit after COUNT records. The default is no limit."};
constexpr Flag idle_timeout_flag = {
    .name = "timeout-ms",
    .value = "MS",
    .help =
        "Exit when no record has arrived for MS milliseconds. The default is to wait for ever."};

/// --key-separator, --format, --json and the like.
FlagGroup record_output_group();
/// --formatter, its properties and the deserializers.
FlagGroup formatter_group();
/// --property and --consumer-property.
FlagGroup old_console_spellings_group();

/// Puts --group among the settings. Unlike other settings, a group given in two places must be the
/// same in both. A group.id that comes only from a profile or $BECK_CLIENT_CONFIG is taken out for
/// a search, a count, or if the tool `skips_records` in another way.
Status merge_group(const Arguments& arguments, Properties& properties, bool skips_records = false);

/// Adds the settings that `properties` lacks: those of the name that beck runs under, and then
/// `tool_defaults`.
void add_default_settings(const Arguments& arguments, Properties tool_defaults,
                          Properties& properties);

/// From --max-messages and --timeout-ms.
Result<pipeline::StopConditions> limits_from(const Arguments& arguments);

/// Prints what scripts written for Kafka's tools look for at the end. `says_total` is for the line
/// with the count of records.
void print_summary(const Arguments& arguments, const pipeline::ReadSummary& summary,
                   bool says_total, Output& output);

/// Which records are taken, and how they are printed, counted or given to --exec.
struct RecordPresentation {
  /// Null if nothing is decoded. The formatter refers to it.
  std::unique_ptr<pipeline::RecordDecoder> decoder;
  pipeline::Formatter formatter;
  /// Nothing unless a flag chooses or counts records.
  std::optional<Search> search;
  /// Null if the records are printed. The formatter refers to it.
  std::unique_ptr<Count> count;

  client::RecordSelector* selector() const { return search ? search->selector() : nullptr; }
  /// For a reader that commits: see RecordDecoder.
  void require_registry();
  /// After a run that has ended well: prints the count, and fails if records could not be decoded.
  Status conclude(Output& output) const;
};

/// Refuses any of the output's flags beside --exec. It takes the registry's settings out of
/// `client`, the client's settings.
Result<RecordPresentation> presentation_from(const Arguments& arguments, Properties& client,
                                             bool has_many_topics);

} // namespace beck::cmd
