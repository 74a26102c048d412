// A board as the JSON that CreateGame takes, also with lists of pairs and short enum names.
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
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import { type CreateGameRequest, CreateGameRequestSchema } from "snakepit";
import { wholeNumber } from "./numbers";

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
const numeric = (json: JsonValue): JsonValue =>
  typeof json === "string" ? (wholeNumber(json) ?? json) : json;

/** An object, unless two of its keys are one. */
function objectOf(entries: [string, JsonValue][], twice: (at: number) => string): JsonObject {
  const seen = new Set<string>();
  const repeat = entries.findIndex(([key]) => seen.size === seen.add(key).size);
  if (repeat >= 0) throw new Error(twice(repeat));
  return Object.fromEntries(entries);
}

function pairOf(json: JsonValue, place: string): [string, JsonValue] {
  const named = isObject(json) ? Object.entries(json) : [];
  const get = (name: string) => named.find(([key]) => letters(key) === name)?.[1];
  const keyed = PAIR_KEYS.map((keys) => keys.map(get)).find((ends) => !ends.includes(undefined));
  const [from, to, ...more] = Array.isArray(json) ? json : (named.length === 2 && keyed) || [];
  if (typeof from === "object" || from === undefined || to === undefined || more.length > 0) {
    throw new Error(`${place}: expected a pair such as [16, 6]`);
  }
  return [String(from), to];
}

/** A map from a cell to a number. */
function cellMap(name: string, json: JsonObject | JsonValue[]): JsonObject {
  const written = Array.isArray(json)
    ? json.map((item, at) => pairOf(item, `${name}[${at}]`))
    : Object.entries(json);
  return objectOf(
    written.map(([key, value]) => [String(numeric(key)), numeric(value)]),
    (at) => `${name}: "${written[at]?.[0]}" is given twice`,
  );
}

/** A name may lack its prefix, which is the enum's own name. */
function enumValue({ name, values }: DescEnum, text: string): JsonValue {
  const spellings = [text, name + text].map(letters);
  return values.find((value) => spellings.includes(letters(value.name)))?.name ?? numeric(text);
}

function fieldValue(field: DescField, json: JsonValue): JsonValue {
  const { message } = field;
  if (field.fieldKind === "map") {
    const ofCells = field.mapKey === ScalarType.INT32;
    return ofCells && typeof json === "object" && json ? cellMap(field.name, json) : json;
  }
  if (field.scalar === ScalarType.STRING) return json;
  if (Array.isArray(json)) {
    return json.map((item) => (message ? canonical(message, item) : numeric(item)));
  }
  if (message) return canonical(message, json);
  if (typeof json !== "string") return json;
  if (field.enum) return enumValue(field.enum, json);
  return json === "true" || json === "false" ? json === "true" : numeric(json);
}

/** Respells what people write as protobuf's JSON. What is wrong stays, for its decoder to name. */
function canonical(schema: DescMessage, json: JsonValue): JsonValue {
  if (!isObject(json)) return json;
  const entries = Object.entries(json).map(([key, value]): [string, JsonValue] => {
    const field = schema.fields.find(({ name }) => letters(name) === letters(key));
    return field ? [field.name, fieldValue(field, value)] : [key, value];
  });
  return objectOf(entries, (at) => `${entries[at]?.[0]}: set multiple times`);
}

/** The request, and whether its snakes or ladders were a list of pairs. */
export function readJson(text: string): { request: CreateGameRequest; hasPairs: boolean } {
  try {
    // JSON.parse keeps the last of two equal keys, where this names the repeat.
    fromJsonString(ValueSchema, text);
    const json: JsonValue = JSON.parse(text);
    const hasPairs = Object.entries(json ?? {}).some(
      ([key, value]) => Array.isArray(value) && ["snakes", "ladders"].includes(letters(key)),
    );
    const schema = CreateGameRequestSchema;
    return { request: fromJson(schema, canonical(schema, json)), hasPairs };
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
