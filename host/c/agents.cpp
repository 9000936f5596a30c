// Sessions, changes, export and file sources.
#include "host/c/handles.h"

namespace fuelsh::c {

struct FetchInHand {
  Fetch fetch;
  std::optional<std::vector<SourceEntry>> entries;  // of a folder
};

// Sandboxes share what is fetched by sharing one of these folders.
struct SourceHandle {
  HostFolder read_only;
  HostFolder overlay;
};

FUELSH_HANDLE(fuelsh_changes, Changes);
FUELSH_HANDLE(fuelsh_fetch, FetchInHand);
FUELSH_HANDLE(fuelsh_source, SourceHandle);

namespace {

class CallbackSource final : public FileSource {
 public:
  CallbackSource(fuelsh_fetch_fn lists, fuelsh_fetch_fn reads, UserData user)
      : list_(lists), read_(reads), user_(std::move(user)) {}

  void list(Fetch folder) override {
    list_(user_.get(), give<fuelsh_fetch>({std::move(folder), std::vector<SourceEntry>()}));
  }
  void read(Fetch file) override { read_(user_.get(), give<fuelsh_fetch>({std::move(file)})); }

 private:
  fuelsh_fetch_fn list_;
  fuelsh_fetch_fn read_;
  UserData user_;
};

const char* root_or_top(const char* root) { return root != nullptr ? root : "/"; }

}  // namespace
}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

int fuelsh_options_set_session(fuelsh_options* options, int on) {
  return guarded([&] { from(options).sandbox.session = on != 0; });
}

int fuelsh_options_set_truncate_output(fuelsh_options* options, int on) {
  return guarded([&] { from(options).sandbox.truncate_output = on != 0; });
}

int fuelsh_run_options_set_truncate_output(fuelsh_run_options* options, int on) {
  return guarded([&] { from(options).run.truncate_output = on != 0; });
}

uint64_t fuelsh_outcome_dropped(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).dropped; });
}

int fuelsh_outcome_jobs(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).jobs; });
}

fuelsh_bytes* fuelsh_sandbox_describe(fuelsh_sandbox* sandbox) {
  return guarded([&] { return give<fuelsh_bytes>(from(sandbox).sandbox.describe()); });
}

fuelsh_bytes* fuelsh_outcome_text(const fuelsh_outcome* outcome) {
  return guarded([&] { return give<fuelsh_bytes>(to_text(from(outcome))); });
}

fuelsh_changes* fuelsh_sandbox_changes(fuelsh_sandbox* sandbox, fuelsh_sandbox* since, const char* root) {
  return guarded(
      [&] { return give<fuelsh_changes>(from(sandbox).sandbox.changes(from(since).sandbox, root_or_top(root))); });
}

void fuelsh_changes_free(fuelsh_changes* changes) { discard(changes); }

const fuelsh_strings* fuelsh_changes_paths(const fuelsh_changes* changes, int kind) {
  return guarded([&] {
    constexpr std::vector<std::string> Changes::* kLists[] = {&Changes::created, &Changes::changed, &Changes::deleted};
    return lend<const fuelsh_strings>(from(changes).*kLists[checked_choice(kind, FUELSH_DELETED, "kind of change")]);
  });
}

fuelsh_bytes* fuelsh_sandbox_diff(fuelsh_sandbox* sandbox, fuelsh_sandbox* since, const char* root) {
  return guarded(
      [&] { return give<fuelsh_bytes>(from(sandbox).sandbox.diff(from(since).sandbox, root_or_top(root))); });
}

fuelsh_bytes* fuelsh_sandbox_export(fuelsh_sandbox* sandbox, const char* root) {
  return guarded([&] { return give<fuelsh_bytes>(from(sandbox).sandbox.export_tar(root_or_top(root))); });
}

int fuelsh_sandbox_export_to(fuelsh_sandbox* sandbox, const char* root, fuelsh_write_fn write, void* user) {
  return guarded([&] {
    required(write, "writer");
    const auto pass_on = [&](std::string_view piece) {
      if (write(user, 1, piece.data(), piece.size()) != FUELSH_OK) throw Error("the host's writer failed");
    };
    from(sandbox).sandbox.export_tar(pass_on, root_or_top(root));
  });
}

fuelsh_source* fuelsh_source_new(fuelsh_fetch_fn list, fuelsh_fetch_fn read, void* user, fuelsh_release_fn release) {
  return guarded([&] {
    const UserData held = user_data(user, release);
    const auto source = std::make_shared<CallbackSource>(required(list, "lister"), required(read, "reader"), held);
    return give<fuelsh_source>(
        {HostFolder(source, HostFolder::Access::ReadOnly), HostFolder(source, HostFolder::Access::Overlay)});
  });
}

void fuelsh_source_free(fuelsh_source* source) { discard(source); }

int fuelsh_options_add_source(fuelsh_options* options, const fuelsh_source* source, const char* path, int access) {
  return guarded([&] {
    const bool overlay = checked_choice(access, FUELSH_MOUNT_OVERLAY, "kind of mount") == FUELSH_MOUNT_OVERLAY;
    const SourceHandle& folders = from(source);
    from(options).sandbox.mounts.push_back({overlay ? folders.overlay : folders.read_only, required(path, "path")});
  });
}

const char* fuelsh_fetch_path(const fuelsh_fetch* fetch) {
  return guarded([&] { return from(fetch).fetch.path().c_str(); });
}

int fuelsh_fetch_add_entry(fuelsh_fetch* fetch, const char* name, int type, int mode, uint64_t size,
                           int64_t modified_ns, const char* link_target) {
  return guarded([&] {
    std::optional<std::vector<SourceEntry>>& entries = from(fetch).entries;
    if (!entries) throw Error("a file has no entries");
    entries->push_back({required(name, "name"),
                        static_cast<FileInfo::Type>(checked_choice(type, FUELSH_TYPE_SYMLINK, "type of file")), size,
                        attributes(mode, modified_ns), link_target != nullptr ? link_target : ""});
  });
}

int fuelsh_fetch_finish(fuelsh_fetch* fetch, const void* data, size_t size) {
  return guarded([&] {
    const std::unique_ptr<FetchInHand> own(&from(fetch));
    if (own->entries && size == 0) own->fetch.give_entries(std::move(*own->entries));
    else own->fetch.give_contents(std::string(bytes_in(data, size)));
  });
}

int fuelsh_fetch_fail(fuelsh_fetch* fetch, const char* message) {
  return guarded([&] { std::unique_ptr<FetchInHand>(&from(fetch))->fetch.fail(required(message, "message")); });
}
