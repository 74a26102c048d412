package snakepit;

import io.grpc.MethodDescriptor;
import java.util.stream.Stream;
import snakepit.v1.ArcadeServiceGrpc;
import snakepit.v1.FeedServiceGrpc;
import snakepit.v1.GameServiceGrpc;
import snakepit.v1.LeaderboardServiceGrpc;
import snakepit.v1.MatchServiceGrpc;
import snakepit.v1.UserServiceGrpc;

/** The generated methods, for tests that walk them all. */
final class Contract {
  private Contract() {}

  static Stream<MethodDescriptor<?, ?>> unaryMethods() {
    return Stream.of(
            GameServiceGrpc.getServiceDescriptor(),
            ArcadeServiceGrpc.getServiceDescriptor(),
            UserServiceGrpc.getServiceDescriptor(),
            MatchServiceGrpc.getServiceDescriptor(),
            LeaderboardServiceGrpc.getServiceDescriptor(),
            FeedServiceGrpc.getServiceDescriptor())
        .flatMap(service -> service.getMethods().stream())
        .filter(method -> method.getType() == MethodDescriptor.MethodType.UNARY);
  }
}
