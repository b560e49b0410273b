/* Rust's std imports ProcessPrng from bcryptprimitives.dll, which Wine 8.0 does not have. */

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T len) {
    return RtlGenRandom(bytes, (ULONG)len);
}
