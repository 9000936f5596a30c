// How a program, a thread and a signal handler start: the parts of musl that are written in assembly elsewhere.
#define _GNU_SOURCE
#include <elf.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "libc.h"
#include "pthread_impl.h"

#define EXPORT(name) __attribute__((export_name(name)))

// Calls that Linux does not have; wasi/linux_calls.def lists them.
enum { SYS_arguments = 1000, ARCH_SET_FS = 0x1002 };

uintptr_t __thread_pointer;

void __wasm_call_ctors(void);
weak int __main_argc_argv(int, char**);
weak int __main_void(void);

int __set_thread_area(void* thread) {
  __thread_pointer = (uintptr_t)thread;
  return (int)__syscall(SYS_arch_prctl, ARCH_SET_FS, thread, &__thread_pointer);
}

// The host lays out argc, argv, the environment and the auxiliary vector as Linux does on a new stack.
static long* fetch_arguments(void) {
  long size = __syscall(SYS_arguments, 0, 0);
  long* block = malloc(size);
  if (!block) __builtin_trap();
  __syscall(SYS_arguments, block, size);
  return block;
}

// This runs a second time in a memory image, whose C library is already set up.
EXPORT("_start") void _start(void) {
  static struct pthread before_setup;  // malloc wants a thread
  int from_image = __thread_pointer != 0;
  if (!from_image) __thread_pointer = (uintptr_t)&before_setup;
  long* block = fetch_arguments();
  int argc = (int)block[0];
  char** argv = (char**)(block + 1);
  if (from_image) {
    __environ = argv + argc + 1;
    __set_thread_area(__pthread_self());
    __pthread_self()->tid = (int)__syscall(SYS_set_tid_address, &__thread_list_lock);
  } else {
    __init_libc(argv + argc + 1, argv[0]);
    __wasm_call_ctors();
  }
  // musl would write the first line at once wherever it goes, which glibc does not.
  setvbuf(stdout, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, 0);
  exit(__main_argc_argv ? __main_argc_argv(argc, argv) : __main_void());
}

struct thread_entry {
  int (*function)(void*);
  void* argument;
};

// The host starts a thread here, with the stack pointer at its entry.
EXPORT("_start_thread") void _start_thread(struct thread_entry* entry) {
  __syscall(SYS_exit, entry->function(entry->argument));
}

EXPORT("_run_handler") void _run_handler(uintptr_t handler, long signal, long flags) {
  siginfo_t info = {.si_signo = (int)signal};
  if (flags & SA_SIGINFO) {
    ((void (*)(int, siginfo_t*, void*))handler)((int)signal, &info, 0);
  } else {
    ((void (*)(int))handler)((int)signal);
  }
}

int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...) {
  if (flags & CLONE_VFORK) {
    int child = (int)__syscall(SYS_vfork);
    if (child == 0) __syscall(SYS_exit_group, function(argument));
    return child;
  }
  va_list rest;
  va_start(rest, argument);
  void* parent_tid = va_arg(rest, void*);
  struct pthread* thread = va_arg(rest, struct pthread*);
  void* child_tid = va_arg(rest, void*);
  va_end(rest);
  struct thread_entry* entry = (struct thread_entry*)((uintptr_t)stack & -16UL) - 1;
  *entry = (struct thread_entry){function, argument};
  char* stack_floor = (char*)thread->stack - thread->stack_size;
  return (int)__syscall(SYS_clone, flags, entry, parent_tid, child_tid, thread, stack_floor);
}

pid_t vfork(void) { return (pid_t)__syscall_ret(__syscall(SYS_vfork)); }

// free() uses no stack once it has let other threads have the block.
void __unmapself(void* base, size_t size) {
  free(base);
  __syscall(SYS_exit, 0);
}

void __restore_rt(void) {}
