// A board as a table: one "from to" pair a line, among blank lines, counts, titles and names.
// A line that may have been meant as a jump is read or refused, and never skipped.
import { quoted, wholeNumber } from "./values";

const SEPARATORS = /[\s,;|"']+/;
/** Words that may stand beside a pair, as in "from 30 to 7". */
const FILLERS = ["from", "to", "-", "->", "=>", "→"];
/** What programs write where a number is missing, such as a spreadsheet's "#REF!". */
const PLACEHOLDER = /^(nan|inf|infinity|na|#?n\/a|null|\?|#.*[!?])$/;

type Kind = "snakes" | "ladders";

export interface JumpTable extends Record<Kind, Record<number, number>> {
  /** The numbers of the lines that hold something other than a jump. */
  skippedLines: number[];
}

/** In lower case, and without the line's comment. */
function fieldsOf(line: string): string[] {
  const written = line
    .toLowerCase()
    .split(SEPARATORS)
    .map((field) => field.replace(/:$/, ""))
    .filter(Boolean);
  const comment = written.findIndex((field) => /^(#|\/\/)/.test(field) && !PLACEHOLDER.test(field));
  const fields = comment < 0 ? written : written.slice(0, comment);
  // One number after an empty column is half of a pair, and no count.
  return fields.length === 1 && /^\s*[,;]/.test(line) ? ["?", ...fields] : fields;
}

/** "000" is the rest of a number such as 1,000. */
const cellOf = (field: string): number | undefined =>
  field === "000" ? undefined : wholeNumber(field);
const isCell = (field = ""): boolean => cellOf(field) !== undefined;

function kindOf(word = ""): Kind | undefined {
  if (/^\[?(s|snakes?|chutes?)\]?$/.test(word)) return "snakes";
  return /^\[?(l|ladders?)\]?$/.test(word) ? "ladders" : undefined;
}

/** Such as "30 7 5", "3O 7", "30-7" or "NaN 7", and unlike "Player 2", "10 x 10" or a date. */
function resemblesJump(labelled: string[]): boolean {
  const fields = labelled.slice(kindOf(labelled[0]) ? 1 : 0);
  const hasLetters = fields.some((field) => /\p{Alphabetic}/u.test(field));
  const numbered = fields.filter((field) => /\p{N}/u.test(field)).length;
  const [first = ""] = fields;
  if (fields.length === 1)
    return !hasLetters && first.match(/\p{N}+/gu)?.length === 2 && !isCell(first);
  if (fields.length === 2 && fields.some((field) => PLACEHOLDER.test(field)))
    return fields.some(isCell);
  if (!hasLetters) return numbered > 1;
  if (fields.length === 2) return numbered === 2 && fields.some(isCell);
  return fields.some((field, at) => isCell(field) && isCell(fields[at + 1]));
}

function problemOf(table: JumpTable, from: number, to: number, label?: Kind): string | undefined {
  if (from in table.snakes || from in table.ladders) {
    return `is the second jump from cell ${from}; keep one`;
  }
  if (to === from) return "leads to itself; correct it, or put # before it";
  if (label === "snakes" && to > from) return "is a snake that leads up; put its head first";
  if (label === "ladders" && to < from) return "is a ladder that leads down; put its foot first";
  return undefined;
}

export function readTable(text: string): JumpTable {
  const table: JumpTable = { snakes: {}, ladders: {}, skippedLines: [] };
  /** What a title such as "Snakes" says of the pairs below it. */
  let section: Kind | undefined;
  let reversed = false;
  let afterJump = false;
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    const refuse = (problem: string): Error =>
      new Error(`line ${index + 1}, ${quoted(line.trim())}, ${problem}`);
    const written = fieldsOf(line);
    if (/^(from to|start end)$/.test(written.join(" "))) reversed = false;
    if (/^(to from|end start)$/.test(written.join(" "))) reversed = true;
    const fields = written.filter((field) => !FILLERS.includes(field));
    const cells = fields.flatMap((field) => cellOf(field) ?? []);
    const words = fields.filter((field) => !isCell(field));
    const label = words.length === 1 ? kindOf(words[0]) : undefined;

    const isJump = cells.length === 2 && (words.length === 0 || label !== undefined);
    if (isJump) {
      const [from = 0, to = 0] = reversed ? cells.toReversed() : cells;
      const problem = problemOf(table, from, to, label ?? section);
      if (problem) throw refuse(problem);
      table[to < from ? "snakes" : "ladders"][from] = to;
    } else if (resemblesJump(fields)) {
      throw refuse("is not one pair of cells; correct it, or put # before it");
    } else if (line.split(SEPARATORS).some(Boolean)) {
      table.skippedLines.push(index + 1);
      // A count belongs to the title above it. After a jump, it starts another section.
      if (words.length > 0 || (afterJump && cells.length > 0)) {
        section = words.every((word) => word.length > 1) ? label : undefined;
      }
    }
    if (fields.length > 0) afterJump = isJump;
  }
  if (Object.keys({ ...table.snakes, ...table.ladders }).length === 0) {
    throw new Error("it is not JSON, and no line of it is a pair of cells");
  }
  return table;
}
