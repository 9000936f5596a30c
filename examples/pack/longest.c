// longest [FILE]: prints the longest line of a file, or of standard input. docs/packs.md makes a pack of it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  FILE* file = argc > 1 ? fopen(argv[1], "r") : stdin;
  if (!file) {
    perror(argv[1]);
    return 1;
  }
  char *line = NULL, *longest = strdup("");
  size_t room = 0;
  while (getline(&line, &room, file) > 0) {
    if (strlen(line) <= strlen(longest)) continue;
    free(longest);
    longest = strdup(line);
  }
  fputs(longest, stdout);
  return 0;
}
