// yq and tomlq: jq over YAML and TOML. Whatever is not one of their own options is jq's.
#include "builtins/data/formats.h"
#include "builtins/jq/jq.h"

namespace fuelsh {
namespace {

using jq::Json;

struct YqOptions {
  enum class Output : uint8_t { Json, Yaml, Toml };

  Output output = Output::Json;
  data::YamlStyle style;
  bool in_place = false;
};

bool set_width(YqOptions& options, Process& process, std::string_view text) {
  const std::optional<int64_t> width = parse_integer(text);
  if (!width) {
    process.fail("invalid width: '{}'", text);
    return false;
  }
  if (*width > 4) options.style.width = static_cast<size_t>(*width);
  return true;
}

bool set_version(YqOptions& options, Process& process, std::string_view text) {
  options.style.version_1_2 = text == "1.2";
  return text == "1.1" || text == "1.2" || (process.fail("invalid YAML version: '{}'", text), false);
}

bool set_indentless(YqOptions& options, Process& /*process*/, std::string_view /*text*/) {
  return options.style.indentless_lists = true;
}

constexpr Option<YqOptions> kYqOptions[] = {
    {'y', "yaml-output", set_to<&YqOptions::output, YqOptions::Output::Yaml>, "write YAML"},
    {0, "yml-output", set_to<&YqOptions::output, YqOptions::Output::Yaml>, "the same as -y"},
    {'t', "toml-output", set_to<&YqOptions::output, YqOptions::Output::Toml>, "write TOML"},
    {'w', "width", set_width, "N", "fold YAML strings after column N"},
    {0, "indentless-lists", set_indentless, "do not indent a YAML list under its key"},
    {0, "indentless", set_indentless, "the same as --indentless-lists"},
    {0, "yaml-output-grammar-version", set_version, "VERSION", "1.1, or 1.2 to leave yes and no unquoted"},
    {0, "yml-out-ver", set_version, "VERSION", "the same as --yaml-output-grammar-version"},
    {'i', "in-place", &YqOptions::in_place, "replace each FILE; needs -y or -t"},
    {'Y', "yaml-roundtrip", kLacking},
    {0, "yml-roundtrip", kLacking},
    {'x', "xml-output", kLacking},
    {0, "explicit-start", kLacking},
    {0, "explicit-end", kLacking},
};

// Writes the outputs as YAML or TOML: to stdout as they come, or else into `text`.
Status transcode(Process& process, const jq::Settings& settings, jq::Decoder decoder, const YqOptions& options,
                 String& text) {
  bool first = true;
  bool open_ended = false;
  const auto pass_on = [&] {
    if (!options.in_place) process.out().write(std::exchange(text, {}));
  };
  const auto encode = [&](const Json& document) {
    Json outcome;
    if (options.output == YqOptions::Output::Toml) outcome = data::write_toml(text, document);
    else open_ended = data::write_yaml(text, document, options.style, std::exchange(first, false));
    if (outcome.failed()) text.clear();
    pass_on();
    return outcome;
  };
  const Status status = jq::run_filter(process, settings, {decoder, encode, options.in_place});
  if (open_ended) text += "...\n";
  pass_on();
  return status;
}

// A file is replaced only after its filter has run without an error.
Status edit_files(Process& process, jq::Settings& settings, jq::Decoder decoder, const YqOptions& options) {
  if (options.output == YqOptions::Output::Json) {
    process.warn("-i/--in-place can only be used with -y or -t");
    return 1;
  }
  if (settings.files.empty()) {
    process.warn("-i/--in-place can only be used with file names");
    return 1;
  }
  for (const std::string_view path : std::exchange(settings.files, {})) {
    settings.files = {path};
    String text;
    if (const Status status = transcode(process, settings, decoder, options, text)) return status;
    Result<Writer> file = process.open_writer(path);
    if (!file) return process.report(path, file.error());
    file->write(text);
    if (failed(file->flush())) return process.report(path, file->error());
  }
  return 0;
}

template <jq::Decoder Decode>
Status run_over(const Utility& self, Process& process, Operands arguments) {
  YqOptions options;
  const auto apply = [&](size_t row, std::string_view value) { return kYqOptions[row].apply(options, process, value); };
  jq::Settings settings;
  if (const std::optional<Status> status = jq::parse_settings(self, process, arguments, settings, apply))
    return *status;
  if (options.in_place) return edit_files(process, settings, Decode, options);
  if (options.output == YqOptions::Output::Json) return jq::run_filter(process, settings, {Decode});
  String text;
  return transcode(process, settings, Decode, options, text);
}

constexpr std::string_view kUsage = "[OPTION]... [JQ-OPTION]... FILTER [FILE]...";
constexpr UtilityTraits kTraits{.compatible = "yq 3.1", .usage_status = jq::kUsageStatus};

}  // namespace

extern constexpr Utility kYq{
    "yq", kUsage, "run a jq filter on YAML", run_over<data::read_yaml>, option_table<kYqOptions>(), kTraits};
extern constexpr Utility kTomlq{
    "tomlq", kUsage, "run a jq filter on TOML", run_over<data::read_toml>, option_table<kYqOptions>(), kTraits};

}  // namespace fuelsh
