/* Loads the library named by its argument as a plug-in host would: after its threads have started, and not for good. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fuelsh/fuelsh.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void* library;
static pthread_barrier_t meeting;

#define LOADED(name) ((__typeof__(&name))dlsym(library, #name))

/* The script takes enough memory to bring in the library's own allocator. */
static void run_script(void) {
  fuelsh_sandbox* sandbox = LOADED(fuelsh_sandbox_new)(NULL);
  fuelsh_outcome* outcome = LOADED(fuelsh_sandbox_run)(sandbox, "seq 200000 | sort | tail -n 1", FUELSH_STRLEN, NULL);
  fputs(LOADED(fuelsh_outcome_stdout)(outcome, NULL), stdout);
  LOADED(fuelsh_outcome_free)(outcome);
  LOADED(fuelsh_sandbox_free)(sandbox);
}

static void* early_thread(void* unused) {
  pthread_barrier_wait(&meeting); /* it is loaded */
  run_script();
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting); /* it is closed, and this thread's destructors have yet to run */
  return unused;
}

static int libc_counts_our_memory(void) {
  const size_t before = mallinfo2().uordblks;
  void* volatile block = malloc(50000);
  const size_t after = mallinfo2().uordblks;
  free(block);
  return after >= before + 50000;
}

int main(int count, char** words) {
  pthread_t thread;
  pthread_barrier_init(&meeting, NULL, 2);
  if (count != 2 || pthread_create(&thread, NULL, early_thread, NULL) != 0) return 2;
  library = dlopen(words[1], RTLD_NOW | RTLD_GLOBAL);
  if (library == NULL) {
    puts(dlerror());
    return 1;
  }
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
  run_script();
  printf("mimalloc is %s\n", dlsym(RTLD_DEFAULT, "mi_malloc") == NULL ? "private" : "global");
  printf("malloc is %s\n", libc_counts_our_memory() ? "libc's" : "replaced");
  dlclose(library);
  pthread_barrier_wait(&meeting);
  return pthread_join(thread, NULL);
}
