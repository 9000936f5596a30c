#include "builtins/jq/modules.h"

#include <algorithm>

#include "builtins/jq/json_reader.h"
#include "runtime/base/caught.h"
#include "runtime/base/recursion.h"
#include "runtime/process/process.h"

namespace fuelsh::jq {
namespace {

class Linker {
 public:
  Linker(Host& host, Syntax& syntax) : host_(host), syntax_(syntax) {}

  std::optional<Source> read(std::string_view path) {
    String expanded(path);
    if (path.starts_with("~/")) expanded.replace(0, 1, host_.process.getenv("HOME").value_or(""));
    if (path.starts_with("$ORIGIN/")) expanded.replace(0, path.find('/'), "/usr/bin");
    Result<Reader> file = host_.process.open_reader(expanded);
    if (!file) return std::nullopt;
    return Source{syntax_.arena.copy(std::string_view(expanded)), syntax_.arena.copy(file->all().view())};
  }

  Source locate(std::string_view name, std::string_view suffix, const Json& search, std::string_view origin) {
    if (contains(name, '\\'))
      throw CompileError{formatted("Modules must be named by relative paths using '/', not '\\' ({})", name)};
    if (formatted("/{}/", name).find("/../") != kNowhere) {
      throw CompileError{formatted("Relative paths to modules may not traverse to parent directories ({})", name)};
    }
    Json folders = search.is_array() ? search : Json::array_of({search.is_null() ? Json(".") : search});
    const size_t own_folders = search.is_null() ? 0 : folders.size();
    folders = add(std::move(folders), host_.search_path);
    for (size_t i = 0; i < folders.size(); ++i) {
      if (!folders[i].is_string() || folders[i].text().empty()) continue;
      String folder(folders[i].text());
      if (i < own_folders && !contains("/~$", folder[0])) folder = formatted("{}/{}", origin, folder);
      for (const String& stem :
           {String(name), formatted("{}/jq/main", name), formatted("{}/{}", name, name.substr(name.rfind('/') + 1))}) {
        if (const std::optional<Source> source = read(formatted("{}/{}{}", folder, stem, suffix))) return *source;
      }
    }
    throw CompileError{formatted("module not found: {}\n", name)};
  }

  Scope* link(const Node*& root, Scope* scope, std::string_view origin) {
    if (root->form == Form::Module) root = &(*root)[1];
    for (; root->form == Form::Import; root = &(*root)[1]) {
      const Json metadata = syntax_.constants[(*root)[0].constant];
      const Json name = metadata.get("relpath");
      const bool data = metadata.get("is_data").truthy();
      const Source source = locate(name.text(), data ? ".json" : ".jq", metadata.get("search"), origin);
      if (data) scope = bind_data(scope, root->name, source, metadata.get("raw").truthy());
      else scope = descend([&] { return bind_module(scope, root->name, source); });
    }
    return scope;
  }

  Scope* bind_module(Scope* outer, std::string_view alias, Source source) {
    if (std::ranges::find(loading_, source.text) != loading_.end()) {
      throw CompileError{formatted("circular import of {}\n", source.name)};
    }
    charge(static_cast<int64_t>(loading_.size()) * price::kItem);
    loading_.push_back(source.text);
    const Node* rest = &parse_program(syntax_, source);
    Scope* inner = link(rest, nullptr, folder_of(source.name));
    for (; rest->form == Form::Define; rest = &(*rest)[1]) {
      inner = syntax_.arena.make<Scope>(inner, Scope::Role::Function, (*rest)[0].name, 0, 0, &(*rest)[0]);
    }
    if (rest->form != Form::End) {
      reject(*rest->source, rest->where, "library should only have function definitions, not a main expression");
    }
    loading_.pop_back();
    return syntax_.arena.make<Scope>(outer, Scope::Role::Module, alias, 0, 0, nullptr, inner);
  }

 private:
  // The data goes by both $name and $name::name.
  Scope* bind_data(Scope* scope, std::string_view name, Source source, bool raw) {
    const Json values = raw ? Json::from_bytes(source.text) : parse_json_values(source.text);
    if (values.failed())
      throw CompileError{formatted("loading data file {}: {}\n", source.name, values.error().text())};
    const int32_t operand = ~static_cast<int32_t>(syntax_.constants.size());
    syntax_.constants.push_back(values);
    const String qualified = formatted("{}::{}", name, name.substr(1));
    for (const std::string_view alias : {name, syntax_.arena.copy(std::string_view(qualified))}) {
      scope = syntax_.arena.make<Scope>(scope, Scope::Role::Variable, alias, 0, operand);
    }
    return scope;
  }

  Host& host_;
  Syntax& syntax_;
  Vector<std::string_view> loading_;
};

Json summarize(const Syntax& syntax, const Node* rest) {
  Json summary = Json::object();
  Json dependencies = Json::array();
  Json definitions = Json::array();
  for (; rest->form == Form::Module || rest->form == Form::Import || rest->form == Form::Define; rest = &(*rest)[1]) {
    const Node& head = (*rest)[0];
    if (rest->form == Form::Module) summary = syntax.constants[head.constant];
    else if (rest->form == Form::Import) dependencies.push(syntax.constants[head.constant]);
    else definitions.push(Json(formatted("{}/{}", head.name, head.children.size() - 1)));
  }
  summary.set("deps", dependencies);
  summary.set("defs", definitions);
  return summary;
}

}  // namespace

std::string_view folder_of(std::string_view path) {
  return contains(path, '/') ? path.substr(0, path.rfind('/')) : ".";
}

Scope* link_imports(Host& host, Syntax& syntax, const Node*& root) {
  Linker linker(host, syntax);
  const std::optional<Source> personal = linker.read("~/.jq");
  return linker.link(root, personal ? linker.bind_module(nullptr, "", *personal) : nullptr, host.origin.text());
}

Json describe_module(Host& host, const Json& name) {
  if (!name.is_string()) return fail("modulemeta input module name must be a string");
  charge(price::kUnwind);
  Json summary;
  const std::optional<CompileError> error = caught<CompileError>([&] {
    Syntax syntax;
    const Source source = Linker(host, syntax).locate(name.text(), ".jq", Json(), ".");
    summary = summarize(syntax, &parse_program(syntax, source));
  });
  return error ? fail(trim_space(error->message)) : std::move(summary);
}

}  // namespace fuelsh::jq
