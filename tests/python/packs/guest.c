// A program for test_own_packs.py, which does the thing that its argument names.
#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static volatile int zero;
static volatile uintptr_t far = (uintptr_t)-4096;

static int descend(int depth) { return zero ? 0 : descend(depth + 1) * 3 + descend(depth); }

static void use_files(void) {
  char text[32] = "";
  struct stat status;
  mkdir("/tmp/d", 0777);
  int fd = open("/tmp/d/a", O_RDWR | O_CREAT, 0666);
  write(fd, "hello", 5);
  pread(fd, text, 3, 1);
  rename("/tmp/d/a", "/tmp/d/b");
  stat("/tmp/d/b", &status);
  printf("%s %d", text, (int)status.st_size);
  DIR* folder = opendir("/tmp/d");
  for (struct dirent* entry; (entry = readdir(folder));) printf(" %s", entry->d_name);
  const time_t before = time(NULL);
  sleep(5);
  printf(" %d %s %s", (int)(time(NULL) - before), getenv("USER"),
         fgets(text, sizeof text, fopen("/opt/own/note", "r")));
}

int main(int argc, char** argv) {
  const char* what = argv[argc - 1];
  if (strcmp(what, "files") == 0) use_files();
  if (strcmp(what, "show") == 0) fputs(fgets(malloc(32), 32, fopen(argv[1], "r")), stdout);
  if (strcmp(what, "load") == 0) return *(volatile int*)far;
  if (strcmp(what, "fill") == 0) memset(argv, 0, far);
  if (strcmp(what, "call") == 0) ((void (*)(void))far)();
  if (strcmp(what, "write") == 0) return (int)write(1, (void*)far, 100);
  if (strcmp(what, "divide") == 0) return argc / zero;
  if (strcmp(what, "recurse") == 0) return descend(0);
  while (strcmp(what, "loop") == 0) zero = 0;
  return 0;
}
