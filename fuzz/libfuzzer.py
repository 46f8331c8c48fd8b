"""Runs a Python function under libFuzzer, which `fuzz/run` preloads, with the package's branches as coverage."""

import ctypes
import os
import sys
import traceback
from collections.abc import Callable
from types import CodeType

COUNTER_COUNT = 1 << 16

type Target = Callable[[bytes], None]

_process = ctypes.CDLL(None)
_counters = (ctypes.c_uint8 * COUNTER_COUNT)()
_addresses = (ctypes.c_size_t * (2 * COUNTER_COUNT))()  # libFuzzer requires an address and flags for each counter


def run_fuzzer(target: Target, source_directory: str, arguments: list[str]) -> None:
    """Call `target` until libFuzzer's `arguments` stop it. An exception aborts, so that libFuzzer saves the input."""

    def run_target(address: int, size: int) -> int:
        try:
            target(ctypes.string_at(address, size))
        except Exception:
            traceback.print_exc()
            os.abort()
        return 0

    _enable_branch_coverage(source_directory)
    argument_values = (ctypes.c_char_p * (len(arguments) + 1))(*map(os.fsencode, arguments))
    _process.LLVMFuzzerRunDriver(
        ctypes.byref(ctypes.c_int(len(arguments))),
        ctypes.byref(ctypes.pointer(argument_values)),
        ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)(run_target),
    )


def _enable_branch_coverage(source_directory: str) -> None:
    monitoring, events = sys.monitoring, sys.monitoring.events

    def count_branch(code: CodeType, source_offset: int, destination_offset: int) -> object:
        if not code.co_filename.startswith(source_directory):
            return monitoring.DISABLE
        _counters[hash((id(code), source_offset, destination_offset)) % COUNTER_COUNT] += 1
        return None

    _process["__sanitizer_cov_8bit_counters_init"](_counters, ctypes.byref(_counters, COUNTER_COUNT))
    _process["__sanitizer_cov_pcs_init"](_addresses, ctypes.byref(_addresses, ctypes.sizeof(_addresses)))
    monitoring.use_tool_id(monitoring.COVERAGE_ID, "libFuzzer")
    for event in (events.BRANCH_LEFT, events.BRANCH_RIGHT):
        monitoring.register_callback(monitoring.COVERAGE_ID, event, count_branch)
    monitoring.set_events(monitoring.COVERAGE_ID, events.BRANCH_LEFT | events.BRANCH_RIGHT)
