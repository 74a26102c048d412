// Turns whatever a call threw into a sentence for the player and a reason for the code.
import { Code, ConnectError, ErrorReason, reasonOf } from "snakepit";

export class Failure extends Error {
  constructor(
    sentence: string,
    readonly reason = ErrorReason.UNSPECIFIED,
    /** The call may have taken effect all the same. */
    readonly unanswered = false,
  ) {
    super(sentence);
  }
}

/** The server does not know the token or the key that a call carried. */
export class BadCredentials extends Failure {}

export const UNWINNABLE = "Nobody can finish this board: no rolls lead to the last cell.";

const SENTENCES: Partial<Record<ErrorReason, string>> = {
  [ErrorReason.GAME_NOT_FOUND]:
    "This server has no such game. The link may be cut short, or the game was deleted.",
  [ErrorReason.GAME_FULL]: "The game has no seat left, but you can watch.",
  [ErrorReason.PLAYER_NOT_IN_GAME]: "That seat was given up, and cannot be taken again.",
  [ErrorReason.ALREADY_SEATED]: "You have a seat in this game already.",
  [ErrorReason.BOARD_UNWINNABLE]: UNWINNABLE,
  [ErrorReason.CREDENTIALS_NEEDED]:
    "This server asks for its API key. Whoever runs it has the key, and can also send you an invite link, which needs none.",
  [ErrorReason.USER_BANNED]: "This seat's player is banned from this server.",
  [ErrorReason.NOT_ALLOWED]: "Your seat does not allow that.",
  [ErrorReason.LIMIT_REACHED]: "The server is taking no more for now. Wait a moment.",
  [ErrorReason.STORE_UNAVAILABLE]: "The server cannot save anything just now.",
  [ErrorReason.SHUTTING_DOWN]: "The server is stopping.",
  [ErrorReason.OWNER_CHANGED]: "The game is moving to another server.",
  [ErrorReason.SERVER_FAULT]: "The server met a fault of its own. Tell whoever runs it.",
  [ErrorReason.GAME_CORRUPT]: "The server cannot read this game's history. Other games still work.",
};

const UNREACHABLE = [Code.Unavailable, Code.DeadlineExceeded];

export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  const error = ConnectError.from(thrown);
  const reason = reasonOf(error);
  const unanswered = UNREACHABLE.includes(error.code);
  if (reason === ErrorReason.UNSPECIFIED && unanswered)
    return new Failure("The server does not answer. Check that it is running.", reason, true);
  const said = error.rawMessage.replace(/\.$/, "") || Code[error.code];
  return new Failure(SENTENCES[reason] ?? `The server refused: ${said}.`, reason, unanswered);
}
