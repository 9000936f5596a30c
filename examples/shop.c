/* Gives scripts a file and a command of the host's, forbids rm, streams their output, and stops a runaway.
 *
 *   cc shop.c $(pkg-config --cflags --libs fuelsh) -o shop
 */
#include <fuelsh/fuelsh.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int succeeded) {
  if (succeeded) return;
  fprintf(stderr, "shop: %s\n", fuelsh_error());
  exit(EXIT_FAILURE);
}

/* price ITEM */
static void price(void* user, fuelsh_call* call) {
  const char* item = fuelsh_strings_at(fuelsh_call_args(call), 0, NULL);
  (void)user;
  fuelsh_call_charge(call, 1000);
  if (item == NULL) fuelsh_call_fail(call, "which item?");
  else if (strcmp(item, "tea") == 0) fuelsh_call_finish(call, 0, "3\n", FUELSH_STRLEN, NULL, 0);
  else if (strcmp(item, "cake") == 0) fuelsh_call_finish(call, 0, "5\n", FUELSH_STRLEN, NULL, 0);
  else fuelsh_call_fail(call, "not on the menu");
}

static int forbid_rm(void* user, fuelsh_event* event) {
  (void)user;
  return strcmp(fuelsh_event_name(event), "rm") == 0 ? fuelsh_event_deny(event, "orders are kept") : FUELSH_OK;
}

static int print(void* user, int fd, const char* data, size_t size) {
  (void)user;
  return fwrite(data, 1, size, fd == 1 ? stdout : stderr) == size ? FUELSH_OK : FUELSH_WRITE_FAILED;
}

static fuelsh_sandbox* open_shop(void) {
  fuelsh_options* options = fuelsh_options_new();
  check(fuelsh_options_set_limit(options, FUELSH_LIMIT_FUEL, 1000000) == FUELSH_OK);
  check(fuelsh_options_add_file(options, "order", "tea\ncake\ntea\n", FUELSH_STRLEN) == FUELSH_OK);
  fuelsh_sandbox* shop = fuelsh_sandbox_new(options);
  fuelsh_options_free(options);
  check(shop != NULL);
  check(fuelsh_sandbox_add_command(shop, "price", FUELSH_COMMAND_NO_INPUT, price, NULL, NULL) == FUELSH_OK);
  check(fuelsh_sandbox_set_hook(shop, FUELSH_HOOK_BEFORE_COMMAND, forbid_rm, NULL, NULL) == FUELSH_OK);
  return shop;
}

static void run_in_slices(fuelsh_sandbox* shop, const char* script) {
  fuelsh_run_options* options = fuelsh_run_options_new();
  check(fuelsh_run_options_set_writer(options, print, NULL, NULL) == FUELSH_OK);
  fuelsh_run* run = fuelsh_sandbox_start(shop, script, FUELSH_STRLEN, options);
  fuelsh_run_options_free(options);
  check(run != NULL);

  int state;
  while ((state = fuelsh_run_step(run, 10000)) != FUELSH_DONE) {
    check(state != FUELSH_ERROR);
    if (state != FUELSH_PAUSED) fuelsh_run_wait(run);
  }
  const fuelsh_outcome* outcome = fuelsh_run_outcome(run);
  if (fuelsh_outcome_trap_kind(outcome) != NULL) puts(fuelsh_outcome_trap_message(outcome));
  printf("[status %d]\n", fuelsh_outcome_status(outcome));
  fuelsh_run_free(run);
}

int main(void) {
  fuelsh_sandbox* shop = open_shop();
  run_in_slices(shop, "while read -r item; do ((total += $(price \"$item\"))); done < order; sort -u order");
  run_in_slices(shop, "rm order 2>&1");
  run_in_slices(shop, "while ((total > 0)); do :; done");

  fuelsh_value* total = fuelsh_sandbox_variable(shop, "total");
  printf("total: %s\n", total != NULL ? fuelsh_value_text(total, 0) : "unset");
  fuelsh_value_free(total);
  fuelsh_sandbox_free(shop);
  return 0;
}
