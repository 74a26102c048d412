// Single values, as both forms of a board file write them and as errors quote them.

/** Spreadsheets and scripts write 16 as "16.0". "1.000" could be a thousand, so it is no number. */
export function wholeNumber(text: string): number | undefined {
  const number = /^[+-]?\d+(\.00?)?$/.test(text.trim()) ? Number(text) : Number.NaN;
  return (number | 0) === number ? number | 0 : undefined;
}

export function quoted(text: string): string {
  const start = Array.from(text.slice(0, 82));
  return JSON.stringify(start.slice(0, 40).join("")) + (start.length > 40 ? "..." : "");
}
