# SPDX-License-Identifier: MIT
import array
import gc
import io
import os
import select
import signal
import struct
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest

from dpu import ALLOCATE_ALL, DpuContext, DpuError, DpuSet, DpuSymbol

PROGRAMS = Path(os.environ["BUILD"], "selftests/bindings")
PROGRAM = PROGRAMS / "increment.v1A.dpu"
ENDLESS = PROGRAMS / "endless.v1A.dpu"
PROFILE = "backend=simulator,simRanks=2"
NR_DPUS = 66


@pytest.fixture
def dpus():
    with DpuSet(NR_DPUS, profile=PROFILE, binary=PROGRAM) as allocated:
        yield allocated


def numbered(first):
    return [struct.pack("II", first + i, 7) for i in range(NR_DPUS)]


def fetch(dpus, symbol="data", **options):
    buffers = [bytearray(8) for _ in dpus]
    dpus.copy(buffers, symbol, **options)
    return buffers


def test_sets_list_their_ranks_and_dpus(dpus):
    assert len(dpus) == NR_DPUS
    assert list(dpus) == dpus.dpus() == [dpu for rank in dpus.ranks() for dpu in rank]
    assert dpus.dpus()[-1].ranks() == [dpus.ranks()[1]]
    with pytest.raises(DpuError, match="allocation error"):
        DpuSet(nr_ranks=1, profile=PROFILE)


@pytest.mark.parametrize(
    ("count", "expected"), [({}, 128), ({"nr_dpus": ALLOCATE_ALL}, 128), ({"nr_ranks": 1}, 64)]
)
def test_counts(count, expected):
    with DpuSet(profile=PROFILE, **count) as allocated:
        assert len(allocated) == expected


def test_a_failed_constructor_holds_nothing():
    with pytest.raises(DpuError, match="/no/such/file"):
        DpuSet(profile=PROFILE, binary="/no/such/file")
    DpuSet(profile=PROFILE, nr_ranks=2).free()


@pytest.mark.parametrize("binary", [PROGRAM, str(PROGRAM), PROGRAM.read_bytes()], ids=type)
def test_load_gives_the_symbols(dpus, binary):
    program = dpus.load(binary)
    data = program.get_symbol("data")
    assert (data.name, data.value() >> 27, data.size()) == ("data", 1, 64)
    assert program.get_symbol("word") is None
    assert {"data", "step"} <= program.fetch_all_symbols().keys()


@pytest.mark.parametrize("symbol", ["data", DpuSymbol("spare", (0x0A000000, 64))], ids=type)
def test_copies(dpus, symbol):
    dpus.copy(symbol, b"abcdefgh12345678")
    assert fetch(dpus, symbol, offset=8) == [b"12345678"] * NR_DPUS
    dpus.copy(symbol, [None, *numbered(0)[1:]])
    assert fetch(dpus, symbol) == [b"abcdefgh", *numbered(0)[1:]]
    dpus.copy(symbol, b"ABCDEFGH........", size=8, offset=8)
    one = bytearray(24)
    dpus.dpus()[65].copy(one, symbol, size=16)
    assert one == numbered(0)[65] + b"ABCDEFGH" + bytes(8)


def test_any_buffer_moves_in_place(dpus):
    table = np.arange(NR_DPUS * 4, dtype=np.uint32).reshape(NR_DPUS, 2, 2)
    table.flags.writeable = False
    dpus.copy("data", list(table))
    back = np.zeros_like(table)
    dpus.copy(list(back), "data")
    assert (back == table).all()

    # Only a buffer that is not copied can still be changed while its transfer waits.
    gate, words = threading.Event(), array.array("I", [1, 2])
    dpus.call(lambda *_: gate.wait(), None, async_mode=True)
    dpus.copy("data", words, async_mode=True)
    words[0] = 5
    try:
        with pytest.raises(BufferError):
            words.append(3)
    finally:
        gate.set()
    assert fetch(dpus)[65] == struct.pack("II", 5, 2)


def test_symbols_are_attributes(dpus):
    dpus.step = struct.pack("I", 9)
    assert dpus.step.uint32() == [9] * NR_DPUS
    pair = dpus.dpus()[0].pair
    assert pair.data() == struct.pack("ii", 1, -2)
    names = ["int8", "uint8", "int16", "uint16", "int32", "uint32"]
    for name, code in zip(names, "bBhHiI"):
        assert list(getattr(pair, name)()) == list(array.array(code, bytes(pair.data())))
    assert (pair.int64(), pair.uint64()) == (1 - (2 << 32), 2**64 + 1 - (2 << 32))
    dpus.pair = struct.pack("d", 2.0)
    assert dpus.dpus()[0].pair.double() == 2.0
    assert list(dpus.dpus()[0].pair.float()) == [0.0, 2.0]
    with pytest.raises(DpuError, match="4 bytes"):
        dpus.step.int64()
    with pytest.raises(AttributeError, match="missing"):
        dpus.missing.data()


def test_exec_and_logs(dpus, capsys):
    dpus.data, dpus.step = numbered(0), struct.pack("I", 10)
    text, binary = io.StringIO(), io.BytesIO()
    dpus.exec(log={dpus.dpus()[1]: text})
    assert fetch(dpus) == numbered(10)
    assert text.getvalue() == "=== DPU#0x1 ===\nsum 11\n"
    dpus.log(binary)
    assert binary.getvalue().count(b"sum") == NR_DPUS
    assert capsys.readouterr().out == ""
    dpus.dpus()[2].log()
    assert capsys.readouterr().out == "=== DPU#0x2 ===\nsum 12\n"


def test_the_allocations_streams_are_the_default():
    streams = [io.StringIO(), io.StringIO()]
    with DpuSet(2, profile=PROFILE, binary=PROGRAM, log=streams) as two:
        two.exec()
        two.log()
        two.load(PROGRAMS / "quiet.v1A.dpu")
        two.exec()
        with pytest.raises(DpuError, match="never prints"):
            two.log()
    assert [stream.getvalue().count("sum 0\n") for stream in streams] == [2, 2]


def test_queued_buffers_live_until_their_copy_ends_and_no_longer():
    with DpuSet(NR_DPUS, profile=PROFILE, binary=PROGRAM, async_mode=True) as queue:
        gate, step = threading.Event(), np.array([3], dtype=np.uint32)
        alive = weakref.ref(step)
        queue.call(lambda *_: gate.wait(), None)
        queue.copy("data", numbered(0))
        queue.copy("step", step)
        queue.exec()
        result = fetch(queue)
        del step
        gc.collect()
        kept = alive() is not None
        gate.set()
        queue.sync()
        assert kept
        assert result == numbered(3)
        assert alive() is None


def test_callbacks_get_their_rank_or_the_whole_set(dpus):
    calls = []

    def record(part, index, arg):
        calls.append((arg, index, part, len(fetch(part))))

    dpus.call(record, "a")
    dpus.call(record, "b", async_mode=True, single_call=True)
    dpus.dpus()[3].call(record, "c")
    dpus.call(record, "d", async_mode=True, is_blocking=False, single_call=True)
    dpus.free()
    first, second = dpus.ranks()
    assert sorted(calls, key=lambda call: call[:2]) == [
        ("a", 0, first, len(first)),
        ("a", 1, second, len(second)),
        ("b", 0xFFFFFFFF, dpus, NR_DPUS),
        ("c", 0xFFFFFFFF, dpus.dpus()[3], 1),
        ("d", 0xFFFFFFFF, dpus, NR_DPUS),
    ]


def test_checkpoints(dpus):
    dpu, other = dpus.dpus()[:2]
    dpu.step = struct.pack("i", -1)
    with pytest.raises(DpuError):
        dpu.exec()
    context = DpuContext.from_buffer(bytes(dpu.checkpoint(mram=False).serialize()))
    assert (context.bkp_fault(), context.dma_fault(), context.mem_fault()) == ((0, 2), None, None)
    thread = context.threads[0]
    assert (thread.idx, thread.regs()[1], thread.zf(), thread.cf()) == (0, 0xFFFFFFFF, True, True)
    assert context.iram()[thread.pc()] == 0x7E6320200000
    assert (context.mram(), len(context.wram())) == (None, 16384)
    assert context.atomic_bits() == [False] * 256
    other.restore(context, mram=False)
    assert other.checkpoint(iram=False, mram=False).wram() == context.wram()
    with pytest.raises(DpuError, match="one DPU"):
        dpus.checkpoint()
    with pytest.raises(DpuError):
        DpuContext.from_buffer(b"junk")


@pytest.mark.parametrize("queued", [False, True])
def test_a_fault_explains_itself(dpus, queued):
    dpus.dpus()[2].step = struct.pack("i", -1)
    with pytest.raises(DpuError, match=r"division by zero.*main\+2") as caught:
        dpus.exec(async_mode=queued)
        dpus.sync()
    assert caught.value.code & 0xFFFF == 23


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda d: d.copy("data", None), "is None"),
        (lambda d: d.copy("data", 5), "not a usable buffer"),
        (lambda d: d.copy("data", [bytes(8)] * 65 + [bytes(16)]), "from 8 to 16 bytes"),
        (lambda d: d.copy("data", [bytes(8)] * 3), "3 buffers for 66 DPUs"),
        (lambda d: d.copy([bytes(8)] * 66, "data"), "read-only"),
        (lambda d: d.copy("data", np.zeros(16, np.uint8)[::2]), "not contiguous"),
        (lambda d: d.copy("data", bytes(8), size=16), "has 8 bytes, not 16"),
        (lambda d: d.copy("data", bytes(8), offset=2**32), "offset must be"),
        (lambda d: d.copy("data", bytes(72)), "64"),
        (lambda d: d.copy("data", "step"), "exactly one"),
        (lambda d: d.copy("data\0x", bytes(8)), "NUL"),
        (lambda d: d.copy("missing", bytes(8)), "missing"),
        (lambda d: d.load(b"junk"), "ELF"),
        (lambda d: d.load(), "binary"),
        (lambda d: d.load(c_source="int main() {}"), "names no file"),
        (lambda d: d.log([sys.stdout]), "1 log streams for 66 DPUs"),
        (lambda d: d.log({d: sys.stdout}), "not a DPU"),
        (lambda d: d.exec(log=5), "write method"),
        (lambda d: d.call(None, None), "not callable"),
        (lambda d: d.call(print, None, is_blocking=False), "nonblocking"),
        (lambda d: d.call(lambda *_: d.free(), None), "cannot free its own"),
        (lambda d: d.dpus()[0].restore(None), "not a DpuContext"),
        (lambda d: d.ranks()[0].free(), "whole allocation"),
        (lambda d: DpuSet(1, 1), "not both"),
        (lambda d: DpuSet(-2), "count must be"),
        (lambda d: DpuSet(c_source="int main() {}"), "names no file"),
        (lambda d: DpuSet(profile="regionMode=fast"), "fast"),
    ],
)
def test_misuse_names_its_cause_and_leaves_the_set_usable(dpus, misuse, cause):
    with pytest.raises(DpuError, match=cause):
        misuse(dpus)
    dpus.copy("data", numbered(0))
    assert fetch(dpus) == numbered(0)


@pytest.mark.parametrize("blocking", [True, False])
def test_what_a_callback_raises_reaches_the_caller(dpus, blocking):
    with pytest.raises(DpuError, match="ZeroDivisionError") as caught:
        dpus.call(lambda *_: 1 / 0, None, True, blocking, single_call=True)
        dpus.sync()
        dpus.free()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_use_after_free(dpus):
    dpu = dpus.dpus()[0]
    dpus.free()
    uses = [dpus.exec, dpus.sync, dpu.log, dpu.checkpoint, lambda: dpu.step]
    for use in [*uses, lambda: dpus.load(PROGRAM), lambda: dpus.call(print, None)]:
        with pytest.raises(DpuError, match="freed"):
            use()


def test_the_interpreter_waits_for_queued_work():
    script = f"""
import time, dpu
dpus = dpu.DpuSet(1, profile="{PROFILE}", async_mode=True)
dpus.call(lambda *_: time.sleep(0.2) or print("called"), None)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "called\n"


def test_one_buffer_is_filled_from_the_last_dpu(dpus):
    last = bytearray(8)
    dpus.copy("data", numbered(0))
    dpus.copy(last, "data")
    assert last == numbered(0)[-1]


def test_leaving_a_block_raises_a_failure_that_no_call_has():
    gate = threading.Event()
    queue = DpuSet(1, profile=PROFILE, binary=PROGRAM, async_mode=True)
    with pytest.raises(DpuError, match="division by zero"), queue:
        queue.call(lambda *_: gate.wait(), None)
        queue.copy("step", struct.pack("i", -1))
        queue.exec()
        fetch(queue)
        gate.set()
    DpuSet(profile=PROFILE, nr_ranks=2).free()


def test_the_buffer_of_a_discarded_copy_is_let_go():
    with DpuSet(1, profile=PROFILE, binary=PROGRAM, async_mode=True) as queue:
        gate, step = threading.Event(), np.array([3], dtype=np.uint32)
        alive = weakref.ref(step)
        queue.call(lambda *_: gate.wait() / 0, None)
        queue.copy("step", step)
        del step
        gate.set()
        with pytest.raises(DpuError, match="ZeroDivisionError"):
            queue.sync()
        gc.collect()
        assert alive() is None


def test_a_set_that_is_dropped_is_freed():
    gc.disable()
    try:
        dpu = DpuSet(nr_ranks=2, profile=PROFILE, binary=PROGRAM).dpus()[0]
        dpu.exec()
        del dpu
        DpuSet(nr_ranks=2, profile=PROFILE).free()
    finally:
        gc.enable()


def interrupted(script):
    """The output of a script that gets Ctrl-C once it has printed a line and gone quiet."""
    prologue = f"import dpu\nd = dpu.DpuSet(1, profile='{PROFILE}', binary='{ENDLESS}')\n"
    with subprocess.Popen(
        [sys.executable, "-u", "-c", prologue + script],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            child.stdout.readline()
            select.select([child.stdout], [], [], 0.5)
            child.send_signal(signal.SIGINT)
            return child.communicate(timeout=120)[0], child.returncode
        finally:
            child.kill()


@pytest.mark.parametrize("wait", ["d.exec()", "d.exec(async_mode=True); d.sync()"])
def test_ctrl_c_ends_a_wait_for_an_endless_run(wait):
    script = f"""
try:
    with d:
        print("waiting")
        {wait}
except KeyboardInterrupt:
    print("interrupted")
"""
    assert interrupted(script) == ("interrupted\n", 0)


def test_a_copy_that_is_interrupted_on_a_full_queue_keeps_its_buffer():
    script = """
import threading
gate = threading.Event()
d.call(lambda *_: gate.wait(), None, async_mode=True)
try:
    print("filling")
    while True:
        d.copy("big", b"x" * (1 << 20), async_mode=True)
except KeyboardInterrupt:
    gate.set()
d.sync()
print(bytes(d.big.data()) == b"x" * (1 << 20))
"""
    assert interrupted(script) == ("True\n", 0)


def test_a_forked_child_has_its_own_sets_and_can_exit():
    script = f"""
import os, sys, dpu
with dpu.DpuSet(1, profile="{PROFILE}", binary="{PROGRAM}") as inherited:
    inherited.exec()
    if not os.fork():
        try:
            inherited.exec()
        except dpu.DpuError as error:
            print("forked" in str(error))
        with dpu.DpuSet(1, profile="{PROFILE}", binary="{PROGRAM}") as own:
            own.exec()
        sys.exit(7)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
    inherited.exec()
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120)
    assert output == "True\n7\n"


def test_a_program_is_built_from_c_and_assembly(tmp_path):
    helper = tmp_path / "seven.S"
    helper.write_text("#define SEVEN 7\n.globl seven\nseven: move r0, SEVEN\njump r23\n")
    source = io.StringIO(
        "#include <attributes.h>\n__host int answer;\nint seven(void);\n"
        "int main(void) { answer = 6 * seven(); return 0; }\n"
    )
    for chip in "v1A", "v1B":
        source.seek(0)
        profile = f"{PROFILE},chipId={chip}"
        with DpuSet(1, profile=profile, c_source=source, asm_source=helper) as one:
            one.exec()
            assert one.answer.uint32() == 42


def test_assembly_alone_is_a_whole_program():
    source = io.StringIO(
        ".section .dpu_host\n.globl answer\nanswer: .long 0\n.size answer, 4\n"
        ".text\n.globl __bootstrap\n__bootstrap: sw zero, answer, 5\nstop\n"
    )
    with DpuSet(1, profile=PROFILE, asm_source=source) as one:
        one.exec()
        assert one.answer.uint32() == 5


def test_a_source_that_does_not_compile_raises_the_compilers_message(dpus):
    with pytest.raises(DpuError, match="undeclared identifier 'nonsense'"):
        dpus.load(c_source=io.StringIO("int main(void) { return nonsense; }"))
