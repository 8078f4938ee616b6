#include "pipeline/definition/initial_records.h"

#include "base/clock.h"
#include "pipeline/input/input.h"
#include "pipeline/produce/produce_job.h"
#include "pipeline/schemas/writer_schema.h"

#include <fcntl.h>

namespace beck::pipeline::definition {
namespace {

/// How much longer than its record a text may be, with its escapes and its fields' names.
constexpr size_t max_text_expansion = 28;

Result<ProduceOptions> produce_options(const std::string& name, const TopicDefinition& topic,
                                       const client::ProducerSettings& settings,
                                       registry::RegistryClient& registry) {
  const RecordsFile& records = *topic.records;
  ProduceOptions options{.settings = settings,
                         .file = Descriptor(::open(records.path.c_str(), O_RDONLY | O_CLOEXEC)),
                         .defaults = {.topic = name}};
  if (!options.file) {
    return failure("cannot open it: {}", describe_errno(errno));
  }
  for (const auto part : {schema::RecordPart::key, schema::RecordPart::value}) {
    const auto index = static_cast<size_t>(part);
    if (const auto& path = topic.schemas[index]) {
      WriterSchema writer{.registers = false, .topic = name, .part = part};
      BECK_ASSIGN(writer.file, SchemaFile::read(*path));
      BECK_ASSIGN(options.defaults.formats[index], writer.make_format(registry));
    }
  }
  const size_t max_bytes = settings.max_request_size * max_text_expansion;
  if (records.is_json) {
    options.splitter = make_json_splitter(max_bytes, {JsonDocument::max_depth});
    options.parser =
        make_json_parser({.nests = {topic.schemas[0].has_value(), topic.schemas[1].has_value()}});
    return options;
  }
  PluginProperties properties(
      records.key_separator
          ? Properties{{"parse.key", "true"}, {"key.separator", *records.key_separator}}
          : Properties());
  options.splitter = make_delimiter_splitter("", max_bytes);
  BECK_ASSIGN(options.parser, make_line_parser(properties, true));
  return options;
}

Result<int64_t> count_valid_records(const ProduceOptions& options, bool needs_keys) {
  net::EventLoop loop;
  Input input(loop, options.file.number(), options.is_text, *options.splitter, [] {});
  ItemConverter converter(*options.parser, options.defaults);
  int64_t count = 0;
  while (!input.has_ended()) {
    const auto item = input.next();
    if (!item && input.needs_input()) {
      loop.run_once();
    }
    if (!item || converter.is_blank(*item)) {
      continue;
    }
    Status valid = converter.convert(*item, wall_clock_ms());
    if (valid && needs_keys && !converter.record().contents.key) {
      valid = failure(
          R"(it has no key, which a compacted topic needs; give the topic a key-separator, or records-format = "json")");
    }
    if (!valid) {
      return valid.error().within(fmt::format("line {}", item->number));
    }
    ++count;
  }
  BECK_TRY(input.status());
  return count;
}

} // namespace

Result<int64_t> check_records(const std::string& name, const TopicDefinition& topic,
                              const client::ProducerSettings& settings,
                              registry::RegistryClient& registry) {
  const auto policy = topic.config.find("cleanup.policy");
  const bool is_compacted =
      policy != topic.config.end() && policy->second.value.find("compact") != std::string::npos;
  const auto options = produce_options(name, topic, settings, registry);
  auto count = options ? count_valid_records(*options, is_compacted) : options.error();
  return count ? std::move(count) : count.error().within(topic.records->path);
}

Status load_records(const std::string& name, const TopicDefinition& topic,
                    const client::ProducerSettings& settings, registry::RegistryClient& registry) {
  BECK_ASSIGN(const ProduceOptions options, produce_options(name, topic, settings, registry));
  net::EventLoop loop;
  return run_produce_job(loop, options);
}

} // namespace beck::pipeline::definition
