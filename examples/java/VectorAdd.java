// SPDX-License-Identifier: MIT
import com.upmem.dpu.DpuException;
import com.upmem.dpu.DpuSystem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Its argument is the executable built from ../vector-add/kernel.c. */
public final class VectorAdd {
    private static final int NR_DPUS = 64;
    private static final int NR_ELEMENTS = 1000;

    private static ByteBuffer words(int count) {
        return ByteBuffer.allocate(4 * count).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** One vector, cut into an array for each DPU. */
    private static byte[][] vector(IntUnaryOperator element) {
        byte[][] parts = new byte[NR_DPUS][];
        for (int dpu = 0; dpu < NR_DPUS; dpu++) {
            ByteBuffer part = words(NR_ELEMENTS);
            for (int i = 0; i < NR_ELEMENTS; i++) {
                part.putInt(element.applyAsInt(dpu * NR_ELEMENTS + i));
            }
            parts[dpu] = part.array();
        }
        return parts;
    }

    public static void main(String[] arguments) throws DpuException {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("usage: VectorAdd PROGRAM");
        }
        byte[][] sum = vector(i -> 0);
        try (DpuSystem system = DpuSystem.allocate(NR_DPUS, "")) {
            system.load(arguments[0]);
            system.copy("nr_elements", words(1).putInt(NR_ELEMENTS).array());
            system.copy("a", vector(i -> i));
            system.copy("b", vector(i -> 3 * i + 1));
            system.exec();
            system.copy(sum, "sum");
        }
        if (!Arrays.deepEquals(sum, vector(i -> 4 * i + 1))) {
            throw new IllegalStateException("the sums are wrong");
        }
        System.out.println("Added " + NR_DPUS * NR_ELEMENTS + " elements on " + NR_DPUS
            + " DPUs: all sums are correct");
    }
}
