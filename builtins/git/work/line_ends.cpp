#include "builtins/git/work/line_ends.h"

namespace fuelsh::git {
namespace {

struct Conversion {
  bool text = false;
  bool guessed = false;  // only if it looks like text
  bool returns = false;  // checked out with CR LF
};

Conversion conversion_for(Repository& repo, View path) {
  const PathAttributes attributes = repo.attributes.of(path);
  const String filter = concat("filter.", attributes.filter, ".");
  for (const View key : {"clean", "smudge", "process"}) {
    if (!attributes.filter.empty() && !repo.config.text(concat(filter, key)).empty())
      refuse(concat("the filter ", attributes.filter));  // L-GIT-002
  }
  if (attributes.ident == PathAttributes::kSet) refuse("the attribute ident");
  if (attributes.encoding.size() > 1 && !is_one_of(lowered(attributes.encoding), "utf-8 utf8"))
    refuse("the attribute working-tree-encoding");
  if (attributes.text == PathAttributes::kUnset) return {};
  const bool on_input = repo.config.text("core.autocrlf") == "input";
  const bool both_ways = !on_input && repo.config.flag("core.autocrlf", false);
  const bool has_eol = attributes.eol == "lf" || attributes.eol == "crlf";
  const bool declared = has_eol || !attributes.text.empty();
  if (!declared && !on_input && !both_ways) return {};
  return {.text = true,
          .guessed = !declared || attributes.text == "auto",
          .returns =
              has_eol ? attributes.eol == "crlf" : both_ways || (!on_input && repo.config.text("core.eol") == "crlf")};
}

struct Census {
  explicit Census(View data) {
    charge_bytes(data.size(), price::kByteLoop);
    size_t controls = 0;
    for (size_t at = 0; at < data.size(); ++at) {
      const auto byte = static_cast<unsigned char>(data[at]);
      if (byte >= ' ' && byte != 0x7F) continue;
      if (byte == '\n') (at > 0 && data[at - 1] == '\r' ? has_pairs : has_bare_newlines) = true;
      else if (byte == '\r') binary |= at + 1 == data.size() || data[at + 1] != '\n';
      else if (byte == 0) binary = true;
      else if (byte != '\t' && byte != '\b' && byte != '\f' && byte != 033) ++controls;
    }
    binary |= (data.size() - controls) / 128 < controls;
  }

  bool binary = false;
  bool has_pairs = false;
  bool has_bare_newlines = false;
};

Bytes with_line_ends(View data, View ending) {
  Bytes result;
  while (contains(data, '\n')) {
    View line = take_line(data);
    take_suffix(line, "\r");
    result.append(line);
    result.append(ending);
  }
  result.append(data);
  return result;
}

}  // namespace

Bytes as_stored(Repository& repo, View path, Bytes contents, bool warn) {
  const Conversion conversion = conversion_for(repo, path);
  if (!conversion.text) return contents;
  const Census census(contents);
  if (conversion.guessed && census.binary) return contents;
  if (const Entry* entry = conversion.guessed && census.has_pairs ? repo.index().find(path) : nullptr) {
    const Census staged(repo.objects.find(entry->version.id).data);
    if (staged.has_pairs && !staged.binary) return contents;
  }
  if (warn && (conversion.returns ? census.has_bare_newlines : census.has_pairs) &&
      repo.config.text("core.safecrlf") != "false")
    repo.tell("warning: in the working copy of '{}', {} the next time Git touches it\n", path,
              conversion.returns ? "LF will be replaced by CRLF" : "CRLF will be replaced by LF");
  return census.has_pairs ? with_line_ends(contents, "\n") : contents;
}

Bytes as_checked_out(Repository& repo, View path, Bytes blob) {
  const Conversion conversion = conversion_for(repo, path);
  if (!conversion.returns) return blob;
  const Census census(blob);
  return conversion.guessed && (census.binary || census.has_pairs) ? blob : with_line_ends(blob, "\r\n");
}

}  // namespace fuelsh::git
