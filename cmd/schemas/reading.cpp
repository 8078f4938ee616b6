#include "base/terminal_text.h"
#include "cmd/cli/table.h"
#include "cmd/schemas/actions.h"
#include "pipeline/schemas/schema_text.h"

#include <algorithm>

namespace beck::cmd::schemas {
namespace {

using registry::Version;

/// Whoever may register a schema chooses its text, which must not give the terminal orders.
void print_lines(std::string_view text, Output& output) {
  for (const std::string_view line :
       split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n')) {
    const size_t start = output.buffer().size();
    output.buffer() += line;
    if (Output::is_terminal()) {
      escape_for_terminal(output.buffer(), start);
    }
    output.write("\n");
  }
}

/// Every version of one subject.
Result<std::vector<Version>> history_of(const Invocation& call) {
  const bool includes_deleted = call.arguments.has("deleted");
  BECK_ASSIGN(const auto numbers, call.registry.version_numbers(call.operand(0), includes_deleted));
  std::vector<Version> versions;
  for (const int32_t number : numbers) {
    BECK_ASSIGN(versions.emplace_back(),
                call.registry.find(call.operand(0), std::to_string(number), includes_deleted));
  }
  return versions;
}

Result<Version> version_to_show(const Invocation& call) {
  const auto id = call.arguments.value("id");
  if (id.has_value() == !call.arguments.operands().empty()) {
    return usage_error("give either a subject, as in 'beck schemas show orders-value', or --id");
  }
  if (!id) {
    return call.registry.find(call.operand(0), call.operand(1, "latest"),
                              call.arguments.has("deleted"));
  }
  const auto [number, guid] = std::pair(parse_number<int32_t>(*id), Uuid::parse_hex(*id));
  if (!number && !guid) {
    return usage_error("--id takes a number or a GUID, not '{}'", *id);
  }
  return call.registry.find(schema::SchemaId{number.value_or(0), guid.value_or(Uuid())});
}

std::string text_with_references(const Version& version) {
  std::string text = pipeline::readable_text(version.definition);
  for (const registry::SchemaReference& reference : version.definition.references) {
    text +=
        fmt::format("reference {}={}:{}\n", reference.name, reference.subject, reference.version);
  }
  return text;
}

Result<std::vector<std::string>> reasons_not_to_read(const Invocation& call, const Version& reader,
                                                     const Version& writer) {
  if (reader.definition.format != writer.definition.format) {
    return std::vector<std::string>{"they are of different types"};
  }
  BECK_ASSIGN(const auto parsed_reader, call.registry.parse(reader));
  BECK_ASSIGN(const auto parsed_writer, call.registry.parse(writer));
  return parsed_reader->reasons_not_to_read(*parsed_writer);
}

} // namespace

void print_version_as_json(const Version& version, Output& output) {
  output.json_line([&](JsonWriter& json) {
    if (!version.key.subject.empty()) {
      json.key("subject").string(version.key.subject).key("version").number(version.key.version);
    }
    if (version.id != 0) {
      json.key("id").number(version.id);
    }
    json.key("guid").string(version.guid.to_hex_string());
    version.definition.write(json);
    json.key("deleted").boolean(version.is_deleted);
  });
}

Status list(const Invocation& call) {
  const bool includes_deleted = call.arguments.has("deleted");
  BECK_ASSIGN(const auto versions, call.arguments.operands().empty()
                                       ? call.registry.latest_versions(includes_deleted)
                                       : history_of(call));
  Table table({{"SUBJECT", 7, true},
               {"VERSION", 7, true},
               {"ID", 2, true},
               {"TYPE", includes_deleted ? 8U : 0U},
               {"DELETED", 0, false, includes_deleted}});
  for (const Version& version : versions) {
    if (call.arguments.has("json")) {
      print_version_as_json(version, call.output);
    }
    std::string subject = version.key.subject;
    escape_for_terminal(subject, 0);
    table.add_row({std::move(subject), std::to_string(version.key.version),
                   std::to_string(version.id), std::string(name_of(version.definition.format)),
                   version.is_deleted ? "yes" : "no"});
  }
  if (!call.arguments.has("json") && !versions.empty()) {
    table.print(call.output);
  }
  return {};
}

Status show(const Invocation& call) {
  BECK_ASSIGN(const Version version, version_to_show(call));
  if (call.arguments.has("json")) {
    print_version_as_json(version, call.output);
    return {};
  }
  print_lines(pipeline::readable_text(version.definition), call.output);
  for (const registry::SchemaReference& reference : version.definition.references) {
    call.output.notice(
        fmt::format("it refers to {}={}:{}", reference.name, reference.subject, reference.version));
  }
  return {};
}

Status diff(const Invocation& call) {
  const std::string subject = call.operand(0);
  BECK_ASSIGN(const Version before,
              call.registry.find(subject, call.operand(1), call.operand(1) != "latest"));
  BECK_ASSIGN(const Version after, call.registry.find(subject, call.operand(2, "latest"),
                                                      call.operand(2, "latest") != "latest"));
  const std::string hunks =
      pipeline::unified_diff(text_with_references(before), text_with_references(after));
  BECK_ASSIGN(const auto backward, reasons_not_to_read(call, after, before));
  BECK_ASSIGN(const auto forward, reasons_not_to_read(call, before, after));
  if (call.arguments.has("json")) {
    call.output.json_line([&](JsonWriter& json) {
      json.key("subject")
          .string(subject)
          .key("from")
          .number(before.key.version)
          .key("to")
          .number(after.key.version);
      json.key("diff")
          .string(hunks)
          .key("backward")
          .boolean(backward.empty())
          .key("forward")
          .boolean(forward.empty());
    });
    return {};
  }
  if (!hunks.empty()) {
    print_lines(fmt::format("--- {0} version {1}\n+++ {0} version {2}\n{3}", subject,
                            before.key.version, after.key.version, hunks),
                call.output);
  }
  for (const auto& [reader, writer, reasons] :
       {std::tuple(&after, &before, &backward), std::tuple(&before, &after, &forward)}) {
    for (const std::string& reason : *reasons) {
      call.output.notice(fmt::format("version {} cannot read what version {} writes: {}",
                                     reader->key.version, writer->key.version, reason));
    }
  }
  return {};
}

} // namespace beck::cmd::schemas
