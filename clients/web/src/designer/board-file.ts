// A design as text: a table of jumps, or the JSON that CreateGame takes. The server reads it.
import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import {
  type Client,
  ConnectError,
  type CreateGameRequest,
  CreateGameRequestSchema,
  ErrorReason,
  RulesSchema,
  reasonOf,
} from "snakepit";
import { type Design, MAX_CELLS, MAX_JUMPS } from "../board/design";
import { CLASSIC, pairs, type Track } from "../board/track";
import { checkDesign, NotABoard } from "./legality";

/** A request may have 4 MiB, of which the file's framing and the size take 8 bytes. */
export const MAX_FILE_BYTES = (4 << 20) - 8;
export const TOO_LARGE = "it is over 4 MiB, which is more than any board needs";
const NO_SIZE =
  "It gives no size, so this is the classic board. For another, write a board_size of 1 to 100 or a cell_count of 1 to 10,000";

function trackOf(request: CreateGameRequest, hint: string): Track {
  const { boardSize, cellCount, snakes, ladders } = request;
  const jumps = pairs(snakes).length + pairs(ladders).length;
  if (!boardSize && !cellCount) return CLASSIC;
  if (boardSize < 0 || boardSize ** 2 > MAX_CELLS) {
    throw new NotABoard(["board_size must be 1 to 100", hint].filter(Boolean).join(". "));
  }
  if (cellCount < 0 || cellCount > MAX_CELLS) throw new NotABoard("cell_count must be 1 to 10,000");
  if (boardSize && cellCount && boardSize ** 2 !== cellCount) {
    throw new NotABoard(`board_size ${boardSize} does not give cell_count ${cellCount}`);
  }
  if (jumps > MAX_JUMPS) throw new NotABoard("it has more than 1,000 snakes and ladders");
  return { cellCount: cellCount || boardSize ** 2, snakes, ladders };
}

export interface BoardFile {
  design: Design;
  /** The numbers of a table's lines that hold something other than a jump. */
  skippedLines: number[];
  sizeHint: string;
}

/**
 * Throws NotABoard with the file's fault, or else the call's own error. Of the request, only the
 * board and its rules are kept. Jumps that come with no size take it from `base`, with the
 * rules and the capacities unless the file has its own.
 */
export async function readBoardFile(
  games: Client["games"],
  file: Uint8Array,
  base: Design,
  signal?: AbortSignal,
): Promise<BoardFile> {
  if (file.length > MAX_FILE_BYTES) throw new NotABoard(TOO_LARGE);
  const request = { file, defaultCellCount: base.track.cellCount };
  const answer = await games.readBoardFile(request, { signal }).catch(refused);
  const { game = create(CreateGameRequestSchema), skippedLines, hint } = answer;
  if (answer.hasDefaultSize) {
    game.rules ??= base.rules;
    if (pairs(game.cellCapacities).length === 0) game.cellCapacities = base.capacities;
  }
  if (game.randomBoard) Object.assign(game, await drawn(games, game, signal));
  const design = designOf(game, hint);
  checkDesign(design);
  return { design, skippedLines, sizeHint: game.boardSize || game.cellCount ? hint : NO_SIZE };
}

/** A design has its own snakes and ladders, so a file's random board is drawn as it is read. */
async function drawn(games: Client["games"], game: CreateGameRequest, signal?: AbortSignal) {
  const { $typeName, ...fields } = game;
  const { board } = await games.analyzeBoard(fields, { signal }).catch(refused);
  return board && { cellCount: board.cellCount, snakes: board.snakes, ladders: board.ladders };
}

function refused(thrown: unknown): never {
  const error = ConnectError.from(thrown);
  if (reasonOf(error) !== ErrorReason.INVALID_FIELD) throw thrown;
  const cause = error.rawMessage.replace(/^file: /, "");
  throw new NotABoard(cause.replace("as cell_count, or with --cells", "under Cells first"));
}

function designOf(request: CreateGameRequest, hint = ""): Design {
  const rules = request.rules ?? create(RulesSchema);
  return { track: trackOf(request, hint), rules, capacities: request.cellCapacities };
}

/** What `printDesign` wrote. It is not held to today's checks, which could only lose it. */
export const readDraft = (text: string): Design =>
  designOf(fromJsonString(CreateGameRequestSchema, text));

export const hasRules = ({ rules }: Design): boolean => toJsonString(RulesSchema, rules) !== "{}";

export function printDesign(design: Design): string {
  const { track, rules, capacities } = design;
  const side = Math.sqrt(track.cellCount);
  const request = create(CreateGameRequestSchema, {
    ...(Number.isInteger(side) ? { boardSize: side } : { cellCount: track.cellCount }),
    snakes: track.snakes,
    ladders: track.ladders,
    rules: hasRules(design) ? rules : undefined,
    cellCapacities: capacities,
  });
  return `${toJsonString(CreateGameRequestSchema, request, { prettySpaces: 2, useProtoFieldName: true })}\n`;
}

/** For showing a file. TextDecoder must be told what a byte-order mark says. */
export function textOf(bytes: Uint8Array): string {
  const marks: Record<string, string> = { "254,255": "utf-16be", "255,254": "utf-16le" };
  return new TextDecoder(marks[bytes.subarray(0, 2).join()]).decode(bytes);
}
