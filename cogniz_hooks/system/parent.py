"""Notice the end of the process that started this one."""

import os
import sys
import threading
import time

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _SYNCHRONIZE, _QUERY_LIMITED_INFORMATION = 0x100000, 0x1000
    _FOREVER = wintypes.DWORD(0xFFFFFFFF)
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.OpenProcess.restype = wintypes.HANDLE

    def _wait_for_end_of(parent: int) -> None:
        """Windows keeps a parent's id after its end, so we wait on its handle.

        An environment's python.exe only starts the real one and waits for it. Our parent is behind that.
        """
        process = _open(parent)
        while process and _is_a_launcher(process):
            process = _open(_parent_of(process))
        if not process or _kernel.WaitForSingleObject(process, _FOREVER) != 0:
            threading.Event().wait()  # It cannot be watched, which is no sign that it has ended.

    def _open(process_id: int) -> wintypes.HANDLE:
        access = _SYNCHRONIZE | _QUERY_LIMITED_INFORMATION
        return wintypes.HANDLE(_kernel.OpenProcess(access, False, process_id))

    def _is_a_launcher(process: wintypes.HANDLE) -> bool:
        program = ctypes.create_unicode_buffer(32768)
        _kernel.QueryFullProcessImageNameW(process, 0, program, ctypes.byref(wintypes.DWORD(len(program))))
        folder = os.path.dirname(os.path.realpath(program.value))
        return folder == os.path.realpath(os.path.join(sys.prefix, "Scripts"))

    def _parent_of(process: wintypes.HANDLE) -> int:
        basics = (ctypes.c_size_t * 6)()  # PROCESS_BASIC_INFORMATION, which ends with the parent's id.
        ctypes.WinDLL("ntdll").NtQueryInformationProcess(process, 0, basics, ctypes.sizeof(basics), None)
        return int(basics[-1])

else:

    def _wait_for_end_of(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)


def end_with_parent() -> None:
    """The end of stdin is not enough: another child of a killed agent may hold the pipe open."""
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()


def _end_with(parent: int) -> None:
    _wait_for_end_of(parent)
    os._exit(0)
