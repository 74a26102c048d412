// A finished game of Snake, played again by the server and kept so that any tick can be shown.
import type { Client, GridCell } from "snakepit";
import { call } from "../calls";
import { memberToken } from "../seats";
import { userToken } from "../visitor";
import type { Scene } from "./scene";

/** A scene without its body, which is the trail of the last `length` heads. */
export interface Frame extends Omit<Scene, "body"> {
  head: GridCell | undefined;
  length: number;
}

export async function loadRecording(gameId: string, signal: AbortSignal): Promise<Frame[]> {
  const { replay } = await call(({ arcade }) => arcade.getSnakeReplay({ gameId }, { signal }), {
    token: memberToken(gameId),
  });
  const play = async (client: Client): Promise<Frame[]> => {
    const frames: Frame[] = [];
    for await (const update of client.playReplay(replay, { signal })) {
      const before = frames.at(-1);
      if (update.case === "snapshot" && !before) {
        frames.push({ ...update.value, head: update.value.body[0], length: 1 });
      } else if (update.case === "step" && before) {
        const { tick, head, length, direction, score, food, tickInterval } = update.value;
        const lasting = {
          food: food ?? before.food,
          tickInterval: tickInterval ?? before.tickInterval,
        };
        frames.push({ tick, head, length, direction, score, ...lasting });
      }
    }
    return frames;
  };
  return call(play, { token: userToken.value });
}

export function sceneAt(frames: readonly Frame[], at: number): Scene | undefined {
  const frame = frames[at];
  if (!frame) return undefined;
  const trail = frames.slice(Math.max(0, at + 1 - frame.length), at + 1);
  return { ...frame, body: trail.flatMap(({ head }) => head ?? []).reverse() };
}
