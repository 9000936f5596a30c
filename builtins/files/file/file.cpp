#include <algorithm>
#include "builtins/files/canonical.h"
#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/files/file/content_type.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

using namespace files;

struct FileOptions {
  OptionValue separator;
  OptionValue list;
  Follow follow = Follow::No;
  bool brief = false;
  bool mime = false;
  bool mime_type = false;
  bool mime_encoding = false;
  bool no_pad = false;
  bool nul = false;
  bool strict = false;
};

constexpr Option<FileOptions> kFileOptions[] = {
    {'b', "brief", &FileOptions::brief, "leave out the names"},
    {'i', "mime", &FileOptions::mime, "give the MIME type and encoding"},
    {0, "mime-type", &FileOptions::mime_type, "give the MIME type"},
    {0, "mime-encoding", &FileOptions::mime_encoding, "give the encoding"},
    {'E', "", &FileOptions::strict, "fail on a file that cannot be read"},
    {'f', "files-from", &FileOptions::list, "FILE", "read the names from FILE"},
    {'F', "separator", &FileOptions::separator, "TEXT", "put TEXT after each name instead of a colon"},
    {'h', "no-dereference", set_to<&FileOptions::follow, Follow::No>, "describe links themselves (the default)"},
    {'L', "dereference", set_to<&FileOptions::follow, Follow::Yes>, "follow links"},
    {'N', "no-pad", &FileOptions::no_pad, "do not line up the descriptions"},
    {'0', "print0", &FileOptions::nul, "put a NUL after each name"},
    {'n', "no-buffer", kNoEffect},
    {'p', "preserve-date", kNoEffect},
    {'r', "raw", kNoEffect},
    {'e', "exclude", kLacking, "TEST"},
    {0, "extension", kLacking},
    {'k', "keep-going", kLacking},
    {'m', "magic-file", kLacking, "FILE"},
    {'s', "special-files", kLacking},
    {'z', "uncompress", kLacking},
};

Result<ContentType> examine_contents(Process& process, std::string_view path) {
  constexpr size_t kExamined = 1 << 20;
  Result<Reader> input = process.open_reader(path);
  if (!input) return input.error();
  Bytes start = input->chunk();
  while (start.size() < kExamined && !input->at_end()) start.append(input->chunk());
  return identify(start, start.size() < kExamined);
}

Result<ContentType> examine(Process& process, const FileOptions& options, std::string_view path) {
  const Result<Stat> stat = path == "-" ? Stat{} : process.files.stat(path, options.follow);
  if (!stat) return stat.error();
  switch (stat->type) {
    case FileType::Directory:
      return ContentType{(stat->mode & 01000) != 0 ? "sticky, directory" : "directory", "inode/directory"};
    case FileType::Fifo: return ContentType{"fifo (named pipe)", "inode/fifo"};
    case FileType::Device:
      return ContentType{formatted("character special ({}/{})", device_id(*stat).major, device_id(*stat).minor),
                         "inode/chardevice"};
    case FileType::Symlink:
      return ContentType{
          formatted("{}symbolic link to {}", canonical_path(process.files, path, MustExist::All) ? "" : "broken ",
                    *process.files.read_link(path)),
          "inode/symlink"};
    default: return examine_contents(process, path);
  }
}

String wording(const FileOptions& options, const ContentType& type) {
  if (options.mime || (options.mime_type && options.mime_encoding))
    return formatted("{}; charset={}", type.mime, type.charset);
  return options.mime_type ? String(type.mime) : options.mime_encoding ? String(type.charset) : type.description;
}

Status run_file(Process& process, const FileOptions& options, Operands operands) {
  if (operands.empty() && !options.list) return missing_operand(process);
  Vector<String> paths;
  if (options.list) {
    for_each_input(process, {&*options.list, 1}, [&](Reader& input, std::string_view /*path*/) {
      for (std::string_view path; input.line(path);) paths.emplace_back(path);
    });
  }
  for (const std::string_view path : operands) paths.emplace_back(path);
  size_t width = 0;
  for (const String& path : paths) width = std::max(width, count_characters(path));
  Writer& out = process.out();
  Status status = process.status();
  for (const std::string_view path : paths) {
    if (!options.brief) {
      out.write(path == "-" ? "/dev/stdin" : path);
      if (options.nul) out.put('\0');
      out.write(options.separator.value_or(":"));
      out.fill(1 + (options.no_pad ? 0 : width - count_characters(path)), ' ');
    }
    const Result<ContentType> type = examine(process, options, path);
    if (type) out.line(wording(options, *type));
    else if (type.error() == Errno::AccessDenied && process.files.stat(path))
      out.line("regular file, no read permission");
    else
      out.print("{} `{}' ({})\n", options.strict ? "ERROR: cannot stat" : "cannot open", path, describe(type.error()));
    if (!type && options.strict) status = 1;
  }
  return status;
}

}  // namespace

extern constexpr Utility kFile =
    utility<run_file, kFileOptions>("file", "FILE...", "say what kind of data files hold", {.compatible = "file 5.44"});

}  // namespace fuelsh
