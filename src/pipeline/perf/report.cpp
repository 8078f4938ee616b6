#include "pipeline/perf/report.h"

#include <fmt/format.h>

namespace beck::pipeline::perf {

void print_metrics(const Metrics& metrics, std::string_view client_id, const PrintLine& print) {
  const std::string tags = fmt::format(":{{client-id={}}}", client_id);
  size_t width = 0;
  for (const auto& [name, value] : metrics) {
    width = std::max(width, name.size() + tags.size());
  }
  print(fmt::format("\n{:{}}   Value", "Metric Name", width));
  for (const auto& [name, value] : metrics) {
    print(fmt::format("{:{}} : {:.3f}", name + tags, width, value));
  }
}

} // namespace beck::pipeline::perf
