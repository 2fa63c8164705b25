// Stands in for llama-server.exe. It has relay.js start this system's build, and prints what that prints.
#include <winsock2.h>
#include <direct.h>
#include <stdio.h>
#include <stdlib.h>

static void send_field(SOCKET relay, const wchar_t *text) {
  static char bytes[1 << 17];
  send(relay, bytes, WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes, NULL, NULL), 0);
}

int wmain(int count, wchar_t **words) {
  WSADATA started;
  WSAStartup(MAKEWORD(2, 2), &started);
  SOCKET relay = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(getenv("RELAY_PORT")))};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (connect(relay, (struct sockaddr *)&address, sizeof address) != 0) return 1;

  send_field(relay, _wgetcwd(NULL, 0));
  for (int at = 1; at < count; at++) {
    send_field(relay, words[at]);
    // As with the real server, the model cannot be deleted while this runs.
    if (wcscmp(words[at - 1], L"-m") == 0) _wfopen(words[at], L"rb");
  }
  send_field(relay, L"\x04");

  char output[4096];
  for (int size; (size = recv(relay, output, sizeof output, 0)) > 0; fflush(stderr)) fwrite(output, 1, size, stderr);
  return 0;
}
