// Turns whatever a call threw into a sentence for the player and a reason for the code.
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { Code, ConnectError } from "@connectrpc/connect";
import { ErrorReason } from "../gen/snakepit/v1/common_pb";

export class Failure extends Error {
  constructor(
    sentence: string,
    readonly reason = ErrorReason.UNSPECIFIED,
    /** The same call may well work in a moment. */
    readonly transient = false,
  ) {
    super(sentence);
  }
}

const SENTENCES: Partial<Record<ErrorReason, string>> = {
  [ErrorReason.GAME_NOT_FOUND]:
    "This server has no such game. The link may be cut short, or the game was deleted.",
  [ErrorReason.GAME_FULL]: "The game has no seat left, but you can watch.",
  [ErrorReason.PLAYER_NOT_IN_GAME]: "That seat was given up, and cannot be taken again.",
  [ErrorReason.ALREADY_SEATED]: "You have a seat in this game already.",
  [ErrorReason.BOARD_UNWINNABLE]: "Nobody can finish this board: no rolls lead to the last cell.",
  [ErrorReason.CREDENTIALS_NEEDED]:
    "This server asks for its API key. Whoever runs it has the key, and can also send you an invite link, which needs none.",
  [ErrorReason.NOT_ALLOWED]: "Your seat does not allow that.",
  [ErrorReason.LIMIT_REACHED]: "The server is taking no more for now. Wait a moment.",
  [ErrorReason.STORE_UNAVAILABLE]: "The server cannot save anything just now.",
  [ErrorReason.SHUTTING_DOWN]: "The server is stopping.",
  [ErrorReason.OWNER_CHANGED]: "The game is moving to another server.",
  [ErrorReason.SERVER_FAULT]: "The server met a fault of its own. Tell whoever runs it.",
  [ErrorReason.GAME_CORRUPT]: "The server cannot read this game's history. Other games still work.",
};

/** The reason in the error's google.rpc.ErrorInfo, where it is field 1. */
function reasonOf(error: ConnectError): ErrorReason {
  for (const detail of error.details) {
    if (!("type" in detail) || detail.type !== "google.rpc.ErrorInfo") continue;
    const reader = new BinaryReader(detail.value);
    while (reader.pos < reader.len) {
      const [field, type] = reader.tag();
      if (field === 1 && type === WireType.LengthDelimited) {
        return ErrorReason[reader.string() as keyof typeof ErrorReason] ?? ErrorReason.UNSPECIFIED;
      }
      reader.skip(type);
    }
  }
  return ErrorReason.UNSPECIFIED;
}

/** A broken connection shows as one of these, by when it broke: mid-answer it is Internal. */
const UNREACHABLE = [
  Code.Unknown,
  Code.Unavailable,
  Code.DeadlineExceeded,
  Code.Canceled,
  Code.Internal,
];

export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  const error = ConnectError.from(thrown);
  const reason = reasonOf(error);
  const transient = UNREACHABLE.includes(error.code) && reason !== ErrorReason.SERVER_FAULT;
  if (reason === ErrorReason.UNSPECIFIED && transient) {
    return new Failure("The server does not answer. Check that it is running.", reason, true);
  }
  const said = error.rawMessage.replace(/\.$/, "") || Code[error.code];
  return new Failure(SENTENCES[reason] ?? `The server refused: ${said}.`, reason, transient);
}
