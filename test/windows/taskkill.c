// Stands in for `taskkill /pid ID /t /f`, since Wine's own has no /t.
#include <windows.h>
#include <stdlib.h>
#include <tlhelp32.h>

static BOOL end_tree(DWORD id) {
  HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  PROCESSENTRY32 entry = {.dwSize = sizeof entry};
  for (BOOL found = Process32First(processes, &entry); found; found = Process32Next(processes, &entry))
    if (entry.th32ParentProcessID == id) end_tree(entry.th32ProcessID);
  return TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, id), 1);
}

int wmain(int count, wchar_t **words) {
  if (_wgetenv(L"TASKKILL_FAILS")) return 1;
  return count > 2 && end_tree(_wtoi(words[2])) ? 0 : 128;
}
