// SPDX-License-Identifier: MIT
import java.util.HashSet;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the JUnit tests and prints TAP. */
public final class Tap extends RunListener {
    private final Set<Description> failed = new HashSet<>();

    @Override
    public void testFailure(Failure failure) {
        failed.add(failure.getDescription());
        System.out.println(failure.getTrimmedTrace());
    }

    @Override
    public void testFinished(Description test) {
        System.out.println((failed.contains(test) ? "not ok - " : "ok - ") + test.getMethodName());
    }

    public static void main(String[] arguments) {
        var core = new JUnitCore();
        core.addListener(new Tap());
        System.exit(core.run(DpuSetTest.class).wasSuccessful() ? 0 : 1);
    }
}
