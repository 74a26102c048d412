// A board as the JSON that CreateGame takes, also with lists of pairs and short enum names. It reads
// and refuses what the command line does, in the same words: tests/data/board-files.json holds both to that.
import {
  type DescEnum,
  type DescField,
  type DescMessage,
  fromJson,
  fromJsonString,
  type JsonObject,
  type JsonValue,
  ScalarType,
} from "@bufbuild/protobuf";
import { DurationSchema, ValueSchema } from "@bufbuild/protobuf/wkt";
import { type CreateGameRequest, CreateGameRequestSchema } from "snakepit";
import { quoted, wholeNumber } from "./values";

const PAIR_KEYS = [
  ["from", "to"],
  ["start", "end"],
  ["head", "tail"],
  ["bottom", "top"],
];

const isObject = (json: JsonValue): json is JsonObject =>
  typeof json === "object" && json !== null && !Array.isArray(json);
/** `board_size`, `boardSize` and `Board Size` are one name. */
const letters = (name: string): string => name.replace(/[-_ ]/g, "").toLowerCase();

function refuse(path: string, problem: string): never {
  throw new Error(path ? `${path}: ${problem}` : problem);
}

function expected(path: string, wanted: string, json: JsonValue): never {
  const found = Array.isArray(json) ? "a list" : isObject(json) ? "an object" : json;
  return refuse(
    path,
    `expected ${wanted}, found ${typeof json === "string" ? quoted(json) : found}`,
  );
}

/** Each of these gives its part as protobuf's own JSON. */
function message({ fields }: DescMessage, json: JsonValue, path: string): JsonObject {
  if (!isObject(json)) expected(path, "an object in { }", json);
  const read: JsonObject = {};
  for (const [key, value] of Object.entries(json)) {
    const field = fields.find(({ name }) => letters(name) === letters(key));
    if (!field)
      refuse(
        path,
        `unknown key ${quoted(key)}; the keys are ${fields.map(({ name }) => name).join(", ")}`,
      );
    const inner = path ? `${path}.${field.name}` : field.name;
    if (field.name in read) refuse(inner, "given twice; keep one");
    read[field.name] = value === null ? null : fieldValue(field, value, inner);
  }
  return read;
}

function fieldValue(field: DescField, json: JsonValue, path: string): JsonValue {
  if (field.fieldKind === "list") {
    if (!Array.isArray(json)) expected(path, "a list in [ ]", json);
    return json.map((item, at) => single(field, item, `${path}[${at}]`));
  }
  if (field.fieldKind !== "map") return single(field, json, path);
  if (field.mapKey !== ScalarType.STRING) return cells(field, json, path);
  if (!isObject(json)) expected(path, 'an object such as {"cup": "spring"}', json);
  for (const [key, value] of Object.entries(json)) single(field, value, `${path}[${quoted(key)}]`);
  return json;
}

/** A map from a cell to a number. */
function cells(field: DescField, json: JsonValue, path: string): JsonObject {
  if (typeof json !== "object" || json === null)
    expected(path, 'an object such as {"16": 6}, or pairs such as [[16, 6]]', json);
  const written = Array.isArray(json)
    ? json.map((item, at) => pair(item, `${path}[${at}]`))
    : Object.entries(json);
  const read: JsonObject = {};
  for (const [key, value] of written) {
    const cell = wholeNumber(key) ?? refuse(path, `${quoted(key)} is not a cell's number`);
    if (cell in read) refuse(path, `cell ${cell} is given twice; keep one`);
    read[cell] = single(field, value, `${path}[${cell}]`);
  }
  return read;
}

function pair(json: JsonValue, path: string): [string, JsonValue] {
  const named = isObject(json) ? Object.entries(json) : [];
  const get = (name: string) => named.find(([key]) => letters(key) === name)?.[1];
  const keyed = PAIR_KEYS.map((keys) => keys.map(get)).find((ends) => !ends.includes(undefined));
  const [from, to, ...more] = Array.isArray(json) ? json : (named.length === 2 && keyed) || [];
  const isPair =
    from !== undefined && (typeof from !== "object" || from === null) && more.length === 0;
  return isPair && to !== undefined
    ? [String(from), to]
    : expected(path, "a pair such as [16, 6]", json);
}

function single(field: DescField, json: JsonValue, path: string): JsonValue {
  const text = typeof json === "object" ? "" : String(json);
  if (field.message?.typeName === DurationSchema.typeName)
    return /^-?\d{1,11}(\.\d{1,9})?s$/.test(text)
      ? text
      : expected(path, 'seconds such as "1.5s"', json);
  if (field.message) return message(field.message, json, path);
  if (field.enum) {
    const names = field.enum.values.slice(1).map(({ name }) => name);
    return choice(field.enum, text) ?? expected(path, `one of ${names.join(", ")}`, json);
  }
  if (field.scalar === ScalarType.BOOL)
    return ["true", "false"].includes(text)
      ? text === "true"
      : expected(path, "true or false", json);
  if (field.scalar === ScalarType.STRING)
    return typeof json === "string" ? json : expected(path, "text in quotes", json);
  return wholeNumber(text) ?? expected(path, "a whole number of 32 bits", json);
}

/** By its number, or by its name with or without the prefix, which is the enum's own name. */
function choice({ name, values }: DescEnum, text: string): string | undefined {
  const spellings = [text, name + text].map(letters);
  return values.find(
    (value) => spellings.includes(letters(value.name)) || String(value.number) === text,
  )?.name;
}

function parse(text: string): JsonValue {
  try {
    // JSON.parse keeps the last of two equal keys, where this names the repeat.
    fromJsonString(ValueSchema, text);
    return JSON.parse(text);
  } catch (thrown) {
    const said = String(thrown instanceof Error ? thrown.message : thrown);
    const repeated = said.match(/duplicate (?:object|map) key (".*")/)?.[1];
    if (repeated) refuse("", `${repeated.slice(0, 60)} is given twice; keep one`);
    return refuse("not JSON", said.replace(/^cannot decode .*? from JSON: /, "").slice(0, 300));
  }
}

/** The request, and whether its snakes or ladders were a list of pairs. */
export function readJson(text: string): { request: CreateGameRequest; hasPairs: boolean } {
  const json = parse(text);
  const request = fromJson(CreateGameRequestSchema, message(CreateGameRequestSchema, json, ""));
  const hasPairs = Object.entries(json ?? {}).some(
    ([key, value]) => Array.isArray(value) && ["snakes", "ladders"].includes(letters(key)),
  );
  return { request, hasPairs };
}
