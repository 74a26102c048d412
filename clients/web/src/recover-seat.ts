// Asks the server for a signed-in user's seat, which may have been taken on another device.
import { ErrorReason, type Options } from "snakepit";
import { withCredentials } from "./calls";
import { failureOf } from "./failure";
import { saveSeat, tabSeat } from "./seats";
import { userToken } from "./visitor";

export async function recoverSeat(
  gameId: string,
  patience: Options,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (!userToken.value || tabSeat(gameId)) return;
  try {
    const { playerId, playerToken, hostToken } = await withCredentials(
      ({ users }) => users.getSeat({ gameId }, { signal }),
      { ...patience, token: userToken.value },
    );
    saveSeat(gameId, {
      playerId,
      token: playerToken || undefined,
      hostToken: hostToken || undefined,
    });
  } catch (thrown) {
    if (failureOf(thrown).reason !== ErrorReason.PLAYER_NOT_IN_GAME) throw thrown;
  }
}
