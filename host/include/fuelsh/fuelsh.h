/* fuelsh: bash as a metered virtual machine. This is the C API; docs/embedding.md is the guide to it.
 *
 * Ownership. A function that returns a pointer to a non-const handle gives it to the caller, who ends it with the
 * type's _free, which accepts NULL. A const pointer is borrowed, and lasts until its owner is changed or freed. What a
 * callback receives lasts until it returns. Arguments are copied, and handles may be freed in any order.
 *
 * Errors. A function that fails returns NULL, FUELSH_ERROR or, if its result is unsigned, 0, and fuelsh_error() says
 * why. A script's own failures, traps included, are not errors: they are in its outcome.
 *
 * Bytes. Data goes in as a pointer and a size, which may be FUELSH_STRLEN. It comes out as a pointer, with its size
 * stored through `size` unless that is NULL, and a NUL after its end. What cannot hold a NUL is a C string.
 *
 * Callbacks. Each is given with a `user` pointer and a `release` function, which may be NULL. `release(user)` is called
 * once, when the library has no more use for the callback, even if the function that took it failed. A callback must
 * return, rather than throw or longjmp.
 */
#ifndef FUELSH_FUELSH_H
#define FUELSH_FUELSH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FUELSH_API __attribute__((visibility("default")))

#define FUELSH_STRLEN SIZE_MAX     /* as a size: the data ends at its first NUL */
#define FUELSH_NO_LIMIT UINT64_MAX /* as a limit, a slice or a timeout */
#define FUELSH_NO_MODE (-1)
#define FUELSH_NO_TIME INT64_MIN
#define FUELSH_NEVER INT64_MAX

enum { FUELSH_OK = 0, FUELSH_ERROR = -1 };

typedef struct fuelsh_addresses fuelsh_addresses;
typedef struct fuelsh_batch fuelsh_batch;
typedef struct fuelsh_bytes fuelsh_bytes;
typedef struct fuelsh_call fuelsh_call;
typedef struct fuelsh_changes fuelsh_changes;
typedef struct fuelsh_deferral fuelsh_deferral;
typedef struct fuelsh_event fuelsh_event;
typedef struct fuelsh_fetch fuelsh_fetch;
typedef struct fuelsh_files fuelsh_files;
typedef struct fuelsh_image fuelsh_image;
typedef struct fuelsh_listing fuelsh_listing;
typedef struct fuelsh_options fuelsh_options;
typedef struct fuelsh_outcome fuelsh_outcome;
typedef struct fuelsh_pairs fuelsh_pairs;
typedef struct fuelsh_program fuelsh_program;
typedef struct fuelsh_request fuelsh_request;
typedef struct fuelsh_response fuelsh_response;
typedef struct fuelsh_run fuelsh_run;
typedef struct fuelsh_run_options fuelsh_run_options;
typedef struct fuelsh_sandbox fuelsh_sandbox;
typedef struct fuelsh_source fuelsh_source;
typedef struct fuelsh_stack fuelsh_stack;
typedef struct fuelsh_strings fuelsh_strings;
typedef struct fuelsh_value fuelsh_value;
typedef struct fuelsh_variables fuelsh_variables;

typedef void (*fuelsh_release_fn)(void* user);

/* ---- Errors, versions and containers ---- */

/* Why this thread's last call failed, or NULL if it did not. Only this function and the _free ones leave it alone. */
FUELSH_API const char* fuelsh_error(void);
FUELSH_API const char* fuelsh_version(void);
FUELSH_API int fuelsh_fuel_version(void);

FUELSH_API const char* fuelsh_bytes_data(const fuelsh_bytes* bytes);
FUELSH_API size_t fuelsh_bytes_size(const fuelsh_bytes* bytes);
FUELSH_API void fuelsh_bytes_free(fuelsh_bytes* bytes);

FUELSH_API size_t fuelsh_strings_count(const fuelsh_strings* strings);
FUELSH_API const char* fuelsh_strings_at(const fuelsh_strings* strings, size_t i, size_t* size);

FUELSH_API size_t fuelsh_pairs_count(const fuelsh_pairs* pairs);
FUELSH_API const char* fuelsh_pairs_name(const fuelsh_pairs* pairs, size_t i, size_t* size);
FUELSH_API const char* fuelsh_pairs_value(const fuelsh_pairs* pairs, size_t i, size_t* size);

/* Running functions, sourced files and child shells, innermost first, each with the line and the file of its call. The
 * file is "" for the run's own script, unless that is FUELSH_RUN_FROM_FILE. */
FUELSH_API size_t fuelsh_stack_count(const fuelsh_stack* stack);
FUELSH_API const char* fuelsh_stack_function(const fuelsh_stack* stack, size_t i);
FUELSH_API int fuelsh_stack_line(const fuelsh_stack* stack, size_t i);
FUELSH_API const char* fuelsh_stack_file(const fuelsh_stack* stack, size_t i);
FUELSH_API void fuelsh_stack_free(fuelsh_stack* stack);

/* ---- A sandbox's options. Wherever they are taken, NULL stands for the defaults. ---- */

enum {
  FUELSH_LIMIT_FUEL = 0,
  FUELSH_LIMIT_MEMORY = 1,
  FUELSH_LIMIT_OUTPUT = 2,
  FUELSH_LIMIT_TIMEOUT_NS = 3,
  FUELSH_LIMIT_DEPTH = 4,
  FUELSH_LIMIT_TASKS = 5,
  FUELSH_LIMIT_FILES = 6,
  FUELSH_LIMIT_SCRIPT = 7,
  FUELSH_LIMIT_NESTING = 8
};
enum { FUELSH_MOUNT_READ_ONLY = 0, FUELSH_MOUNT_OVERLAY = 1, FUELSH_MOUNT_READ_WRITE = 2 };

FUELSH_API fuelsh_options* fuelsh_options_new(void);
FUELSH_API void fuelsh_options_free(fuelsh_options* options);
FUELSH_API int fuelsh_options_set_limit(fuelsh_options* options, int limit, uint64_t value);
FUELSH_API int fuelsh_options_set_cwd(fuelsh_options* options, const char* path);
FUELSH_API int fuelsh_options_set_user(fuelsh_options* options, const char* user);
FUELSH_API int fuelsh_options_set_hostname(fuelsh_options* options, const char* hostname);
FUELSH_API int fuelsh_options_set_follow_symlinks(fuelsh_options* options, int on);
FUELSH_API int fuelsh_options_set_real_clock(fuelsh_options* options, int on);
FUELSH_API int fuelsh_options_set_epoch_ns(fuelsh_options* options, int64_t epoch_ns);
FUELSH_API int fuelsh_options_set_seed(fuelsh_options* options, uint64_t seed);
FUELSH_API int fuelsh_options_add_env(fuelsh_options* options, const char* name, const char* value);
/* A path that ends in / is a folder. */
FUELSH_API int fuelsh_options_add_file(fuelsh_options* options, const char* path, const void* data, size_t size);
FUELSH_API int fuelsh_options_add_mount(fuelsh_options* options, const char* host_path, const char* path, int access);
/* An entry of the HTTP allowlist: scheme, host, port and path prefix. */
FUELSH_API int fuelsh_options_allow_net(fuelsh_options* options, const char* url);
/* Adds the commands of a pack (docs/packs.md). */
FUELSH_API int fuelsh_options_add_pack(fuelsh_options* options, const char* host_path);

/* ---- A Linux machine (docs/linux.md) ---- */

enum { FUELSH_SH_BASH = 0, FUELSH_SH_DASH = 1 };

FUELSH_API int fuelsh_options_set_linux(fuelsh_options* options, int on);
FUELSH_API int fuelsh_options_set_sh(fuelsh_options* options, int sh);
/* A root file system, from a folder or a tar. Any number of threads may share it, and options keep their own hold. */
FUELSH_API fuelsh_image* fuelsh_image_open(const char* host_path);
FUELSH_API fuelsh_image* fuelsh_image_from_tar(const void* data, size_t size);
FUELSH_API void fuelsh_image_free(fuelsh_image* image);
FUELSH_API int fuelsh_options_set_image(fuelsh_options* options, const fuelsh_image* image);
/* For the jobs whose "image" is that name. */
FUELSH_API int fuelsh_options_add_image(fuelsh_options* options, const char* name, const fuelsh_image* image);
/* As fuelsh_sandbox_reset_shell, and the new shell is that user's. */
FUELSH_API int fuelsh_sandbox_reset_shell_as(fuelsh_sandbox* sandbox, const char* user);

/* ---- A run's options. Wherever they are taken, NULL stands for the defaults. ---- */

enum {
  FUELSH_RUN_FROM_FILE = 0,   /* the script came from the file of its name, as messages and BASH_SOURCE will say */
  FUELSH_RUN_FROM_STDIN = 1,  /* take the commands from standard input, as `bash -s` does */
  FUELSH_RUN_INTERACTIVE = 2, /* keep going after errors, as at a prompt */
  FUELSH_RUN_LOGIN = 3,
  FUELSH_RUN_INPUT_STAYS_OPEN = 4, /* for fuelsh_run_feed */
  FUELSH_RUN_MERGE_OUTPUT = 5,     /* stderr goes to stdout, in write order */
  FUELSH_RUN_PROFILE = 6,          /* for fuelsh_outcome_profile */
  FUELSH_RUN_STDIN_IS_TERMINAL = 7,
  FUELSH_RUN_STDOUT_IS_TERMINAL = 8,
  FUELSH_RUN_STDERR_IS_TERMINAL = 9
};
/* More flags, for a run that is stepped. */
enum {
  FUELSH_RUN_REFUEL = 16,                 /* an empty tank is FUELSH_OUT_OF_FUEL, and no trap */
  FUELSH_RUN_RECORD = 17,                 /* for fuelsh_run_checkpoint */
  FUELSH_RUN_DEBUG = 18,                  /* for breakpoints and fuelsh_run_step_line */
  FUELSH_RUN_TIMEOUT_WHILE_STEPPING = 19, /* the time between steps does not count */
  FUELSH_RUN_REPLAY_IN_STEPS = 20 /* fuelsh_sandbox_resume gives the run at its start, and its steps replay it */
};
enum { FUELSH_WRITE_FAILED = 1 };

/* Returns how many bytes it stored, 0 at the end, or FUELSH_ERROR to cancel the run and fail the step. */
typedef ptrdiff_t (*fuelsh_read_fn)(void* user, char* buffer, size_t capacity);
/* `fd` is 1 or 2, and no NUL follows the data. Returns FUELSH_OK, FUELSH_WRITE_FAILED to give the script a write error,
 * or FUELSH_ERROR to cancel the run and fail the step. */
typedef int (*fuelsh_write_fn)(void* user, int fd, const char* data, size_t size);

FUELSH_API fuelsh_run_options* fuelsh_run_options_new(void);
FUELSH_API void fuelsh_run_options_free(fuelsh_run_options* options);
/* The limits that are not set stay the sandbox's. */
FUELSH_API int fuelsh_run_options_set_limit(fuelsh_run_options* options, int limit, uint64_t value);
FUELSH_API int fuelsh_run_options_set_flag(fuelsh_run_options* options, int flag, int on);
/* $0 */
FUELSH_API int fuelsh_run_options_set_name(fuelsh_run_options* options, const char* name);
FUELSH_API int fuelsh_run_options_add_arg(fuelsh_run_options* options, const char* arg);
/* A name that `set -o` or `shopt` knows. */
FUELSH_API int fuelsh_run_options_set_shell_option(fuelsh_run_options* options, const char* name, int on);
FUELSH_API int fuelsh_run_options_set_input(fuelsh_run_options* options, const void* data, size_t size);
/* Asked for more input only when a command wants it. */
FUELSH_API int fuelsh_run_options_set_reader(fuelsh_run_options* options, fuelsh_read_fn read, void* user,
                                             fuelsh_release_fn release);
/* Receives the output as it is written, in place of the outcome. */
FUELSH_API int fuelsh_run_options_set_writer(fuelsh_run_options* options, fuelsh_write_fn write, void* user,
                                             fuelsh_release_fn release);

/* ---- Programs: compiled once, for any number of sandboxes and threads ---- */

/* Only the options' limits matter. A syntax error is no failure: as in bash, the commands before it run. */
FUELSH_API fuelsh_program* fuelsh_program_new(const char* script, size_t size, const fuelsh_options* options);
FUELSH_API void fuelsh_program_free(fuelsh_program* program);
FUELSH_API const char* fuelsh_program_source(const fuelsh_program* program, size_t* size);
FUELSH_API int fuelsh_program_has_syntax_error(const fuelsh_program* program);

/* ---- Sandboxes. One thread at a time may use one, and only between its runs. ---- */

FUELSH_API fuelsh_sandbox* fuelsh_sandbox_new(const fuelsh_options* options);
FUELSH_API void fuelsh_sandbox_free(fuelsh_sandbox* sandbox);
FUELSH_API fuelsh_outcome* fuelsh_sandbox_run(fuelsh_sandbox* sandbox, const char* script, size_t size,
                                              const fuelsh_run_options* options);
FUELSH_API fuelsh_outcome* fuelsh_sandbox_run_program(fuelsh_sandbox* sandbox, const fuelsh_program* program,
                                                      const fuelsh_run_options* options);
FUELSH_API fuelsh_run* fuelsh_sandbox_start(fuelsh_sandbox* sandbox, const char* script, size_t size,
                                            const fuelsh_run_options* options);
FUELSH_API fuelsh_run* fuelsh_sandbox_start_program(fuelsh_sandbox* sandbox, const fuelsh_program* program,
                                                    const fuelsh_run_options* options);
FUELSH_API fuelsh_bytes* fuelsh_sandbox_cwd(fuelsh_sandbox* sandbox);
/* A new shell over the same files. */
FUELSH_API int fuelsh_sandbox_reset_shell(fuelsh_sandbox* sandbox);
/* An independent copy, with the same commands and hooks. */
FUELSH_API fuelsh_sandbox* fuelsh_sandbox_fork(fuelsh_sandbox* sandbox);
/* Starts its random numbers again, so that forks can differ. */
FUELSH_API int fuelsh_sandbox_reseed(fuelsh_sandbox* sandbox, uint64_t seed);
FUELSH_API fuelsh_bytes* fuelsh_sandbox_snapshot(fuelsh_sandbox* sandbox);
/* `options` gives the limits, the network, the clock's kind and the same mounts; the rest is the snapshot's. */
FUELSH_API fuelsh_sandbox* fuelsh_sandbox_restore(const void* snapshot, size_t size, const fuelsh_options* options);

/* ---- Runs ---- */

enum {
  FUELSH_DONE = 0,
  FUELSH_PAUSED = 1,      /* the slice is used up */
  FUELSH_SLEEPING = 2,    /* on a timer, which only the real clock causes */
  FUELSH_WAITING = 3,     /* on an unfinished call, or for fuelsh_run_feed */
  FUELSH_OUT_OF_FUEL = 4, /* with FUELSH_RUN_REFUEL */
  FUELSH_STOPPED = 5      /* before a line, with FUELSH_RUN_DEBUG */
};

/* Cancels it, if it is unfinished. Not from one of its own callbacks. */
FUELSH_API void fuelsh_run_free(fuelsh_run* run);
/* Runs for this much more fuel, and returns one of the states above. */
FUELSH_API int fuelsh_run_step(fuelsh_run* run, uint64_t fuel);
/* When sleeping or waiting: the longest that the host should leave before the next step. */
FUELSH_API int64_t fuelsh_run_sleep_ns(const fuelsh_run* run);
/* Blocks for that long, or until a call finishes, input is fed or the run is cancelled. */
FUELSH_API int fuelsh_run_wait(fuelsh_run* run);
/* Raises the run's limit. Returns FUELSH_TOO_LATE if it has trapped. */
enum { FUELSH_TOO_LATE = 1 };
FUELSH_API int fuelsh_run_add_fuel(fuelsh_run* run, uint64_t fuel);
FUELSH_API uint64_t fuelsh_run_fuel(const fuelsh_run* run);
FUELSH_API int fuelsh_run_line(const fuelsh_run* run);
FUELSH_API fuelsh_stack* fuelsh_run_stack(const fuelsh_run* run);
/* Once it is done. */
FUELSH_API const fuelsh_outcome* fuelsh_run_outcome(fuelsh_run* run);
/* These three are safe from any thread. */
FUELSH_API int fuelsh_run_cancel(fuelsh_run* run);
FUELSH_API int fuelsh_run_feed(fuelsh_run* run, const void* data, size_t size);
FUELSH_API int fuelsh_run_close_input(fuelsh_run* run);

/* ---- Outcomes ---- */

enum { FUELSH_PROFILE_TEXT = 0, FUELSH_PROFILE_JSON = 1, FUELSH_PROFILE_FLAME_GRAPH = 2, FUELSH_PROFILE_LCOV = 3 };

FUELSH_API void fuelsh_outcome_free(fuelsh_outcome* outcome);
FUELSH_API int fuelsh_outcome_status(const fuelsh_outcome* outcome);
FUELSH_API const char* fuelsh_outcome_stdout(const fuelsh_outcome* outcome, size_t* size);
FUELSH_API const char* fuelsh_outcome_stderr(const fuelsh_outcome* outcome, size_t* size);
FUELSH_API uint64_t fuelsh_outcome_fuel(const fuelsh_outcome* outcome);
FUELSH_API uint64_t fuelsh_outcome_peak_memory(const fuelsh_outcome* outcome);
/* Background jobs that were ended with the script. */
FUELSH_API int fuelsh_outcome_orphans(const fuelsh_outcome* outcome);
/* Whether it ended by `exit` or a fatal error. */
FUELSH_API int fuelsh_outcome_exited(const fuelsh_outcome* outcome);
/* These five give NULL or 0 if there was no trap. */
FUELSH_API const char* fuelsh_outcome_trap_kind(const fuelsh_outcome* outcome);
FUELSH_API const char* fuelsh_outcome_trap_message(const fuelsh_outcome* outcome);
FUELSH_API int fuelsh_outcome_trap_line(const fuelsh_outcome* outcome);
FUELSH_API const char* fuelsh_outcome_trap_file(const fuelsh_outcome* outcome);
FUELSH_API const fuelsh_stack* fuelsh_outcome_trap_stack(const fuelsh_outcome* outcome);
/* What the script asked for and fuelsh lacks. */
FUELSH_API size_t fuelsh_outcome_unsupported_count(const fuelsh_outcome* outcome);
FUELSH_API int fuelsh_outcome_unsupported_line(const fuelsh_outcome* outcome, size_t i);
FUELSH_API const char* fuelsh_outcome_unsupported_command(const fuelsh_outcome* outcome, size_t i);
FUELSH_API const char* fuelsh_outcome_unsupported_what(const fuelsh_outcome* outcome, size_t i);
/* As a result line of `fuelsh batch`, without an id. */
FUELSH_API fuelsh_bytes* fuelsh_outcome_json(const fuelsh_outcome* outcome);
/* Of a run with FUELSH_RUN_PROFILE, as `fuelsh profile` shows it. */
FUELSH_API fuelsh_bytes* fuelsh_outcome_profile(const fuelsh_outcome* outcome, int format);

/* ---- Files. A relative path is from the working directory. ---- */

enum {
  FUELSH_TYPE_FILE = 0,
  FUELSH_TYPE_DIRECTORY = 1,
  FUELSH_TYPE_SYMLINK = 2,
  FUELSH_TYPE_FIFO = 3,
  FUELSH_TYPE_DEVICE = 4
};

/* A borrowed way to the files, through which they can be changed too. */
FUELSH_API const fuelsh_files* fuelsh_sandbox_files(fuelsh_sandbox* sandbox);
FUELSH_API const fuelsh_files* fuelsh_call_files(fuelsh_call* call);

/* These two make any missing folders. The last two arguments may be FUELSH_NO_MODE and FUELSH_NO_TIME. */
FUELSH_API int fuelsh_files_write(const fuelsh_files* files, const char* path, const void* data, size_t size, int mode,
                                  int64_t modified_ns);
FUELSH_API int fuelsh_files_make_directory(const fuelsh_files* files, const char* path, int mode, int64_t modified_ns);
/* If there is no such file, these two give NULL and no error. The listing has one entry. */
FUELSH_API fuelsh_bytes* fuelsh_files_read(const fuelsh_files* files, const char* path);
FUELSH_API fuelsh_listing* fuelsh_files_stat(const fuelsh_files* files, const char* path);
/* In name order. */
FUELSH_API fuelsh_listing* fuelsh_files_list(const fuelsh_files* files, const char* path);
/* A file or an empty folder. Returns 1, or 0 if it was not there. */
FUELSH_API int fuelsh_files_remove(const fuelsh_files* files, const char* path);

FUELSH_API void fuelsh_listing_free(fuelsh_listing* listing);
FUELSH_API size_t fuelsh_listing_count(const fuelsh_listing* listing);
FUELSH_API const char* fuelsh_listing_name(const fuelsh_listing* listing, size_t i);
FUELSH_API int fuelsh_listing_type(const fuelsh_listing* listing, size_t i);
FUELSH_API int fuelsh_listing_mode(const fuelsh_listing* listing, size_t i);
FUELSH_API uint64_t fuelsh_listing_size(const fuelsh_listing* listing, size_t i);
FUELSH_API int64_t fuelsh_listing_modified_ns(const fuelsh_listing* listing, size_t i);

/* ---- Sessions, and what else an agent needs. docs/agents.md is the guide. ---- */

enum { FUELSH_CREATED = 0, FUELSH_CHANGED = 1, FUELSH_DELETED = 2 };

/* Each run is a turn of one shell, which keeps its background jobs and descriptors too. */
FUELSH_API int fuelsh_options_set_session(fuelsh_options* options, int on);
/* Past the output limit, keep the start and the end, and let the script go on. */
FUELSH_API int fuelsh_options_set_truncate_output(fuelsh_options* options, int on);
FUELSH_API int fuelsh_run_options_set_truncate_output(fuelsh_run_options* options, int on);
/* Bytes of output that truncation left out. */
FUELSH_API uint64_t fuelsh_outcome_dropped(const fuelsh_outcome* outcome);
/* A session's background tasks that go on in its next turn. */
FUELSH_API int fuelsh_outcome_jobs(const fuelsh_outcome* outcome);
/* For a language model, in UTF-8: what a tool that runs scripts in this sandbox can do, and what a run came to. */
FUELSH_API fuelsh_bytes* fuelsh_sandbox_describe(fuelsh_sandbox* sandbox);
FUELSH_API fuelsh_bytes* fuelsh_outcome_text(const fuelsh_outcome* outcome);
/* Replaces the old text, which must be there once, or with `all` at least once. Returns the count. */
FUELSH_API int fuelsh_files_edit(const fuelsh_files* files, const char* path, const void* old_text, size_t old_size,
                                 const void* new_text, size_t new_size, int all);

/* How the files under the folder `root` differ from those of `since`. Here and below, a NULL root is "/". */
FUELSH_API fuelsh_changes* fuelsh_sandbox_changes(fuelsh_sandbox* sandbox, fuelsh_sandbox* since, const char* root);
FUELSH_API void fuelsh_changes_free(fuelsh_changes* changes);
/* Those of one kind, such as FUELSH_CREATED. They are absolute, and a folder's ends in a slash. */
FUELSH_API const fuelsh_strings* fuelsh_changes_paths(const fuelsh_changes* changes, int kind);
/* The same as a patch for `git apply`, with paths from `root`. */
FUELSH_API fuelsh_bytes* fuelsh_sandbox_diff(fuelsh_sandbox* sandbox, fuelsh_sandbox* since, const char* root);
/* A tar for `docker import`: whole, up to 1 GiB; or in pieces, with an `fd` of 1, until `write` is not FUELSH_OK. */
FUELSH_API fuelsh_bytes* fuelsh_sandbox_export(fuelsh_sandbox* sandbox, const char* root);
FUELSH_API int fuelsh_sandbox_export_to(fuelsh_sandbox* sandbox, const char* root, fuelsh_write_fn write, void* user);

/* ---- File sources: files that never change, fetched when a script first wants them, and shared ---- */

/* The host owns the fetch. It ends it with _finish or _fail, at once or later, on any thread. */
typedef void (*fuelsh_fetch_fn)(void* user, fuelsh_fetch* fetch);

/* Several threads may call the two functions at once. */
FUELSH_API fuelsh_source* fuelsh_source_new(fuelsh_fetch_fn list, fuelsh_fetch_fn read, void* user,
                                            fuelsh_release_fn release);
FUELSH_API void fuelsh_source_free(fuelsh_source* source);
/* `access` is FUELSH_MOUNT_READ_ONLY or FUELSH_MOUNT_OVERLAY. What is fetched is kept once for each. */
FUELSH_API int fuelsh_options_add_source(fuelsh_options* options, const fuelsh_source* source, const char* path,
                                         int access);
/* Within the source, such as "src/main.c". The top folder's is empty. */
FUELSH_API const char* fuelsh_fetch_path(const fuelsh_fetch* fetch);
/* To a folder: a file of that size, a folder, or a link with a target. FUELSH_NO_MODE and FUELSH_NO_TIME may serve. */
FUELSH_API int fuelsh_fetch_add_entry(fuelsh_fetch* fetch, const char* name, int type, int mode, uint64_t size,
                                      int64_t modified_ns, const char* link_target);
/* These two free the fetch, whatever they return. The data is a file's contents; a folder has none. */
FUELSH_API int fuelsh_fetch_finish(fuelsh_fetch* fetch, const void* data, size_t size);
/* The runs that wait for it are cancelled, and their steps fail. */
FUELSH_API int fuelsh_fetch_fail(fuelsh_fetch* fetch, const char* message);

/* ---- Variables ---- */

enum { FUELSH_VALUE_STRING = 0, FUELSH_VALUE_INDEXED = 1, FUELSH_VALUE_ASSOCIATIVE = 2 };

/* NULL and no error if it is unset, or is worked out on each use, as RANDOM is. */
FUELSH_API fuelsh_value* fuelsh_sandbox_variable(fuelsh_sandbox* sandbox, const char* name);
/* These two replace the variable, attributes and all. A read-only one is refused. */
FUELSH_API int fuelsh_sandbox_set_string(fuelsh_sandbox* sandbox, const char* name, const char* text, int exported);
FUELSH_API int fuelsh_sandbox_set_variable(fuelsh_sandbox* sandbox, const char* name, const fuelsh_value* value,
                                           int exported);
FUELSH_API int fuelsh_sandbox_unset_variable(fuelsh_sandbox* sandbox, const char* name);

/* A value is a list of items. A string has one; an indexed array's have indices, and an associative one's keys. */
FUELSH_API fuelsh_value* fuelsh_value_new_string(const char* text);
FUELSH_API fuelsh_value* fuelsh_value_new_indexed(void);
FUELSH_API fuelsh_value* fuelsh_value_new_associative(void);
FUELSH_API void fuelsh_value_free(fuelsh_value* value);
/* Of two items with one index or key, the later counts. */
FUELSH_API int fuelsh_value_add_indexed(fuelsh_value* value, int64_t index, const char* text);
FUELSH_API int fuelsh_value_add_keyed(fuelsh_value* value, const char* key, const char* text);
FUELSH_API int fuelsh_value_kind(const fuelsh_value* value);
FUELSH_API size_t fuelsh_value_count(const fuelsh_value* value);
FUELSH_API const char* fuelsh_value_text(const fuelsh_value* value, size_t i);
FUELSH_API int64_t fuelsh_value_index(const fuelsh_value* value, size_t i);
FUELSH_API const char* fuelsh_value_key(const fuelsh_value* value, size_t i);

/* ---- Host commands ---- */

enum { FUELSH_COMMAND_NO_INPUT = 1 }; /* otherwise standard input is read to its end before the call */

/* Either finishes the call, or keeps it to finish later. A call that is neither finished nor kept fails. */
typedef void (*fuelsh_command_fn)(void* user, fuelsh_call* call);

/* Adds /usr/bin/NAME, in place of any utility of that name. `flags` is 0 or FUELSH_COMMAND_NO_INPUT. */
FUELSH_API int fuelsh_sandbox_add_command(fuelsh_sandbox* sandbox, const char* name, int flags,
                                          fuelsh_command_fn command, void* user, fuelsh_release_fn release);

/* Another handle of the same call, which outlasts the callback, and which any thread may use. */
FUELSH_API fuelsh_call* fuelsh_call_keep(const fuelsh_call* call);
/* Only for a handle from fuelsh_call_keep. Freeing the last one of an unfinished call fails it. */
FUELSH_API void fuelsh_call_free(fuelsh_call* call);
FUELSH_API const char* fuelsh_call_name(const fuelsh_call* call);
/* After the name. */
FUELSH_API const fuelsh_strings* fuelsh_call_args(const fuelsh_call* call);
FUELSH_API const fuelsh_pairs* fuelsh_call_env(const fuelsh_call* call);
FUELSH_API const char* fuelsh_call_cwd(const fuelsh_call* call);
FUELSH_API int fuelsh_call_line(const fuelsh_call* call);
/* All of standard input. If this is never called, the input stays for the next command. */
FUELSH_API const char* fuelsh_call_input(fuelsh_call* call, size_t* size);
/* Adds to the run's bill. It is paid before the reply is written, so a run that cannot pay traps without it. */
FUELSH_API int fuelsh_call_charge(fuelsh_call* call, uint64_t fuel);
/* What the run can still pay, after all that its unfinished calls have charged. */
FUELSH_API uint64_t fuelsh_call_fuel_left(const fuelsh_call* call);
/* Charges only if that is enough, and returns 1 if it was. */
FUELSH_API int fuelsh_call_try_charge(fuelsh_call* call, uint64_t fuel);
/* Output ahead of the reply, for descriptor 1 or 2. Returns 1, or 0 once the script has stopped waiting. */
FUELSH_API int fuelsh_call_write(fuelsh_call* call, int fd, const void* data, size_t size);
/* Keeps the call, and calls this once, in a step, when the script has taken all that has been written. */
FUELSH_API int fuelsh_call_when_drained(fuelsh_call* call, fuelsh_command_fn callback, void* user,
                                        fuelsh_release_fn release);
/* Whether it was unfinished when its run was saved. What it charged and wrote then counts towards what it does now. */
FUELSH_API int fuelsh_call_resumed(const fuelsh_call* call);
/* Only the first finish or fail counts. */
FUELSH_API int fuelsh_call_finish(fuelsh_call* call, int status, const void* out, size_t out_size, const void* err,
                                  size_t err_size);
/* Status 1, and "NAME: message" on stderr. */
FUELSH_API int fuelsh_call_fail(fuelsh_call* call, const char* message);
/* Whether the script has stopped waiting: its run is over, or the command was killed. */
FUELSH_API int fuelsh_call_abandoned(const fuelsh_call* call);

/* ---- Hooks ---- */

enum {
  FUELSH_HOOK_BEFORE_COMMAND = 0,
  FUELSH_HOOK_AFTER_COMMAND = 1,
  FUELSH_HOOK_BEFORE_REQUEST = 2,
  FUELSH_HOOK_AFTER_REQUEST = 3,
  FUELSH_HOOK_AT_EXIT = 4
};
enum {
  FUELSH_KIND_FUNCTION = 0,
  FUELSH_KIND_BUILTIN = 1,
  FUELSH_KIND_UTILITY = 2,
  FUELSH_KIND_SCRIPT = 3,
  FUELSH_KIND_HOST_COMMAND = 4
};

/* Returns FUELSH_OK. Anything else cancels the run and fails the step. */
typedef int (*fuelsh_hook_fn)(void* user, fuelsh_event* event);

/* Replaces that one hook. NULL removes it. */
FUELSH_API int fuelsh_sandbox_set_hook(fuelsh_sandbox* sandbox, int hook, fuelsh_hook_fn function, void* user,
                                       fuelsh_release_fn release);

/* Before a command or a request. A denied command has status 126. */
FUELSH_API int fuelsh_event_deny(fuelsh_event* event, const char* reason);
/* Around a command. Its name is what it resolved to, and its fuel what the run has used so far. */
FUELSH_API int fuelsh_event_kind(const fuelsh_event* event);
FUELSH_API const char* fuelsh_event_name(const fuelsh_event* event);
FUELSH_API const fuelsh_strings* fuelsh_event_args(const fuelsh_event* event);
FUELSH_API int fuelsh_event_line(const fuelsh_event* event);
FUELSH_API uint64_t fuelsh_event_fuel(const fuelsh_event* event);
/* After a command. */
FUELSH_API int fuelsh_event_status(const fuelsh_event* event);
/* Around a request. */
FUELSH_API const fuelsh_request* fuelsh_event_request(const fuelsh_event* event);
/* Before a request: replaces the headers of that name, in any case. A NULL value only removes them. */
FUELSH_API int fuelsh_event_set_header(fuelsh_event* event, const char* name, const char* value);
/* After a request. */
FUELSH_API const fuelsh_response* fuelsh_event_response(const fuelsh_event* event);
/* At exit. */
FUELSH_API const fuelsh_outcome* fuelsh_event_outcome(const fuelsh_event* event);

/* ---- Paused runs (docs/paused.md) ---- */

FUELSH_API uint64_t fuelsh_run_fuel_left(const fuelsh_run* run);
/* From now on an empty tank is a trap. */
FUELSH_API int fuelsh_run_stop_refuelling(fuelsh_run* run);

/* Called at most once between two steps, from any thread, when a waiting run has news. It must only take note, as by
 * writing to an eventfd, and not call this library. NULL removes it. */
typedef void (*fuelsh_wake_fn)(void* user);
FUELSH_API int fuelsh_run_on_wake(fuelsh_run* run, fuelsh_wake_fn wake, void* user, fuelsh_release_fn release);
/* How long until the run needs a step even without news, for a timer or its timeout; or FUELSH_NEVER. */
FUELSH_API int64_t fuelsh_run_due_ns(const fuelsh_run* run);

/* The run whose callback this thread is in. */
FUELSH_API const fuelsh_run* fuelsh_run_current(void);
/* These look at the shell that is running, between steps or from a callback, and cost the run nothing. */
FUELSH_API fuelsh_bytes* fuelsh_run_file(const fuelsh_run* run);
FUELSH_API fuelsh_bytes* fuelsh_run_cwd(const fuelsh_run* run);
/* They can only be read. */
FUELSH_API const fuelsh_files* fuelsh_run_files(const fuelsh_run* run);
/* As the sandbox's. It also knows the arguments, by number or all as "@", and "#" and "?". */
FUELSH_API fuelsh_value* fuelsh_run_variable(const fuelsh_run* run, const char* name);
/* In name order: all of them, and those of the innermost function. */
FUELSH_API fuelsh_variables* fuelsh_run_variables(const fuelsh_run* run);
FUELSH_API fuelsh_variables* fuelsh_run_locals(const fuelsh_run* run);
FUELSH_API void fuelsh_variables_free(fuelsh_variables* variables);
FUELSH_API size_t fuelsh_variables_count(const fuelsh_variables* variables);
FUELSH_API const char* fuelsh_variables_name(const fuelsh_variables* variables, size_t i);
FUELSH_API const fuelsh_value* fuelsh_variables_value(const fuelsh_variables* variables, size_t i);

/* From a writer, or a hook before or after a command or a request. The whole run waits until the deferral is finished,
 * which any thread may do. Only the first finish or fail counts, and freeing it before then is a failure. */
FUELSH_API fuelsh_deferral* fuelsh_run_defer(void);
FUELSH_API void fuelsh_deferral_free(fuelsh_deferral* deferral);
/* Before it is finished. If any are added, they replace all of a request's. */
FUELSH_API int fuelsh_deferral_add_header(fuelsh_deferral* deferral, const char* name, const char* value);
/* A reason to deny, or NULL to allow. A denial of output is a write error. */
FUELSH_API int fuelsh_deferral_finish(fuelsh_deferral* deferral, const char* denial);
/* Cancels the run and fails its step. */
FUELSH_API int fuelsh_deferral_fail(fuelsh_deferral* deferral, const char* message);

FUELSH_API fuelsh_bytes* fuelsh_run_checkpoint(fuelsh_run* run);
/* Replays a saved run up to where it was, and calls no callback meanwhile. The sandbox keeps its commands, hooks,
 * limits, mounts and network, and takes the rest from the checkpoint. `options` may give limits, a reader, a writer and
 * the flags for profiling and stepping. */
FUELSH_API fuelsh_run* fuelsh_sandbox_resume(fuelsh_sandbox* sandbox, const void* checkpoint, size_t size,
                                             const fuelsh_run_options* options);

/* With FUELSH_RUN_DEBUG (docs/debugging.md). */
enum { FUELSH_STEP_INTO = 0, FUELSH_STEP_OVER = 1, FUELSH_STEP_OUT = 2 };
/* As fuelsh_run_step, but it also stops before the next such line. Call it again if it has not yet. */
FUELSH_API int fuelsh_run_step_line(fuelsh_run* run, int how, uint64_t fuel);
/* Replaces those of a path in the sandbox or, for "", of the run's own script. */
FUELSH_API int fuelsh_run_set_breakpoints(fuelsh_run* run, const char* file, const int* lines, size_t count);
/* How many times it has come to a line, whether or not it stopped there. */
FUELSH_API uint64_t fuelsh_run_lines_reached(const fuelsh_run* run);
/* The text that a file had when it began to run. NULL and no error if it has not. */
FUELSH_API fuelsh_bytes* fuelsh_run_source(const fuelsh_run* run, const char* file);

/* ---- HTTP ---- */

enum {
  FUELSH_HTTP_OK = 0,
  FUELSH_HTTP_CONNECT = 1,
  FUELSH_HTTP_TIMEOUT = 2,
  FUELSH_HTTP_TLS = 3,
  FUELSH_HTTP_TOO_LARGE = 4,
  FUELSH_HTTP_OTHER = 5
};
/* What a transport may leave out: "1.1" or "2", the status line's words, and the address that it connected to. */
enum { FUELSH_DETAIL_VERSION = 0, FUELSH_DETAIL_REASON = 1, FUELSH_DETAIL_ADDRESS = 2 };

/* Adds the numeric addresses of a name; none if it is unknown. */
typedef void (*fuelsh_resolve_fn)(void* user, const char* host, fuelsh_addresses* addresses);
/* Fills in the response: a status or a failure. It must not follow redirects. */
typedef void (*fuelsh_send_fn)(void* user, const fuelsh_request* request, fuelsh_response* response);

/* Carries, in place of libcurl, the requests that the allowlist has passed. The library's threads call it, several at
 * once. A call may outlast its sandbox, so keep `user` until it is released. */
FUELSH_API int fuelsh_options_set_transport(fuelsh_options* options, fuelsh_resolve_fn resolve, fuelsh_send_fn send,
                                            void* user, fuelsh_release_fn release);
/* Makes libcurl the transport, trusting these certificate authorities in place of the system's. */
FUELSH_API int fuelsh_options_set_ca_file(fuelsh_options* options, const char* host_path);
FUELSH_API int fuelsh_addresses_add(fuelsh_addresses* addresses, const char* address);

FUELSH_API const char* fuelsh_request_method(const fuelsh_request* request);
FUELSH_API const char* fuelsh_request_url(const fuelsh_request* request);
FUELSH_API const fuelsh_pairs* fuelsh_request_headers(const fuelsh_request* request);
FUELSH_API const char* fuelsh_request_body(const fuelsh_request* request, size_t* size);
FUELSH_API int64_t fuelsh_request_timeout_ns(const fuelsh_request* request);
/* 0 leaves only the other. */
FUELSH_API int64_t fuelsh_request_connect_timeout_ns(const fuelsh_request* request);
/* Resolved and checked: connect to these only. */
FUELSH_API const fuelsh_strings* fuelsh_request_addresses(const fuelsh_request* request);
/* That the run could hold of a response. */
FUELSH_API uint64_t fuelsh_request_most_bytes(const fuelsh_request* request);
/* For a transport: has the run pay for this many bytes of response in all, before they are kept. 0 means give up. */
FUELSH_API int fuelsh_request_may_hold(const fuelsh_request* request, uint64_t bytes);
/* A transport should give up soon after this returns 1. */
FUELSH_API int fuelsh_request_abandoned(const fuelsh_request* request);

FUELSH_API int fuelsh_response_set_status(fuelsh_response* response, int status);
FUELSH_API int fuelsh_response_add_header(fuelsh_response* response, const char* name, const char* value);
FUELSH_API int fuelsh_response_add_body(fuelsh_response* response, const void* data, size_t size);
FUELSH_API int fuelsh_response_set_detail(fuelsh_response* response, int detail, const char* text);
FUELSH_API int fuelsh_response_fail(fuelsh_response* response, int failure, const char* message);
FUELSH_API int fuelsh_response_status(const fuelsh_response* response);
FUELSH_API const fuelsh_pairs* fuelsh_response_headers(const fuelsh_response* response);
FUELSH_API const char* fuelsh_response_body(const fuelsh_response* response, size_t* size);
FUELSH_API int fuelsh_response_set_detail(fuelsh_response* response, int detail, const char* text);
FUELSH_API const char* fuelsh_response_detail(const fuelsh_response* response, int detail);
FUELSH_API int fuelsh_response_failure(const fuelsh_response* response);
FUELSH_API const char* fuelsh_response_error(const fuelsh_response* response);

/* ---- Looking at a script without running it ---- */

/* As `fuelsh analyze --json` and `fuelsh disasm` print them. Only the options' limits matter. */
FUELSH_API fuelsh_bytes* fuelsh_analyze(const char* script, size_t size, const fuelsh_options* options);
FUELSH_API fuelsh_bytes* fuelsh_disassemble(const char* script, size_t size, const fuelsh_options* options);

/* ---- Batches. Jobs and results are the JSON lines of `fuelsh batch`. One thread may submit while another takes. */

enum { FUELSH_BATCH_UNORDERED = 1, FUELSH_BATCH_TIMING = 2 };

/* The options are defaults and ceilings, with a timeout of 30 seconds unless they set one. 0 threads is all cores. */
FUELSH_API fuelsh_batch* fuelsh_batch_new(const fuelsh_options* options, unsigned threads, int flags);
/* The same, but it first runs `setup`, and every job starts from the shell and the files that this script leaves. */
FUELSH_API fuelsh_batch* fuelsh_batch_new_with_setup(const fuelsh_options* options, unsigned threads, int flags,
                                                     const char* setup, size_t size);
/* Cancels what is unfinished. */
FUELSH_API void fuelsh_batch_free(fuelsh_batch* batch);
/* Whether enough is queued to keep every thread busy. To hold memory flat, take a result before submitting more. */
FUELSH_API int fuelsh_batch_full(const fuelsh_batch* batch);
/* Never blocks. `line` is what the result of an invalid job will say. */
FUELSH_API int fuelsh_batch_submit(fuelsh_batch* batch, const char* job, size_t size, uint64_t line);
/* How many jobs have been submitted and their results not taken. */
FUELSH_API size_t fuelsh_batch_pending(const fuelsh_batch* batch);
/* The next result, without a newline. NULL and no error if none is pending, or none is ready in time. */
FUELSH_API fuelsh_bytes* fuelsh_batch_take(fuelsh_batch* batch, uint64_t timeout_ns);

#ifdef __cplusplus
}
#endif

#endif
