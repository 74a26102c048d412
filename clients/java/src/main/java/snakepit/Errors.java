package snakepit;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.rpc.BadRequest;
import com.google.rpc.ErrorInfo;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import snakepit.v1.CallError;
import snakepit.v1.ErrorReason;

/** Reads the details that the server attaches to a failed call, from an exception or its causes. */
public final class Errors {
  private static final String DOMAIN = "snakepit";
  private static final String PREFIX = "ERROR_REASON_";

  private Errors() {}

  /**
   * Why a call failed. ERROR_REASON_UNSPECIFIED if the server gave no reason, as when it was never
   * reached, or gave one that is newer than this client.
   */
  public static ErrorReason reason(Throwable failure) {
    return errorInfo(failure)
        .map(info -> ErrorReason.getDescriptor().findValueByName(PREFIX + info.getReason()))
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

  /** The failure of a call on a gateway's stream, as the plain call would have thrown it. */
  static StatusRuntimeException of(CallError error) {
    // A code that is newer than gRPC's list, or OK, is UNKNOWN.
    var code = Status.fromCodeValue(error.getCode() == 0 ? -1 : error.getCode()).getCode();
    var status =
        com.google.rpc.Status.newBuilder().setCode(code.value()).setMessage(error.getMessage());
    // Even without a reason it has an ErrorInfo, which tells the server's answer from a break.
    String reason = error.getReason().name().replace(PREFIX, "");
    var info = ErrorInfo.newBuilder().setDomain(DOMAIN).setReason(reason);
    status.addDetails(Any.pack(info.putAllMetadata(error.getMetadataMap()).build()));
    return StatusProto.toStatusRuntimeException(status.build());
  }

  static Optional<ErrorInfo> errorInfo(Throwable failure) {
    return detail(failure, ErrorInfo.class).filter(info -> info.getDomain().equals(DOMAIN));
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
