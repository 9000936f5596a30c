// The files of a sandbox or a call.
#include "host/c/handles.h"

namespace fuelsh::c {

FUELSH_HANDLE(fuelsh_files, FileAccess);
FUELSH_HANDLE(fuelsh_listing, std::vector<FileInfo>);

namespace {

// The handle is const only to say that it is borrowed.
FileAccess& access_to(const fuelsh_files* files) { return const_cast<FileAccess&>(from(files)); }

}  // namespace

FileAttributes attributes(int mode, int64_t modified_ns) {
  FileAttributes given;
  if (mode != FUELSH_NO_MODE) given.mode = static_cast<uint32_t>(mode);
  if (modified_ns != FUELSH_NO_TIME) given.modified_ns = modified_ns;
  return given;
}

}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

const fuelsh_files* fuelsh_sandbox_files(fuelsh_sandbox* sandbox) {
  return guarded([&] { return lend<const fuelsh_files>(from(sandbox).sandbox); });
}

const fuelsh_files* fuelsh_run_files(const fuelsh_run* run) {
  return guarded([&] { return lend<const fuelsh_files>(from(run).files()); });
}

const fuelsh_files* fuelsh_call_files(fuelsh_call* call) {
  return guarded([&] { return lend<const fuelsh_files>(from(call)); });
}

int fuelsh_files_write(const fuelsh_files* files, const char* path, const void* data, size_t size, int mode,
                       int64_t modified_ns) {
  return guarded([&] {
    access_to(files).write_file(required(path, "path"), bytes_in(data, size), attributes(mode, modified_ns));
  });
}

int fuelsh_files_make_directory(const fuelsh_files* files, const char* path, int mode, int64_t modified_ns) {
  return guarded([&] { access_to(files).make_directory(required(path, "path"), attributes(mode, modified_ns)); });
}

fuelsh_bytes* fuelsh_files_read(const fuelsh_files* files, const char* path) {
  return guarded([&] {
    std::optional<std::string> contents = access_to(files).read_file(required(path, "path"));
    return contents ? give<fuelsh_bytes>(std::move(*contents)) : nullptr;
  });
}

fuelsh_listing* fuelsh_files_stat(const fuelsh_files* files, const char* path) {
  return guarded([&] {
    const std::optional<FileInfo> info = access_to(files).stat(required(path, "path"));
    return info ? give<fuelsh_listing>({*info}) : nullptr;
  });
}

fuelsh_listing* fuelsh_files_list(const fuelsh_files* files, const char* path) {
  return guarded([&] { return give<fuelsh_listing>(access_to(files).list_directory(required(path, "path"))); });
}

int fuelsh_files_remove(const fuelsh_files* files, const char* path) {
  return guarded([&] { return access_to(files).remove(required(path, "path")); });
}

int fuelsh_files_edit(const fuelsh_files* files, const char* path, const void* old_text, size_t old_size,
                      const void* new_text, size_t new_size, int all) {
  return guarded([&] {
    const size_t count = access_to(files).edit_file(required(path, "path"), bytes_in(old_text, old_size),
                                                    bytes_in(new_text, new_size), all != 0);
    return static_cast<int>(count < INT32_MAX ? count : INT32_MAX);
  });
}

void fuelsh_listing_free(fuelsh_listing* listing) { discard(listing); }

size_t fuelsh_listing_count(const fuelsh_listing* listing) {
  return guarded([&] { return from(listing).size(); });
}

const char* fuelsh_listing_name(const fuelsh_listing* listing, size_t i) {
  return guarded([&] { return item(from(listing), i).name.c_str(); });
}

int fuelsh_listing_type(const fuelsh_listing* listing, size_t i) {
  return guarded([&] {
    static_assert(static_cast<int>(FileInfo::Type::Device) == FUELSH_TYPE_DEVICE);
    return item(from(listing), i).type;
  });
}

int fuelsh_listing_mode(const fuelsh_listing* listing, size_t i) {
  return guarded([&] { return static_cast<int>(item(from(listing), i).mode); });
}

uint64_t fuelsh_listing_size(const fuelsh_listing* listing, size_t i) {
  return guarded([&] { return item(from(listing), i).size; });
}

int64_t fuelsh_listing_modified_ns(const fuelsh_listing* listing, size_t i) {
  return guarded([&] { return item(from(listing), i).modified_ns; });
}
