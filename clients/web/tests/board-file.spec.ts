// What the page makes of the server's reading of a board file, which needs no browser.
import { readFileSync } from "node:fs";
import { type JsonValue, toJson } from "@bufbuild/protobuf";
import { RulesSchema } from "snakepit";
import type { Server } from "../../typescript/tests/server";
import { CLASSIC_DESIGN, resized } from "../src/board/design";
import { CLASSIC } from "../src/board/track";
import {
  MAX_FILE_BYTES,
  printDesign,
  readBoardFile,
  readDraft,
  textOf,
} from "../src/designer/board-file";
import { expect, test } from "./fixtures";

const read = (server: Server, text: string, cells = 100) =>
  readBoardFile(server.games, Buffer.from(text), resized(CLASSIC_DESIGN, cells));

test("a file's random board is drawn, or refused with its cause", async ({ server }) => {
  const { design } = await read(server, '{"board_size": 8, "random_board": {"snakes": 4}}');
  const { cellCount, snakes, ladders } = design.track;
  expect([cellCount, Object.keys(snakes).length, Object.keys(ladders).length]).toEqual([64, 4, 6]);
  const crowded = read(server, '{"board_size": 3, "random_board": {"snakes": 9}}');
  await expect(crowded).rejects.toThrow("random_board");
});

test("a board is read in either spelling, and survives printing", async ({ server }) => {
  const track = { cellCount: 25, snakes: { 9: 0 }, ladders: { 2: 25 } };
  for (const text of [
    '{"board_size": 5, "snakes": {"9": 0}, "ladders": {"2": 25}, "cell_capacities": {"3": 0}}',
    '\ufeff{"boardSize": "5",\r\n"snakes": {"9": "0"}, "ladders": {"2": "25"}, "cellCapacities": {"3": 0}, "playerIds": [1], "labels": {"07": "1"}, "leaderboards": ["2026"]}',
    '```json\n{"cell_count": 25, "snakes": {"9": 0}, "ladders": {"2": 25}, "cell_capacities": {"3": 0}}\n```\n',
  ]) {
    const { design } = await read(server, text);
    expect(design).toMatchObject({ track, capacities: { 3: 0 } });
    expect((await read(server, printDesign(design))).design).toEqual(design);
    expect(readDraft(printDesign(design))).toEqual(design);
  }
  for (const text of ["{}", '{"board_size": 0}']) {
    const { design, sizeHint } = await read(server, text);
    expect([design.track, sizeHint]).toEqual([
      CLASSIC,
      expect.stringContaining("board_size of 1 to 100"),
    ]);
  }
  const cellsOf = async (text: string) => (await read(server, text, 144)).design.track.cellCount;
  expect(await cellsOf('{"cell_count": 9}'.padEnd(MAX_FILE_BYTES))).toBe(9);
  expect(await cellsOf("30 7".padEnd(MAX_FILE_BYTES))).toBe(144);
  expect(await cellsOf('{"snakes": {"9": 1}}')).toBe(144);
  expect(await cellsOf('{"Cell Count": 100, "snakes": {"9": 1}}')).toBe(100);
});

test("a faulty board is refused in words that name the fault", async ({ server }) => {
  const faults = {
    '{"board_size": 5, "snakes": {"9": 1, "9": 2}}': "snakes: cell 9 is given twice",
    '{"board_size": 5, "snakes": {"9": 1, "09": 2}}': "snakes: cell 9 is given twice",
    '{"board_size": 5, "boardSize": 5}': "board_size: given twice",
    '{"board_size": 5, "snaks": {}}': 'unknown key "snaks"',
    '{"rules": {"chain": true}}': 'rules: unknown key "chain"',
    '{"rules": {"dice": 5}}': "rules.dice: out of range; use 1 to 4",
    '{"rules": {"enter_on": [6, 0]}}': "rules.enter_on: out of range; use 1 to 6",
    '{"rules": {"places": 257}}': "rules.places: out of range",
    '{"rules": {"time_limit": "0.5s"}}': "rules.time_limit: out of range",
    '{"rules": {"round_limit": 5}}': "rules.round_limit: only a game played in turns",
    '{"board_size": 5.5}': /board_size: .*5\.5/,
    '{"board_size": 101}': "board_size must be 1 to 100",
    '{"cell_count": -1}': "cell_count must be 1 to 10,000",
    '{"board_size": 5, "cell_count": 26}': "does not give cell_count 26",
    '{"board_size": 5, "snakes": {"3": 9}}': "snakes: 3 leads up to 9",
    '{"board_size": 5, "ladders": {"9": 3}}': "ladders: 9 leads down to 3",
    '{"board_size": 5, "ladders": {"9": 26}}': "ladders: 9 leads to 26, which is off the board",
    '{"board_size": 5, "snakes": {"25": 1}}': "snakes: nothing can start on 25",
    '{"board_size": 5, "snakes": {"9": 1}, "ladders": {"9": 12}}': "9 starts a ladder too",
    '{"board_size": 5,}': "JSON",
    [" ".repeat(2 ** 22 + 1)]: "over 4 MiB",
  };
  for (const [text, fault] of Object.entries(faults))
    await expect(read(server, text)).rejects.toThrow(fault);
});

/** The command line's tests walk the same cases. */
const FILES: {
  file: string;
  cells?: number;
  rules?: JsonValue;
  skipped?: number[];
  error?: string;
  /** The field for which the server refuses a file that is well formed. */
  illegal?: string;
}[] = JSON.parse(
  readFileSync(new URL("../../../tests/data/board-files.json", import.meta.url), "utf8"),
);

test("each board file is read or refused as the command line does", async ({ server }) => {
  for (const { file, cells = 100, rules = {}, skipped = [], error, illegal } of FILES) {
    if (error || illegal) {
      await expect(read(server, file), file).rejects.toThrow(error ?? illegal);
      continue;
    }
    const { design, skippedLines } = await read(server, file);
    expect(design.track, file).toEqual({ cellCount: cells, snakes: { 30: 7 }, ladders: { 3: 22 } });
    expect(toJson(RulesSchema, design.rules), file).toEqual(rules);
    expect(skippedLines, file).toEqual(skipped);
  }
});

test("a file shows as UTF-8, or as the UTF-16 that its mark names", () => {
  const text = "\ufeff30 7 Zoë";
  const little = Buffer.from(text, "utf16le");
  for (const bytes of [
    Buffer.from(text.slice(1)),
    Buffer.from(text),
    little,
    Buffer.from(little).swap16(),
  ])
    expect(textOf(bytes)).toBe("30 7 Zoë");
});
