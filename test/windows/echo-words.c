// Prints the variable NOTE and its own words, each in square brackets and as UTF-16 units in hexadecimal.
#include <stdio.h>
#include <stdlib.h>

static void print_units(const wchar_t *text) {
  printf("[");
  for (; text && *text; text++) printf("%04x", *text);
  printf("]");
}

int wmain(int count, wchar_t **words) {
  printf("\nECHOED ");
  print_units(_wgetenv(L"NOTE"));
  for (int at = 1; at < count; at++) print_units(words[at]);
  printf("\n");
  return 0;
}
