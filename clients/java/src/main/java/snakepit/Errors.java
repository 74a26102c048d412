package snakepit;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.rpc.BadRequest;
import com.google.rpc.ErrorInfo;
import io.grpc.protobuf.StatusProto;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import snakepit.v1.ErrorReason;

/** Reads the details that the server attaches to a failed call, from an exception or its causes. */
public final class Errors {
  private Errors() {}

  /**
   * Why a call failed. ERROR_REASON_UNSPECIFIED if the server gave no reason, as when it was never
   * reached, or gave one that is newer than this client.
   */
  public static ErrorReason reason(Throwable failure) {
    return errorInfo(failure)
        .map(
            info -> ErrorReason.getDescriptor().findValueByName("ERROR_REASON_" + info.getReason()))
        .map(ErrorReason::valueOf)
        .orElse(ErrorReason.ERROR_REASON_UNSPECIFIED);
  }

  /** The facts that go with a reason, such as the game_id of ALREADY_SEATED. */
  public static Map<String, String> metadata(Throwable failure) {
    return errorInfo(failure).map(ErrorInfo::getMetadataMap).orElse(Map.of());
  }

  /** The fields at fault in an INVALID_ARGUMENT. */
  public static List<BadRequest.FieldViolation> fieldViolations(Throwable failure) {
    return detail(failure, BadRequest.class)
        .map(BadRequest::getFieldViolationsList)
        .orElse(List.of());
  }

  private static Optional<ErrorInfo> errorInfo(Throwable failure) {
    return detail(failure, ErrorInfo.class).filter(info -> info.getDomain().equals("snakepit"));
  }

  private static <T extends Message> Optional<T> detail(Throwable failure, Class<T> kind) {
    var status = StatusProto.fromThrowable(failure);
    if (status != null) {
      for (var packed : status.getDetailsList()) {
        if (packed.is(kind)) {
          try {
            return Optional.of(packed.unpack(kind));
          } catch (InvalidProtocolBufferException unreadable) {
            return Optional.empty();
          }
        }
      }
    }
    return Optional.empty();
  }
}
