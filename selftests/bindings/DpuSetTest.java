// SPDX-License-Identifier: MIT
import static org.junit.Assert.*;

import com.upmem.dpu.*;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.*;
import java.util.concurrent.*;
import org.junit.*;
import org.junit.function.ThrowingRunnable;

public final class DpuSetTest {
    private static final String PROGRAMS = System.getenv("BUILD") + "/selftests/bindings/";
    private static final String PROGRAM = PROGRAMS + "increment.v1A.dpu";
    private static final String PROFILE = "backend=simulator,simRanks=3";
    private static final int NR_DPUS = 66;

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final PrintStream stream = new PrintStream(printed);
    private DpuSystem system;
    private DpuSymbol data;

    @Before
    public void allocate() throws DpuException {
        system = DpuSystem.allocate(NR_DPUS, PROFILE);
        data = system.load(PROGRAM).get("data");
    }

    @After
    public void free() throws DpuException {
        system.free();
    }

    private static byte[] words(int... values) {
        var bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(values);
        return bytes.array();
    }

    private static byte[][] numbered(int first) {
        byte[][] table = new byte[NR_DPUS][];
        Arrays.setAll(table, i -> words(first + i, 7));
        return table;
    }

    private static byte[][] fetch(DpuSet set) throws DpuException {
        byte[][] table = new byte[set.dpus().size()][8];
        set.copy(table, "data");
        return table;
    }

    private static DpuException refused(String cause, ThrowingRunnable misuse) {
        DpuException thrown = assertThrows(DpuException.class, misuse);
        assertTrue(thrown.getMessage(), thrown.getMessage().contains(cause));
        return thrown;
    }

    private int countLogs() {
        return printed.toString().split("sum ", -1).length - 1;
    }

    @Test
    public void setsListTheirRanksAndDpus() {
        Dpu last = system.dpus().get(NR_DPUS - 1);
        DpuRank second = system.ranks().get(1);
        assertEquals(NR_DPUS, system.ranks().get(0).dpus().size() + second.dpus().size());
        assertEquals(List.of(second), last.ranks());
        assertEquals(List.of(second), second.ranks());
        assertEquals(List.of(last), last.dpus());
    }

    @Test
    public void allocationByRanksAndByProfile() throws DpuException {
        try (var ranks = DpuSystem.allocateRanks(DpuSystem.ALLOCATE_ALL, PROFILE)) {
            assertEquals(64, ranks.dpus().size());
            refused("allocation error", () -> DpuSystem.allocate(1, PROFILE));
        }
        var profile = DpuProfile.empty().target(DpuTarget.Simulator).custom("simRanks", "3");
        assertEquals(PROFILE, profile.toString());
        assertEquals("hw", DpuTarget.Hardware.toString());
        try (var all = DpuSystem.allocate(profile)) {
            assertEquals(64, all.dpus().size());
        }
        try (var rank = DpuSystem.allocate(profile.nrRanks(1))) {
            assertEquals(64, rank.dpus().size());
        }
        try (var some = DpuSystem.allocate(profile.nrDpus(5))) {
            assertEquals(5, some.dpus().size());
        }
        try (var all = DpuSystem.allocate()) {
            assertEquals(1, all.ranks().size());
        }
    }

    @Test
    public void descriptions() throws DpuException {
        DpuDescription v1b = DpuSystem.description(PROFILE + ",chipId=0x42");
        assertEquals(List.of(0x42, 0, 8, 8, 64 << 20, 15872, 3968, 16, 64, 0, 24),
            List.of(v1b.getChipId(), v1b.getBackendId(), v1b.getNrOfControlInterfaces(),
                v1b.getNrOfDpusPerControlInterface(), v1b.getMramSizeInBytes(),
                v1b.getWramSizeInWords(), v1b.getIramSizeInInstructions(),
                v1b.getNrOfThreadsPerDpu(), v1b.getNrOfAtomicBitsPerDpu(),
                v1b.getNrOfNotifyBitsPerDpu(), v1b.getNrOfWorkRegistersPerThread()));
        assertEquals(40, system.description().getNrOfNotifyBitsPerDpu());
    }

    @Test
    public void theSixCopies() throws DpuException {
        byte[][] table = new byte[NR_DPUS][8];
        system.copy("data", words(1, 2));
        assertArrayEquals(words(1, 2), fetch(system)[65]);
        system.copy(data, words(3, 4));
        assertArrayEquals(words(3, 4), fetch(system)[0]);
        system.copy("data", numbered(10));
        system.copy(table, data);
        assertArrayEquals(numbered(10), table);
        system.copy(data, numbered(20));
        assertArrayEquals(numbered(20), fetch(system));

        byte[] one = new byte[8];
        system.dpus().get(65).copy(one, "data");
        assertArrayEquals(words(85, 7), one);
        system.copy(new DpuSymbol(0x0a000000, 8), numbered(30));
        system.dpus().get(1).copy(one, new DpuSymbol(0x0a000000, 8, "spare"));
        assertArrayEquals(words(31, 7), one);
    }

    @Test
    public void execAndLog() throws DpuException {
        system.copy(data, numbered(0));
        system.copy("step", words(5));
        system.exec();
        system.dpus().get(1).log(stream);
        assertEquals("=== DPU#0x1 ===\nsum 6\n", printed.toString());
        system.exec(stream);
        assertArrayEquals(numbered(10), fetch(system));
        assertEquals(1 + NR_DPUS, countLogs());

        PrintStream out = System.out;
        System.setOut(stream);
        try {
            system.dpus().get(0).log();
        } finally {
            System.setOut(out);
        }
        assertEquals(2 + NR_DPUS, countLogs());
    }

    @Test
    public void theAllocationsStreamIsTheDefault() throws DpuException {
        try (var two = DpuSystem.allocate(2, PROFILE, stream)) {
            two.load(PROGRAM);
            two.exec();
            two.log();
            two.exec(null);
            two.async().exec();
            two.load(PROGRAMS + "quiet.v1A.dpu");
            two.exec();
            refused("never prints", two::log);
        }
        assertEquals(6, countLogs());
        try (var rank = DpuSystem.allocateRanks(1, PROFILE, stream)) {
            rank.load(PROGRAM);
            rank.exec();
        }
        assertEquals(6 + 64, countLogs());
    }

    @Test
    public void queuedCopiesSurviveTheCollector() throws DpuException {
        byte[][] byName = new byte[NR_DPUS][8], bySymbol = new byte[NR_DPUS][8];
        var gate = new CompletableFuture<Void>();
        var seen = new ConcurrentLinkedQueue<byte[]>();
        DpuSetAsync queue = system.async();

        queue.call((rank, index) -> gate.join());
        queue.copy("data", numbered(0));
        queue.copy("step", words(3));
        queue.exec(stream);
        queue.copy(byName, "data");
        queue.call((all, index) -> seen.add(byName[65].clone()), true, true);
        System.gc();
        gate.complete(null);
        queue.copy(data, words(0, 0));
        queue.copy(data, numbered(50));
        queue.exec();
        queue.copy(bySymbol, data);
        queue.sync();
        assertArrayEquals(numbered(3), byName);
        assertArrayEquals(words(68, 7), seen.remove());
        assertArrayEquals(numbered(53), bySymbol);
        assertEquals(NR_DPUS, countLogs());
    }

    @Test
    public void queuedReadsOfARankAndOfADpu() throws DpuException {
        DpuRank rank = system.ranks().get(1);
        byte[][] ofRank = new byte[rank.dpus().size()][8], ofDpu = new byte[1][8];
        system.copy(data, numbered(0));
        rank.async().copy(ofRank, data);
        system.dpus().get(64).async().copy(ofDpu, data);
        system.async().sync();
        assertArrayEquals(words(65, 7), ofRank[ofRank.length - 1]);
        assertArrayEquals(words(64, 7), ofDpu[0]);
    }

    @Test
    public void callbacksGetTheirRankOrTheWholeSet() throws DpuException {
        var calls = new ConcurrentHashMap<String, DpuSet>();
        Dpu dpu = system.dpus().get(3);
        system.async().call((rank, index) -> calls.put("rank" + index, rank));
        system.async().call((all, index) -> calls.put("all" + fetch(all).length, all), true, true);
        dpu.async().call((one, index) -> calls.put("dpu" + index, one));
        system.async().call((all, index) -> calls.put("detached" + index, all), false, true);
        system.close();
        assertEquals(Map.of("rank0", system.ranks().get(0), "rank1", system.ranks().get(1), "all66",
                         system, "dpu-1", dpu, "detached-1", system),
            calls);
    }

    @Test
    public void aFaultExplainsItselfAndAResetClearsIt() throws DpuException {
        Dpu dpu = system.dpus().get(2);
        for (DpuSet reset : List.<DpuSet>of(dpu, dpu.ranks().get(0), system)) {
            dpu.copy("step", words(-1));
            assertTrue(refused("division by zero", dpu::exec).getMessage().contains("main+2"));
            reset.reset();
            system.load(PROGRAM);
            system.exec();
        }
        dpu.copy("step", words(-1));
        refused("division by zero", () -> {
            system.async().exec();
            system.async().sync();
        });
    }

    @Test
    public void dumps() throws DpuException {
        Dpu dpu = system.dpus().get(0);
        assertEquals(24, dpu.dump().getWorkRegisters().length);
        dpu.copy("step", words(-1));
        refused("fault", dpu::exec);
        DpuFaultDump fault = dpu.debugInit();
        assertEquals(Arrays.asList(0, 2, null, null),
            Arrays.asList(fault.getBkpFaultThreadIndex(), fault.getBkpFaultId(),
                fault.getDmaFaultThreadIndex(), fault.getMemFaultThreadIndex()));
        assertEquals(List.of((byte) 0), fault.getRunningThreads());
        assertTrue(fault.getPcs()[0] > 0);
        DpuContextDump context = dpu.dump(fault);
        assertEquals(-1, context.getWorkRegisters()[0][1]);
        assertTrue(context.getZeroFlags()[0] && context.getCarryFlags()[0]);
        assertArrayEquals(new boolean[256], context.getAtomicBits());
        assertArrayEquals(fault.getPcs(), context.getPcs());
    }

    @Test
    public void misuseNamesItsCauseAndLeavesTheSetUsable() throws DpuException {
        byte[][] ragged = numbered(0), holed = numbered(0);
        ragged[5] = new byte[16];
        holed[6] = null;
        refused("array 5 has 16 bytes, but array 0 has 8", () -> system.copy(data, ragged));
        refused("array 5 has 16 bytes", () -> system.async().copy(ragged, data));
        refused("array 6 is null", () -> system.copy(holed, "data"));
        refused("3 arrays for 66 DPUs", () -> system.copy(data, new byte[3][8]));
        refused("0 arrays for 66 DPUs", () -> system.copy(new byte[0][], data));
        refused("the array is null", () -> system.copy(data, (byte[]) null));
        refused("arrays is null", () -> system.copy(data, (byte[][]) null));
        refused("symbol is null", () -> system.copy((DpuSymbol) null, words(1)));
        refused("name is null", () -> system.copy((String) null, words(1)));
        refused("NUL", () -> system.copy("data\0x", words(1, 2)));
        refused("m\u00efssing", () -> system.copy("m\u00efssing", words(1)));
        refused("missing", () -> system.load(PROGRAM).get("missing"));
        refused("64", () -> system.async().copy(data, new byte[72]));
        refused("/no/such/file", () -> system.load("/no/such/file"));
        refused("path is null", () -> system.load(null));
        refused("stream is null", () -> system.log(null));
        refused("callback is null", () -> system.async().call(null));
        refused("-2 DPUs", () -> DpuSystem.allocate(-2, null));
        refused("fast", () -> DpuSystem.allocate(1, "regionMode=fast"));
        refused("profile is null", () -> DpuSystem.allocate(null));
        system.copy(data, numbered(0));
        assertArrayEquals(numbered(0), fetch(system));
    }

    @Test
    public void whatABlockingCallbackThrowsReachesSync() throws DpuException {
        var mine = new IllegalStateException("my own");
        system.async().call((all, index) -> { throw mine; }, true, true);
        assertSame(mine, refused("my own", system.async()::sync).getCause());
    }

    @Test
    public void whatADetachedCallbackThrowsReachesClose() throws DpuException {
        system.async().call((rank, index) -> system.close(), false, false);
        refused("cannot free its own", system::close);
    }

    private CountDownLatch holdTheQueue() throws DpuException {
        var gate = new CountDownLatch(1);
        system.async().call((all, index) -> {
            try {
                gate.await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }, true, true);
        return gate;
    }

    @Test
    public void closeThrowsAFailureThatNoCallHas() throws DpuException {
        system.copy("step", words(-1));
        CountDownLatch gate = holdTheQueue();
        system.async().exec();
        system.async().copy(new byte[NR_DPUS][8], data);
        gate.countDown();
        refused("division by zero", system::close);
    }

    @Test
    public void aDiscardedCopyLetsGoOfItsArrays() throws DpuException {
        byte[][] table = new byte[NR_DPUS][8];
        var alive = new WeakReference<>(table[0]);
        system.copy("step", words(-1));
        CountDownLatch gate = holdTheQueue();
        system.async().exec();
        system.async().copy(table, data);
        table = null;
        gate.countDown();
        for (DpuRank rank : system.ranks()) {
            refused("division by zero", rank.async()::sync);
        }
        System.gc();
        assertNull(alive.get());
    }

    @Test
    public void aSetThatIsDroppedIsFreed() throws DpuException {
        DpuSystem.allocateRanks(1, PROFILE).load(PROGRAM);
        try (var again = DpuSystem.allocateRanks(1, PROFILE)) {
            assertEquals(1, again.ranks().size());
        }
    }

    @Test
    public void useAfterClose() throws DpuException {
        Dpu dpu = system.dpus().get(0);
        DpuSetAsync queue = system.async();
        system.close();
        for (ThrowingRunnable use : List.<ThrowingRunnable>of(system::exec, system::reset, dpu::log,
                 dpu::dump, queue::sync, queue::exec, () -> system.load(PROGRAM),
                 () -> fetch(dpu), () -> queue.copy(data, words(1, 2)),
                 () -> queue.call((set, index) -> {}))) {
            refused("freed", use);
        }
    }

    @Test
    public void closeWaitsForCallsOnOtherThreads() throws Exception {
        var started = new CountDownLatch(1);
        var user = new FutureTask<DpuException>(() -> refused("freed", () -> {
            for (;; started.countDown()) {
                fetch(system);
            }
        }));
        new Thread(user).start();
        started.await();
        system.close();
        assertNotNull(user.get());
    }
}
