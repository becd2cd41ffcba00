/* Fills two gaps in Wine 8. Every Rust program loads this DLL, so it needs no help to get in. */
#include <windows.h>

#include <ntsecapi.h>

/* Rust's standard library gets random bytes from this function, which Wine lacks. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) {
  return RtlGenRandom(data, size);
}

/* tray-icon drops each click unless Shell_NotifyIconGetRect succeeds, and Wine's always fails. It
   becomes `xor eax, eax; ret`, which succeeds and leaves the rectangle empty. */
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
  static const BYTE succeed[] = {0x31, 0xc0, 0xc3};
  HMODULE shell = reason == DLL_PROCESS_ATTACH ? GetModuleHandleA("shell32.dll") : NULL;
  void *stub = shell ? GetProcAddress(shell, "Shell_NotifyIconGetRect") : NULL;
  DWORD protection;
  if (stub && VirtualProtect(stub, sizeof succeed, PAGE_EXECUTE_READWRITE, &protection)) {
    memcpy(stub, succeed, sizeof succeed);
    VirtualProtect(stub, sizeof succeed, protection, &protection);
  }
  return TRUE;
}
