// A design as text: a table of jumps, or the JSON that CreateGame takes.
import { create, toJsonString } from "@bufbuild/protobuf";
import { type CreateGameRequest, CreateGameRequestSchema, RulesSchema } from "snakepit";
import { type Design, MAX_CELLS, MAX_JUMPS } from "../board/design";
import { CLASSIC, pairs, type Track } from "../board/track";
import { readJson } from "./board-json";
import { readTable } from "./board-table";
import { checkDesign } from "./legality";

export const MAX_FILE_BYTES = 4 << 20;
export const TOO_LARGE = "it is over 4 MiB, which is more than any board needs";

/** Without a byte-order mark, or the code fence that comes along from a chat or a README. */
function unwrapped(text: string): string {
  // Blanks take the fence's place, so that the position in an error stays true.
  const blanks = (found: string): string => found.replace(/\S|\ufeff/g, " ");
  return text.trimEnd().replace(/^\s*(```\w*)?|```$/g, blanks);
}

/** A title such as `[snakes]` is no list. */
const isJson = (text: string): boolean => /\{|^\s*\[(?!\p{Alphabetic})/u.test(text);

/** `hasPairs` is true of a table too. */
function decode(text: string): {
  request: CreateGameRequest;
  hasPairs: boolean;
  skippedLines?: number[];
} {
  if (text.includes("\0"))
    throw new Error("it is not text in UTF-8 or UTF-16; save it as CSV or JSON");
  if (isJson(text)) return readJson(text);
  const { skippedLines, ...jumps } = readTable(text);
  return { request: create(CreateGameRequestSchema, jumps), hasPairs: true, skippedLines };
}

function highestCell({ snakes, ladders }: CreateGameRequest): number | undefined {
  const cells = [...pairs(snakes), ...pairs(ladders)].flat();
  return cells.length > 0 ? cells.reduce((a, b) => Math.max(a, b)) : undefined;
}

/** Advice, if there is no size, or if board_size seems to be meant as the number of cells. */
function sizeHint(request: CreateGameRequest): string | undefined {
  const side = request.boardSize;
  if (!side && !request.cellCount)
    return "It gives no size, so this is the classic board. For another, write a board_size of 1 to 100 or a cell_count of 1 to 10,000";
  const fits = (highestCell(request) ?? CLASSIC.cellCount) <= side;
  return fits && side > 1 && !request.cellCount
    ? `"board_size": ${side} means ${side} x ${side} cells. For ${side} cells, write "cell_count": ${side}`
    : undefined;
}

function trackOf(request: CreateGameRequest): Track {
  const { boardSize, cellCount, snakes, ladders } = request;
  const jumps = pairs(snakes).length + pairs(ladders).length;
  if (!boardSize && !cellCount) {
    if (jumps === 0) return CLASSIC;
    throw new Error("a board with snakes or ladders needs a board_size or a cell_count");
  }
  if (boardSize < 0 || boardSize ** 2 > MAX_CELLS) {
    throw new Error(["board_size must be 1 to 100", sizeHint(request)].filter(Boolean).join(". "));
  }
  if (cellCount < 0 || cellCount > MAX_CELLS) throw new Error("cell_count must be 1 to 10,000");
  if (boardSize && cellCount && boardSize ** 2 !== cellCount) {
    throw new Error(`board_size ${boardSize} does not give cell_count ${cellCount}`);
  }
  if (jumps > MAX_JUMPS) throw new Error("it has more than 1,000 snakes and ladders");
  return { cellCount: cellCount || boardSize ** 2, snakes, ladders };
}

export interface BoardFile {
  design: Design;
  /** The numbers of a table's lines that hold something other than a jump. */
  skippedLines: number[];
  sizeHint: string | undefined;
}

/**
 * Throws an Error that names the fault. Of the request, only the board and its rules are kept.
 * Whether the board can be won is the server's to say. Pairs that come with no size get `cells`.
 */
export function readBoardFile(text: string, cells = CLASSIC.cellCount): BoardFile {
  if (text.length > MAX_FILE_BYTES) throw new Error(TOO_LARGE);
  const { request, hasPairs, skippedLines = [] } = decode(unwrapped(text));
  if (hasPairs && !request.boardSize && !request.cellCount) {
    const highest = highestCell(request) ?? 0;
    if (highest > cells)
      throw new Error(
        `cell ${highest} is off a board of ${cells} cells; give the size under Cells first`,
      );
    request.cellCount = cells;
  }
  const design = designOf(request);
  checkDesign(design);
  return { design, skippedLines, sizeHint: sizeHint(request) };
}

function designOf(request: CreateGameRequest): Design {
  const rules = request.rules ?? create(RulesSchema);
  return { track: trackOf(request), rules, capacities: request.cellCapacities };
}

/** What `printDesign` wrote. It is not held to today's checks, which could only lose it. */
export const readDraft = (text: string): Design => designOf(readJson(text).request);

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
