package snakepit;

import com.google.protobuf.DescriptorProtos.MethodOptions.IdempotencyLevel;
import com.google.protobuf.Message;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import snakepit.v1.ErrorReason;

/**
 * Decides which calls may be sent again and after which failures, and paces one call's attempts.
 */
final class Retry {
  private static final String REQUEST_ID = "request_id";
  private static final long FIRST_MILLIS = 50;
  private static final long LONGEST_MILLIS = 1000;

  private long millis = FIRST_MILLIS;

  /** Whether the contract gives this method a request_id or an idempotency_level. */
  static boolean isRepeatable(MethodDescriptor<?, ?> method) {
    if (!(method.getSchemaDescriptor() instanceof ProtoMethodDescriptorSupplier schema)) {
      return false;
    }
    var contract = schema.getMethodDescriptor();
    return contract.getOptions().getIdempotencyLevel() != IdempotencyLevel.IDEMPOTENCY_UNKNOWN
        || contract.getInputType().findFieldByName(REQUEST_ID) != null;
  }

  /** The request with a random request_id, if it has that field and left it empty. */
  @SuppressWarnings("unchecked") // A message's builder builds that message's own class.
  static <Q> Q withRequestId(Q request) {
    if (request instanceof Message message) {
      var id = message.getDescriptorForType().findFieldByName(REQUEST_ID);
      if (id != null && !message.hasField(id)) {
        return (Q) message.toBuilder().setField(id, UUID.randomUUID().toString()).build();
      }
    }
    return request;
  }

  /**
   * Whether an attempt ended without the server's answer. A reset stream, lost trailers or a
   * proxy's timeout can have any of these codes, but no ErrorInfo. So can the call's own deadline,
   * which the caller must check for itself.
   */
  static boolean isBroken(StatusRuntimeException failure) {
    return switch (failure.getStatus().getCode()) {
      case UNAVAILABLE -> true;
      case UNKNOWN, INTERNAL, CANCELLED, DEADLINE_EXCEEDED -> Errors.errorInfo(failure).isEmpty();
      default -> false;
    };
  }

  /** Unlike a call, a stream also waits until the server has room for it. */
  static boolean isResumable(StatusRuntimeException failure) {
    return isBroken(failure) || Errors.reason(failure) == ErrorReason.ERROR_REASON_LIMIT_REACHED;
  }

  /** The error for the end of a stream that should never end: even OK becomes UNAVAILABLE. */
  static StatusRuntimeException asBreak(Status status, Metadata trailers) {
    return status.isOk()
        ? Status.UNAVAILABLE.withDescription("the server ended the stream").asRuntimeException()
        : status.asRuntimeException(trailers);
  }

  /** The next of the growing, jittered pauses. */
  long nextPauseMillis() {
    long pause = ThreadLocalRandom.current().nextLong(millis / 2, millis);
    millis = Math.min(2 * millis, LONGEST_MILLIS);
    return pause;
  }

  void reset() {
    millis = FIRST_MILLIS;
  }
}
