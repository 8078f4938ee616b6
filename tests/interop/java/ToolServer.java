import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.tools.consumer.ConsoleConsumer;

/**
 * Runs main classes on request, one at a time, as if each had a JVM of its own.
 *
 * <p>A request on standard input is the number of arguments, then the tool's input, its class and
 * its arguments. The reply is the exit status, then the tool's output and its errors. Numbers are
 * big-endian ints, and each other field follows its length.
 */
public final class ToolServer {
  /** Unwinds a tool that asked to exit. */
  private static final class Exited extends Error {
    private static final long serialVersionUID = 1;
  }

  private static final ByteArrayOutputStream OUT = new ByteArrayOutputStream();
  private static final ByteArrayOutputStream ERR = new ByteArrayOutputStream();

  private final List<Runnable> shutdownHooks = new ArrayList<>();
  private Integer status;
  private byte[] out;
  private byte[] err;

  public static void main(String[] unused) throws IOException, ReflectiveOperationException {
    var requests = new DataInputStream(System.in);
    var replies = new DataOutputStream(new BufferedOutputStream(System.out));
    while (true) {
      String[] arguments;
      try {
        arguments = new String[requests.readInt()];
      } catch (EOFException end) {
        Runtime.getRuntime().halt(0);
        return;
      }
      System.setIn(new ByteArrayInputStream(readField(requests)));
      String mainClass = new String(readField(requests), StandardCharsets.UTF_8);
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = new String(readField(requests), StandardCharsets.UTF_8);
      }
      var run = new ToolServer();
      run.execute(mainClass, arguments);
      replies.writeInt(run.status);
      for (byte[] field : List.of(run.out, run.err)) {
        replies.writeInt(field.length);
        replies.write(field);
      }
      replies.flush();
    }
  }

  private static byte[] readField(DataInputStream requests) throws IOException {
    return requests.readNBytes(requests.readInt());
  }

  private void execute(String mainClass, String[] arguments) throws ReflectiveOperationException {
    forgetEarlierRuns();
    Exit.Procedure exit =
        (code, message) -> {
          finish(code);
          throw new Exited();
        };
    Exit.setExitProcedure(exit);
    Exit.setHaltProcedure(exit);
    Exit.setShutdownHookAdder((name, hook) -> shutdownHooks.add(hook));
    try {
      Class.forName(mainClass).getMethod("main", String[].class).invoke(null, (Object) arguments);
      finish(0);
    } catch (InvocationTargetException thrown) {
      thrown.getCause().printStackTrace();
      finish(1);
    }
  }

  private static void forgetEarlierRuns() throws ReflectiveOperationException {
    OUT.reset();
    ERR.reset();
    System.setOut(new PrintStream(OUT, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(ERR, true, StandardCharsets.UTF_8));
    Field consumed = ConsoleConsumer.class.getDeclaredField("messageCount");
    consumed.setAccessible(true);
    consumed.setInt(null, 0);
  }

  /** Only the first exit counts: some tools catch everything, Exited too, and exit again. */
  private void finish(int code) {
    if (status != null) {
      return;
    }
    status = code;
    shutdownHooks.forEach(Runnable::run);
    out = OUT.toByteArray();
    err = ERR.toByteArray();
  }
}
