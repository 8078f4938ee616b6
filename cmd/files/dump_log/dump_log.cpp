#include "cmd/cli/arguments.h"
#include "cmd/cli/decode_flags.h"
#include "cmd/cli/failures.h"
#include "cmd/cli/registry_flags.h"
#include "cmd/cli/search_flags.h"
#include "cmd/files/dump_log/dump.h"
#include "cmd/subcommands.h"
#include "inspect/file_name.h"
#include "storage/file_names.h"

#include <algorithm>
#include <filesystem>

namespace beck::cmd {
namespace dump_log {
namespace {

using inspect::FileKind;

bool is_class_name(std::string_view word) {
  return word.starts_with("org.") || word.ends_with("Decoder");
}

constexpr Flag input_flags[] = {
    {.name = "files",
     .value = "FILE,...",
     .help = "The log segments, indexes, snapshots or partition directories to dump. They can also "
             "be given as arguments."},
    {.name = "from-offset",
     .value = "N",
     .help = "Start at offset N. The default is the first offset in the files."},
    {.name = "to-offset",
     .value = "N",
     .help = "Stop after offset N. The default is the last offset in the files."},
    {.name = "max-bytes",
     .value = "N",
     .help =
         "Read only the batches in the first N bytes of a log segment. The default is no limit."},
};

constexpr Flag output_flags[] = {
    {.name = "print-data-log",
     .help = "Print each record with its key and value. By default only batches are printed."},
    {.name = "deep-iteration",
     .help = "Print a line for each record, without its key and value, as well as for each batch."},
    {.name = "skip-record-metadata",
     .help = "Leave out each record's offset, timestamp and sizes."},
    {.name = "summary",
     .help = "Print only totals for each partition: records, batch sizes, codecs and their "
             "compression ratio, time span and producers."},
    json_flag,
};

constexpr Flag decoder_flags[] = {
    {.name = "key-decoder-class",
     .value = "CLASS",
     .help = "Print each record, and decode its key with StringDecoder (the default), "
             "IntegerDecoder, LongDecoder or DefaultDecoder (the bytes as they are).",
     .takes_if = is_class_name},
    {.name = "value-decoder-class",
     .value = "CLASS",
     .help = "Print each record, and decode its value with StringDecoder (the default), "
             "IntegerDecoder, LongDecoder or DefaultDecoder (the bytes as they are).",
     .takes_if = is_class_name},
    {.name = "offsets-decoder", .help = "Decode the records as those of __consumer_offsets."},
    {.name = "cluster-metadata-decoder",
     .help = "Decode the records as those of __cluster_metadata, the KRaft metadata log."},
    {.name = "transaction-log-decoder",
     .help = "Decode the records as those of __transaction_state."},
    {.name = "share-group-state-decoder",
     .help = "Decode the records as those of __share_group_state."},
};

constexpr Flag schema_source_flags[] = {
    {.name = "data-dir",
     .value = "DIR",
     .help = "Read schemas from the topic _schemas in this data directory (log.dirs). The default "
             "is the "
             "directory that holds the partition.",
     .repeats = true},
    {.name = "command-property",
     .letter = 'X',
     .value = "KEY=VALUE",
     .help = "Set one setting for reaching --registry, such as basic.auth.user.info=USER:PASSWORD.",
     .repeats = true},
};

constexpr Flag index_flags[] = {
    {.name = "verify-index-only",
     .help = "Check each index against its log segment, without printing the index's entries."},
    {.name = "index-sanity-check",
     .help = "Check only each index's size and the order of its entries."},
};

constexpr Flag unsupported_flags[] = {
    {.name = "max-message-size",
     .value = "N",
     .help = "Accepted and ignored: an index is checked whatever the size of its batches."},
    {.name = "remote-log-metadata-decoder",
     .help = "Not supported, because beck has no tiered storage."},
};

Result<Decoder> decoder_for(const Arguments& arguments, std::string_view flag) {
  constexpr std::pair<std::string_view, Decoder> classes[] = {
      {"StringDecoder", Decoder::text},
      {"DefaultDecoder", Decoder::bytes},
      {"IntegerDecoder", Decoder::int32},
      {"LongDecoder", Decoder::int64},
  };
  const std::string given = arguments.value(flag).value_or("");
  if (given.empty()) {
    return Decoder::text;
  }
  for (const auto& [name, decoder] : classes) {
    if (given == name || given == fmt::format("org.apache.kafka.tools.api.{}", name)) {
      return decoder;
    }
  }
  return usage_error("--{}: beck cannot load the Java class '{}'; it knows Kafka's StringDecoder, "
                     "IntegerDecoder, LongDecoder and DefaultDecoder",
                     flag, given);
}

Status read_range(const Arguments& arguments, Options& options) {
  BECK_ASSIGN(const auto first, arguments.number<int64_t>("from-offset", 0));
  BECK_ASSIGN(const auto last, arguments.number<int64_t>("to-offset", 0));
  options.first_offset = Offset(first.value_or(INT64_MIN));
  options.last_offset = Offset(last.value_or(INT64_MAX));
  if (options.first_offset > options.last_offset) {
    return usage_error("--from-offset {} is after --to-offset {}", *first, *last);
  }
  return {};
}

Result<Options> read_options(const Arguments& arguments) {
  if (arguments.has("remote-log-metadata-decoder")) {
    return failure("--remote-log-metadata-decoder is not supported; --print-data-log --json shows "
                   "the records' bytes");
  }
  BECK_TRY(arguments.excludes(
      "summary", {"deep-iteration", "print-data-log", "key-decoder-class", "value-decoder-class",
                  "offsets-decoder", "transaction-log-decoder", "cluster-metadata-decoder",
                  "share-group-state-decoder", "verify-index-only", "index-sanity-check", "decode",
                  "registry", "key-format", "value-format", "key", "header", "grep", "where"}));
  BECK_TRY(arguments.excludes("key-format", {"key-decoder-class"}));
  BECK_TRY(arguments.excludes("value-format", {"value-decoder-class"}));
  BECK_TRY(arguments.excludes("registry", {"data-dir"}));
  Options options;
  options.is_summary = arguments.has("summary");
  BECK_TRY(read_range(arguments, options));
  if (arguments.has("offsets-decoder")) {
    options.internal_topic = InternalTopic::offsets;
  } else if (arguments.has("transaction-log-decoder")) {
    options.internal_topic = InternalTopic::transactions;
  } else if (arguments.has("share-group-state-decoder")) {
    options.internal_topic = InternalTopic::share_state;
  } else if (arguments.has("cluster-metadata-decoder")) {
    options.internal_topic = InternalTopic::metadata;
  }
  options.json = arguments.has("json");
  options.shows_contents =
      options.internal_topic != InternalTopic::none || has_search_terms(arguments) ||
      arguments.has_any({"print-data-log", "key-decoder-class", "value-decoder-class", "decode",
                         "registry", "key-format", "value-format"});
  options.shows_records = options.shows_contents || arguments.has("deep-iteration");
  options.shows_record_metadata = !arguments.has("skip-record-metadata");
  options.shows_index_entries = !arguments.has("verify-index-only");
  options.checks_index_shape_only = arguments.has("index-sanity-check");
  BECK_ASSIGN(options.key_decoder, decoder_for(arguments, "key-decoder-class"));
  BECK_ASSIGN(options.value_decoder, decoder_for(arguments, "value-decoder-class"));
  BECK_ASSIGN(options.max_bytes, arguments.number<int64_t>("max-bytes", 0));
  BECK_TRY(arguments.number<int32_t>("max-message-size", 0));
  return options;
}

/// Without doubled or trailing slashes, as Java prints a path.
std::string tidy(std::string_view path) {
  std::string tidied;
  for (const char character : path) {
    if (character != '/' || !tidied.ends_with('/')) {
      tidied += character;
    }
  }
  if (tidied.size() > 1 && tidied.ends_with('/')) {
    tidied.pop_back();
  }
  return tidied;
}

/// Leaves out the files of segments that lie outside the range of offsets.
void keep_in_range(std::vector<std::string>& paths, const Options& options) {
  const auto base_of = [](const std::string& path) {
    const auto name = inspect::FileName::parse(path);
    return name ? name->offset : Offset();
  };
  Offset first_base(INT64_MIN);
  for (const std::string& path : paths) {
    first_base = base_of(path) <= options.first_offset ? base_of(path) : first_base;
  }
  std::erase_if(paths, [&](const std::string& path) {
    return base_of(path).is_set() &&
           (base_of(path) < first_base || base_of(path) > options.last_offset);
  });
}

/// A directory stands for its logs, or for its indexes when those are to be checked.
Result<std::vector<std::string>> expand(const std::string& path, const Options& options) {
  const auto status = local_file_system().status(path);
  if (!status || !status->is_directory) {
    return std::vector{tidy(path)};
  }
  const bool wants_indexes = options.checks_index_shape_only || !options.shows_index_entries;
  BECK_ASSIGN(const auto entries, local_file_system().list(path));
  std::vector<std::string> paths;
  for (const DirectoryEntry& entry : entries) {
    const FileKind kind = inspect::kind_of(entry.name);
    const bool is_index = kind == FileKind::offset_index || kind == FileKind::time_index;
    if (wants_indexes ? is_index : kind == FileKind::log) {
      paths.push_back(tidy(path + '/' + entry.name));
    }
  }
  if (paths.empty()) {
    return failure("{} holds no {} file; name a partition's directory, such as orders-0", path,
                   wants_indexes ? "index" : ".log");
  }
  keep_in_range(paths, options);
  return paths;
}

Result<std::vector<std::string>> files_to_dump(const Arguments& arguments, const Options& options) {
  std::vector<std::string> named = split_list(arguments.value("files").value_or(""));
  named.insert(named.end(), arguments.operands().begin(), arguments.operands().end());
  std::erase(named, "");
  if (named.empty()) {
    return usage_error("name the files to dump, as arguments or with --files");
  }
  std::vector<std::string> paths;
  for (const std::string& name : named) {
    BECK_ASSIGN(const auto found, expand(name, options));
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

std::string partition_directory_of(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal().parent_path();
}

Result<registry::RegistryClient> schemas_for(const Arguments& arguments,
                                             const std::vector<std::string>& paths) {
  std::vector<std::string> directories = arguments.values("data-dir");
  for (const std::string& path : arguments.has("data-dir") ? std::vector<std::string>() : paths) {
    if (const std::string directory = parent_of(partition_directory_of(path));
        std::ranges::count(directories, directory) == 0) {
      directories.push_back(directory);
    }
  }
  return registry_for_files(arguments, std::move(directories));
}

/// Null if nothing is to be decoded.
Result<std::unique_ptr<pipeline::RecordDecoder>>
record_decoder_for(const Arguments& arguments, const Options& options,
                   const std::vector<std::string>& paths) {
  const auto shows = [&](std::string_view decoder_flag) {
    return options.shows_contents && options.internal_topic == InternalTopic::none &&
           !arguments.has(decoder_flag);
  };
  BECK_ASSIGN(auto decoding,
              decode_options_from(
                  arguments, {.shows = {shows("key-decoder-class"), shows("value-decoder-class")},
                              .is_json = options.json,
                              .is_terminal = Output::is_terminal()}));
  if (!decoding) {
    return nullptr;
  }
  BECK_ASSIGN(auto schemas, schemas_for(arguments, paths));
  return std::make_unique<pipeline::RecordDecoder>(*std::move(decoding), std::move(schemas));
}

Status dump_file(Dump& dump) {
  if (dump.summary != nullptr) {
    const FileKind kind = inspect::kind_of(dump.path);
    const bool has_batches = kind == FileKind::log || kind == FileKind::metadata_snapshot ||
                             kind == FileKind::bootstrap_snapshot;
    return has_batches ? dump_batches(dump) : failure("{} holds no batches to sum up", dump.path);
  }
  if (!dump.options.json) {
    dump.output.line("Dumping {}", dump.path);
  }
  switch (inspect::kind_of(dump.path)) {
  case FileKind::log:
  case FileKind::metadata_snapshot:
  case FileKind::bootstrap_snapshot:
    return dump_batches(dump);
  case FileKind::offset_index:
    return dump_offset_index(dump);
  case FileKind::time_index:
    return dump_time_index(dump);
  case FileKind::transaction_index:
    return dump_transaction_index(dump);
  case FileKind::producer_snapshot:
    return dump_producer_snapshot(dump);
  case FileKind::other:
    break;
  }
  BECK_TRY(local_file_system().status(dump.path));
  dump.output.notice(fmt::format("skipping {}, which is no log, index or snapshot", dump.path));
  return {};
}

Status run(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const Options options, read_options(arguments));
  BECK_ASSIGN(const auto paths, files_to_dump(arguments, options));
  BECK_ASSIGN(const auto decoder, record_decoder_for(arguments, options, paths));
  BECK_ASSIGN(const Search search, Search::from(arguments, schemas_for(arguments, paths)));
  Failures failures(output);
  // The segments of one partition share a summary, and a snapshot has its own.
  std::map<std::string, inspect::LogSummary> summaries;
  for (const std::string& path : paths) {
    Dump dump{.options = options,
              .output = output,
              .path = path,
              .decoder = decoder.get(),
              .selector = search.selector()};
    dump.partition = storage::parse_partition_directory(file_name_of(partition_directory_of(path)))
                         .value_or(TopicPartition{std::string(file_name_of(path)), 0});
    if (options.is_summary) {
      dump.summary = &summaries[inspect::kind_of(path) == FileKind::log ? parent_of(path) : path];
    }
    const Status dumped = dump_file(dump);
    BECK_TRY(output.status());
    for (const std::string& fault : dump.faults) {
      failures.add(failure("{}: {}", path, fault));
    }
    failures.check(dumped);
  }
  for (const auto& [name, summary] : summaries) {
    if (summary.total.batches > 0 || failures.status()) {
      print_summary(name, summary, options.json, output);
    }
  }
  return with_decoding_faults(search.conclude(failures.status(), output), decoder.get());
}

} // namespace
} // namespace dump_log

Subcommand dump_log_subcommand() {
  using namespace dump_log;
  return {
      .name = "dump-log",
      .script = "kafka-dump-log",
      .summary = "Print and check log segments, indexes and snapshots.",
      .usage = {"FILE... [--print-data-log]",
                "PARTITION_DIRECTORY [--from-offset N] [--to-offset N] [--summary]",
                "PARTITION_DIRECTORY --verify-index-only"},
      .examples = {{"Print the records in a partition's files.",
                    "beck dump-log orders-0/ --print-data-log"},
                   {"Print Avro or Protobuf from a stopped broker's disk.",
                    "beck dump-log data/orders-0/ --decode"},
                   {"Check a partition's indexes.", "beck dump-log orders-0/ --verify-index-only"}},
      .flag_groups = {{"What to read", input_flags},
                      search_group(),
                      {"Output", output_flags},
                      decoding_group(),
                      {decoding_group().heading, schema_source_flags},
                      {"Decoding records", decoder_flags},
                      {"Checking indexes", index_flags},
                      old_spellings_group(unsupported_flags)},
      .max_operands = any_number,
      .run = dump_log::run};
}

} // namespace beck::cmd
