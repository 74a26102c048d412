// A design as text: the JSON that CreateGame takes.
import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { type Design, jumpFault, MAX_CELLS, MAX_JUMPS } from "../board/design";
import { CLASSIC, pairs, type Track } from "../board/track";
import { RulesSchema } from "../gen/snakepit/v1/game_pb";
import {
  type CreateGameRequest,
  CreateGameRequestSchema,
} from "../gen/snakepit/v1/game_service_pb";

export const MAX_FILE_BYTES = 1 << 20;
export const TOO_LARGE = "it is over 1 MiB, which is more than any board needs";

/** Without a byte-order mark, or the code fence that comes along from a chat or a README. */
function unwrapped(text: string): string {
  // Blanks take the fence's place, so that the position in an error stays true.
  const blanks = (found: string): string => found.replace(/\S|\ufeff/g, " ");
  return text.trimEnd().replace(/^\s*(```\w*)?|```$/g, blanks);
}

function decode(text: string): CreateGameRequest {
  if (text.length > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
  try {
    return fromJsonString(CreateGameRequestSchema, unwrapped(text));
  } catch (thrown) {
    const said = thrown instanceof Error ? thrown.message : String(thrown);
    // Keeps the field's name and the fault, and drops the decoder's preamble.
    throw new Error(
      said
        .replace(/^cannot decode field [\w.]+\.(\w+) from JSON/, "$1")
        .replace(/^cannot decode \w+ [\w.]+ from JSON: /, "")
        .replace(/duplicate (object|map) key (".*")/, "$2 is given twice")
        .slice(0, 300),
    );
  }
}

function trackOf({ boardSize, cellCount, snakes, ladders }: CreateGameRequest): Track {
  const jumps = pairs(snakes).length + pairs(ladders).length;
  if (!boardSize && !cellCount) {
    if (jumps === 0) return CLASSIC;
    throw new Error("a board with snakes or ladders needs a board_size or a cell_count");
  }
  if (boardSize < 0 || boardSize ** 2 > MAX_CELLS) throw new Error("board_size must be 1 to 100");
  if (cellCount < 0 || cellCount > MAX_CELLS) throw new Error("cell_count must be 1 to 10,000");
  if (boardSize && cellCount && boardSize ** 2 !== cellCount) {
    throw new Error(`board_size ${boardSize} does not give cell_count ${cellCount}`);
  }
  if (jumps > MAX_JUMPS) throw new Error("it has more than 1,000 snakes and ladders");
  return { cellCount: cellCount || boardSize ** 2, snakes, ladders };
}

function checkJumps(track: Track): void {
  for (const field of ["snakes", "ladders"] as const) {
    for (const [from, to] of pairs(track[field])) {
      const down = to < from;
      const backwards = down !== (field === "snakes");
      const fault =
        jumpFault(track.cellCount, from, to) ??
        (backwards ? `${from} leads ${down ? "down" : "up"} to ${to}` : undefined) ??
        (from in track.snakes && from in track.ladders ? `${from} starts a ladder too` : undefined);
      if (fault) throw new Error(`${field}: ${fault}`);
    }
  }
}

/**
 * Throws an Error that names the fault. Players, seats and the seed are read and left out.
 * Whether the board can be won is the server's to say.
 */
export function parseDesign(text: string): Design {
  const request = decode(text);
  const track = trackOf(request);
  checkJumps(track);
  return { track, rules: request.rules ?? create(RulesSchema), capacities: request.cellCapacities };
}

export function printDesign({ track, rules, capacities }: Design): string {
  const side = Math.sqrt(track.cellCount);
  const request = create(CreateGameRequestSchema, {
    ...(Number.isInteger(side) ? { boardSize: side } : { cellCount: track.cellCount }),
    snakes: track.snakes,
    ladders: track.ladders,
    rules: toJsonString(RulesSchema, rules) === "{}" ? undefined : rules,
    cellCapacities: capacities,
  });
  return `${toJsonString(CreateGameRequestSchema, request, { prettySpaces: 2, useProtoFieldName: true })}\n`;
}

/** TextDecoder must be told the encoding. In UTF-16, an ASCII character has a zero byte. */
export function textOf(bytes: Uint8Array): string {
  const big = bytes[0] === 0 || bytes[0] === 0xfe;
  const little = bytes[1] === 0 || bytes[0] === 0xff;
  return new TextDecoder(big ? "utf-16be" : little ? "utf-16le" : "utf-8").decode(bytes);
}
